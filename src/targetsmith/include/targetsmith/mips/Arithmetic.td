// Arithmetic, logic, shifts and bit fields.

def LUi : FormatI<0x0f, (outs GPR32:$rt), (ins uimm16:$imm16), "lui", "$rt, $imm16">,
          Semantics<[(set $rt, (shl $imm16, 16))]> { let rs = 0; }

def ADDiu : ArithLogicI<0x09, "addiu", simm16>, OnImmediate<add, simm16>;
def SLTi  : ArithLogicI<0x0a, "slti", simm16>,  OnImmediate<setlt, simm16>;
def SLTiu : ArithLogicI<0x0b, "sltiu", simm16>, OnImmediate<setult, simm16>;
def ANDi  : ArithLogicI<0x0c, "andi", uimm16>,  OnImmediate<and, uimm16>;
def ORi   : ArithLogicI<0x0d, "ori", uimm16>,   OnImmediate<or, uimm16>;
def XORi  : ArithLogicI<0x0e, "xori", uimm16>,  OnImmediate<xor, uimm16>;

def ADDu : ArithLogicR<0x21, "addu">, OnRegisters<add>;
def SUBu : ArithLogicR<0x23, "subu">, OnRegisters<sub>;
def AND  : ArithLogicR<0x24, "and">,  OnRegisters<and>;
def OR   : ArithLogicR<0x25, "or">,   OnRegisters<or>;
def XOR  : ArithLogicR<0x26, "xor">,  OnRegisters<xor>;
def NOR  : ArithLogicR<0x27, "nor">,  Computes<(not (or GPR32:$rs, GPR32:$rt))>;
def SLT  : ArithLogicR<0x2a, "slt">,  OnRegisters<setlt>;
def SLTu : ArithLogicR<0x2b, "sltu">, OnRegisters<setult>;

// These trap on signed overflow.
def ADDi : ArithLogicI<0x08, "addi", simm16>,
           Semantics<[(when (add_overflow $rs, $imm16), (trap)), (set $rt, (add $rs, $imm16))]>;
def ADD : ArithLogicR<0x20, "add">,
          Semantics<[(when (add_overflow $rs, $rt), (trap)), (set $rd, (add $rs, $rt))]>;
def SUB : ArithLogicR<0x22, "sub">,
          Semantics<[(when (sub_overflow $rs, $rt), (trap)), (set $rd, (sub $rs, $rt))]>;

//===--- Shifts -----------------------------------------------------------------------------===//

class ShiftByImmediate<bits<6> funct, string mnemonic, SDNode op, bit rotates = false>
    : FormatR<SPECIAL, funct, (outs GPR32:$rd), (ins GPR32:$rt, uimm5:$shamt), mnemonic,
              "$rd, $rt, $shamt">, Computes<(op GPR32:$rt, uimm5:$shamt)> {
  bits<5> shamt;
  let rs = {0, 0, 0, 0, rotates};
  let Inst{10-6} = shamt;
}

class ShiftByRegister<bits<6> funct, string mnemonic, SDNode op, bit rotates = false>
    : FormatR<SPECIAL, funct, (outs GPR32:$rd), (ins GPR32:$rt, GPR32:$rs), mnemonic,
              "$rd, $rt, $rs">, Computes<(op GPR32:$rt, GPR32:$rs)> {
  let Inst{6} = rotates;
}

def SLL  : ShiftByImmediate<0x00, "sll", shl>;
def SRL  : ShiftByImmediate<0x02, "srl", srl>;
def ROTR : ShiftByImmediate<0x02, "rotr", rotr, true>;
def SRA  : ShiftByImmediate<0x03, "sra", sra>;

def SLLV  : ShiftByRegister<0x04, "sllv", shl>;
def SRLV  : ShiftByRegister<0x06, "srlv", srl>;
def ROTRV : ShiftByRegister<0x06, "rotrv", rotr, true>;
def SRAV  : ShiftByRegister<0x07, "srav", sra>;

//===--- Conditional moves ------------------------------------------------------------------===//

class MoveIf<bits<6> funct, string mnemonic, CondCode condition>
    : FormatR<SPECIAL, funct, (outs GPR32:$rd), (ins GPR32:$rs, GPR32:$rt, GPR32:$old), mnemonic,
              "$rd, $rs, $rt">,
      Computes<(selectcc GPR32:$rt, 0, GPR32:$rs, GPR32:$old, condition)> {
  let Constraints = "$old = $rd";
}

def MOVZ_I_I : MoveIf<0x0a, "movz", SETEQ>;
def MOVN_I_I : MoveIf<0x0b, "movn", SETNE>;

//===--- Bits and bytes ---------------------------------------------------------------------===//

class CountLeading<bits<6> funct, string mnemonic>
    : FormatR<SPECIAL2, funct, (outs GPR32:$rd), (ins GPR32:$rs), mnemonic, "$rd, $rs"> {
  let rt = rd;
}

def CLZ : CountLeading<0x20, "clz">, Computes<(ctlz GPR32:$rs)>;
def CLO : CountLeading<0x21, "clo">, Computes<(ctlz (not GPR32:$rs))>;

class ByteShuffle<bits<5> kind, string mnemonic>
    : FormatR<SPECIAL3, 0x20, (outs GPR32:$rd), (ins GPR32:$rt), mnemonic, "$rd, $rt"> {
  let rs = 0;
  let Inst{10-6} = kind;
}

def WSBH : ByteShuffle<0x02, "wsbh">, Computes<(rotr (bswap GPR32:$rt), (i32 16))>;
def SEB  : ByteShuffle<0x10, "seb">,  Computes<(sext_inreg GPR32:$rt, i8)>;
def SEH  : ByteShuffle<0x18, "seh">,  Computes<(sext_inreg GPR32:$rt, i16)>;

class BitField<bits<6> funct, dag ins, string mnemonic>
    : FormatR<SPECIAL3, funct, (outs GPR32:$rt), ins, mnemonic, "$rt, $rs, $pos, $size"> {
  bits<5> pos;
  bits<5> size;
  let rd = size;
  let Inst{10-6} = pos;
}

defvar FieldMask = (srl (i32 -1), (sub (i32 32), $size));

def EXT : BitField<0x00, (ins GPR32:$rs, uimm5:$pos, size_ext:$size), "ext">, Semantics<[
  (when (setugt (add (i32 $pos), $size), 32), (trap)),
  (set $rt, (and (srl $rs, (i32 $pos)), FieldMask))
]>;

let Constraints = "$old = $rt" in
def INS : BitField<0x04, (ins GPR32:$rs, uimm5:$pos, size_ins:$size, GPR32:$old), "ins">, Semantics<[
  (local $mask, (shl FieldMask, (i32 $pos))),
  (set $rt, (or (and $old, (not $mask)), (and (shl $rs, (i32 $pos)), $mask)))
]>;
