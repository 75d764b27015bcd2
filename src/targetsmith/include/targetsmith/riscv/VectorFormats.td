// The format that all vector instructions share, and those that set vl and vtype.

// Its bit is 0 where v0 is the mask.
def VMaskOp : Operand<XLenVT>, NamedValues<[", v0.t", ""]>;

// Operands named $vd, $vs1, $vs2 and $vm, whatever their kind, are put in their fields. `fixed`
// has the other bits.
class RVInstV<bits<32> fixed, dag outs, dag ins, string opcodestr, string argstr>
    : RVInst<outs, ins, opcodestr, argstr, [], InstFormatOther> {
  bits<5> vd;
  bits<5> vs1;
  bits<5> vs2;
  bit vm;
  let Inst = fixed;
  let Inst{25} = !if(!lt(!find(argstr, "$vm"), 0), fixed{25}, vm);
  let Inst{24-20} = !if(!lt(!find(argstr, "$vs2"), 0), fixed{24-20}, vs2);
  let Inst{19-15} = !if(!lt(!find(argstr, "$vs1"), 0), fixed{19-15}, vs1);
  let Inst{11-7} = vd;
}

// The name of an instruction's record: VADD_VV for vadd.vv.
class VName<string mnemonic> {
  string Name = !toupper(!subst(".", "_", mnemonic));
}

//===--- Configuration ----------------------------------------------------------------------===//

def VElementWidth : Operand<XLenVT>, NamedValues<["e8", "e16", "e32", "e64"]>;
def VGroupSize : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return Imm >= 0 && Imm != 4; }]>,
                 NamedValues<["m1", "m2", "m4", "m8", "m?", "mf8", "mf4", "mf2"]>;
def VTailPolicy : Operand<XLenVT>, NamedValues<["tu", "ta"]>;
def VMaskPolicy : Operand<XLenVT>, NamedValues<["mu", "ma"]>;
def VTypeBits : Operand<XLenVT>;

class VConfigure<dag length, dag type, string opcodestr, string argstr>
    : RVInstIBase<0b111, RISCVOpcode<0b1010111>, (outs GPR:$rd), !con(length, type), opcodestr,
                  "$rd, $rs1, " # argstr> {
  let hasSideEffects = true;
  let Defs = [VL, VTYPE];
}

multiclass VSetType<string opcodestr, DAGOperand length, bit isImmediate> {
  def "" : VConfigure<(ins length:$rs1),
                      (ins VElementWidth:$sew, VGroupSize:$lmul, VTailPolicy:$ta, VMaskPolicy:$ma),
                      opcodestr, "$sew, $lmul, $ta, $ma"> {
    bits<2> sew;
    bits<3> lmul;
    bit ta;
    bit ma;
    let Inst{31-20} = {isImmediate, isImmediate, 0, 0, ma, ta, 0, sew, lmul};
  }

  // Any vtype, even a reserved one, can be written as a number.
  def _Number : VConfigure<(ins length:$rs1), (ins VTypeBits:$type), opcodestr, "$type"> {
    bits<11> type;
    let Inst{31-20} = {isImmediate, !if(isImmediate, 1, type{10}), type{9-0}};
  }

  // What is left out is m1, tu and mu.
  defvar full = !cast<Instruction>(NAME);
  defvar start = opcodestr # " $rd, $rs1, $sew";
  def : InstAlias<start, (full GPR:$rd, length:$rs1, VElementWidth:$sew, 0, 0, 0), 0>;
  def : InstAlias<start # ", $lmul",
                  (full GPR:$rd, length:$rs1, VElementWidth:$sew, VGroupSize:$lmul, 0, 0), 0>;
  def : InstAlias<start # ", $lmul, $ta", (full GPR:$rd, length:$rs1, VElementWidth:$sew,
                                                VGroupSize:$lmul, VTailPolicy:$ta, 0), 0>;
  def : InstAlias<start # ", $ta, $ma", (full GPR:$rd, length:$rs1, VElementWidth:$sew, 0,
                                              VTailPolicy:$ta, VMaskPolicy:$ma), 0>;
}

defm VSETVLI : VSetType<"vsetvli", GPR, false>;
defm VSETIVLI : VSetType<"vsetivli", uimm5, true>;

def VSETVL : VConfigure<(ins GPR:$rs1), (ins GPR:$rs2), "vsetvl", "$rs2"> {
  bits<5> rs2;
  let Inst{31-20} = {0b1000000, rs2};
}
