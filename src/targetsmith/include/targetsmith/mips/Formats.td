// The instruction formats.

defvar SPECIAL = 0x00;
defvar REGIMM = 0x01;
defvar SPECIAL2 = 0x1c;
defvar SPECIAL3 = 0x1f;

class MipsInst<dag outs, dag ins, string mnemonic, string operands> : Instruction {
  let Namespace = "Mips";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = mnemonic # !if(!empty(operands), "", "\t" # operands);
}

class MipsPseudo<dag outs, dag ins, list<dag> pattern, string mnemonic = "", string operands = "">
    : MipsInst<outs, ins, mnemonic, operands> {
  let Pattern = pattern;
  let isPseudo = true;
  let isCodeGenOnly = !empty(mnemonic);
}

class MipsWord<bits<6> opcode, dag outs, dag ins, string mnemonic, string operands>
    : MipsInst<outs, ins, mnemonic, operands> {
  field bits<32> Inst = 0;
  let Inst{31-26} = opcode;
  let Size = 4;
}

class FormatR<bits<6> opcode, bits<6> funct, dag outs, dag ins, string mnemonic, string operands>
    : MipsWord<opcode, outs, ins, mnemonic, operands> {
  bits<5> rs;
  bits<5> rt;
  bits<5> rd;
  let Inst{25-21} = rs;
  let Inst{20-16} = rt;
  let Inst{15-11} = rd;
  let Inst{5-0} = funct;
}

class FormatI<bits<6> opcode, dag outs, dag ins, string mnemonic, string operands>
    : MipsWord<opcode, outs, ins, mnemonic, operands> {
  bits<5> rs;
  bits<5> rt;
  bits<16> imm16;
  let Inst{25-21} = rs;
  let Inst{20-16} = rt;
  let Inst{15-0} = imm16;
}

class FormatJ<bits<6> opcode, Operand kind, string mnemonic>
    : MipsWord<opcode, (outs), (ins kind:$target), mnemonic, "$target"> {
  bits<26> target;
  let Inst{25-0} = target;
}

//===--- The usual operands and patterns ----------------------------------------------------===//

class ArithLogicR<bits<6> funct, string mnemonic, bits<6> opcode = SPECIAL>
    : FormatR<opcode, funct, (outs GPR32:$rd), (ins GPR32:$rs, GPR32:$rt), mnemonic,
              "$rd, $rs, $rt">;

class ArithLogicI<bits<6> opcode, string mnemonic, Operand kind>
    : FormatI<opcode, (outs GPR32:$rt), (ins GPR32:$rs, kind:$imm16), mnemonic, "$rt, $rs, $imm16">;

// Mixins that give an instruction its Pattern, which both selects it and says what it does.
class Computes<dag value> {
  list<dag> Pattern = [(set GPR32:$rd, value)];
}
class OnRegisters<SDPatternOperator op> : Computes<(op GPR32:$rs, GPR32:$rt)>;
class OnImmediate<SDPatternOperator op, ImmLeaf kind> {
  list<dag> Pattern = [(set GPR32:$rt, (op GPR32:$rs, kind:$imm16))];
}
