// The F and D extensions.

//===--- Rounding modes ---------------------------------------------------------------------===//

defvar FRM_RNE = 0;
defvar FRM_RTZ = 1;
defvar FRM_RDN = 2;
defvar FRM_RUP = 3;
defvar FRM_RMM = 4;
defvar FRM_DYN = 7;

class RoundingOperand<int usual>
    : OperandWithDefaultOps<XLenVT, (ops (XLenVT usual))>,
      ImmLeaf<XLenVT, [{ return isUInt<3>(Imm) && Imm != 5 && Imm != 6; }]>,
      NamedValues<["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"]> {
  int Usual = usual;
}

def frmarg : RoundingOperand<FRM_DYN>;
// For the conversions that are always exact.
def frmarglegacy : RoundingOperand<FRM_RNE>;

let Predicates = [HasStdExtF] in
def : FloatingPoint {
  let Rounding = RoundingMode;
  let Flags = FloatFlags;
}

let Predicates = [HasStdExtD] in def : NaNBoxing<FPR32, FPR64>;

//===--- Formats ----------------------------------------------------------------------------===//

class FPInst<bits<5> funct5, bits<2> format, bits<3> funct3, dag outs, dag ins, string opcodestr,
             string argstr> : RVInstRBase<funct3, OPC_OP_FP, outs, ins, opcodestr, argstr> {
  let Inst{31-27} = funct5;
  let Inst{26-25} = format;
}

class FPInst_rr<bits<5> funct5, bits<2> format, bits<3> funct3, RegisterClass to,
                RegisterClass from, string opcodestr, dag value>
    : FPInst<funct5, format, funct3, (outs to:$rd), (ins from:$rs1, from:$rs2), opcodestr,
             "$rd, $rs1, $rs2">, Semantics<[(set $rd, value)]>;

class FPInst_r<bits<5> funct5, bits<2> format, bits<3> funct3, RegisterClass to,
               RegisterClass from, string opcodestr, dag value>
    : FPInst<funct5, format, funct3, (outs to:$rd), (ins from:$rs1), opcodestr, "$rd, $rs1">,
      Semantics<[(set $rd, value)]> {
  let rs2 = 0;
}

class Rounds<dag value>
    : Semantics<[(set $rd, (rounded (select (seteq $frm, FRM_DYN), RoundingMode, $frm), value))]> {
  bits<3> frm;
}

// Each of these has a rounding mode as its last operand, and a spelling that leaves it out.
multiclass Rounded_r<bits<5> funct5, bits<2> format, bits<5> selector, RegisterClass to,
                     RegisterClass from, string opcodestr, dag value,
                     RoundingOperand mode = frmarg> {
  def "" : FPInst<funct5, format, 0, (outs to:$rd), (ins from:$rs1, mode:$frm), opcodestr,
                  "$rd, $rs1, $frm">, Rounds<value> {
    let Inst{14-12} = frm;
    let rs2 = selector;
  }
  def : InstAlias<opcodestr # " $rd, $rs1",
                  (!cast<Instruction>(NAME) to:$rd, from:$rs1, mode.Usual)>;
}

multiclass Rounded_rr<bits<5> funct5, bits<2> format, RegisterClass FPR, string opcodestr,
                      SDNode op> {
  def "" : FPInst<funct5, format, 0, (outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2, frmarg:$frm),
                  opcodestr, "$rd, $rs1, $rs2, $frm">, Rounds<(op $rs1, $rs2)> {
    let Inst{14-12} = frm;
  }
  def : InstAlias<opcodestr # " $rd, $rs1, $rs2",
                  (!cast<Instruction>(NAME) FPR:$rd, FPR:$rs1, FPR:$rs2, FRM_DYN)>;
}

multiclass Rounded_rrr<RISCVOpcode opcode, bits<2> format, RegisterClass FPR, string opcodestr,
                       dag value> {
  def "" : RVInstR4<format, 0, opcode, (outs FPR:$rd),
                    (ins FPR:$rs1, FPR:$rs2, FPR:$rs3, frmarg:$frm), opcodestr,
                    "$rd, $rs1, $rs2, $rs3, $frm">, Rounds<value> {
    let Inst{14-12} = frm;
  }
  def : InstAlias<opcodestr # " $rd, $rs1, $rs2, $rs3",
                  (!cast<Instruction>(NAME) FPR:$rd, FPR:$rs1, FPR:$rs2, FPR:$rs3, FRM_DYN)>;
}

//===--- What both precisions have. NAME is S or D. -----------------------------------------===//

multiclass Precision<bits<2> format, RegisterClass FPR, Predicate extension,
                     RoundingOperand fromWord> {
  defvar s = "." # !tolower(NAME);
  let Predicates = [extension] in {
    defm FMADD_#NAME  : Rounded_rrr<OPC_MADD, format, FPR, "fmadd" # s, (fma $rs1, $rs2, $rs3)>;
    defm FMSUB_#NAME  : Rounded_rrr<OPC_MSUB, format, FPR, "fmsub" # s,
                                    (fma $rs1, $rs2, (fneg $rs3))>;
    defm FNMSUB_#NAME : Rounded_rrr<OPC_NMSUB, format, FPR, "fnmsub" # s,
                                    (fma (fneg $rs1), $rs2, $rs3)>;
    defm FNMADD_#NAME : Rounded_rrr<OPC_NMADD, format, FPR, "fnmadd" # s,
                                    (fma (fneg $rs1), $rs2, (fneg $rs3))>;

    defm FADD_#NAME  : Rounded_rr<0b00000, format, FPR, "fadd" # s, fadd>;
    defm FSUB_#NAME  : Rounded_rr<0b00001, format, FPR, "fsub" # s, fsub>;
    defm FMUL_#NAME  : Rounded_rr<0b00010, format, FPR, "fmul" # s, fmul>;
    defm FDIV_#NAME  : Rounded_rr<0b00011, format, FPR, "fdiv" # s, fdiv>;
    defm FSQRT_#NAME : Rounded_r<0b01011, format, 0, FPR, FPR, "fsqrt" # s, (fsqrt $rs1)>;

    def FSGNJ_#NAME  : FPInst_rr<0b00100, format, 0b000, FPR, FPR, "fsgnj" # s,
                                 (fcopysign $rs1, $rs2)>;
    def FSGNJN_#NAME : FPInst_rr<0b00100, format, 0b001, FPR, FPR, "fsgnjn" # s,
                                 (fcopysign $rs1, (fneg $rs2))>;
    def FSGNJX_#NAME : FPInst_rr<0b00100, format, 0b010, FPR, FPR, "fsgnjx" # s,
                                 (fcopysign $rs1, (xor $rs1, $rs2))>;
    def FMIN_#NAME : FPInst_rr<0b00101, format, 0b000, FPR, FPR, "fmin" # s, (fminnum $rs1, $rs2)>;
    def FMAX_#NAME : FPInst_rr<0b00101, format, 0b001, FPR, FPR, "fmax" # s, (fmaxnum $rs1, $rs2)>;

    def FLE_#NAME : FPInst_rr<0b10100, format, 0b000, GPR, FPR, "fle" # s, (setole $rs1, $rs2)>;
    def FLT_#NAME : FPInst_rr<0b10100, format, 0b001, GPR, FPR, "flt" # s, (setolt $rs1, $rs2)>;
    def FEQ_#NAME : FPInst_rr<0b10100, format, 0b010, GPR, FPR, "feq" # s, (setoeq $rs1, $rs2)>;
    def FCLASS_#NAME : FPInst_r<0b11100, format, 0b001, GPR, FPR, "fclass" # s, (fclass $rs1)>;

    defm FCVT_W_#NAME   : Rounded_r<0b11000, format, 0, GPR, FPR, "fcvt.w" # s,
                                    (sext (i32 (fp_to_sint $rs1)))>;
    defm FCVT_WU_#NAME  : Rounded_r<0b11000, format, 1, GPR, FPR, "fcvt.wu" # s,
                                    (sext (i32 (fp_to_uint $rs1)))>;
    defm FCVT_#NAME#_W  : Rounded_r<0b11010, format, 0, FPR, GPR, "fcvt" # s # ".w",
                                    (sint_to_fp (i32 (trunc $rs1))), fromWord>;
    defm FCVT_#NAME#_WU : Rounded_r<0b11010, format, 1, FPR, GPR, "fcvt" # s # ".wu",
                                    (uint_to_fp (i32 (trunc $rs1))), fromWord>;
  }
  let Predicates = [extension, IsRV64] in {
    defm FCVT_L_#NAME   : Rounded_r<0b11000, format, 2, GPR, FPR, "fcvt.l" # s, (fp_to_sint $rs1)>;
    defm FCVT_LU_#NAME  : Rounded_r<0b11000, format, 3, GPR, FPR, "fcvt.lu" # s, (fp_to_uint $rs1)>;
    defm FCVT_#NAME#_L  : Rounded_r<0b11010, format, 2, FPR, GPR, "fcvt" # s # ".l",
                                    (sint_to_fp $rs1)>;
    defm FCVT_#NAME#_LU : Rounded_r<0b11010, format, 3, FPR, GPR, "fcvt" # s # ".lu",
                                    (uint_to_fp $rs1)>;
  }

  foreach pair = [["fmv", "FSGNJ_"], ["fneg", "FSGNJN_"], ["fabs", "FSGNJX_"]] in
    def : InstAlias<pair[0] # s # " $rd, $rs",
                    (!cast<Instruction>(pair[1] # NAME) FPR:$rd, FPR:$rs, FPR:$rs)>;
  foreach pair = [["fgt", "FLT_"], ["fge", "FLE_"]] in
    def : InstAlias<pair[0] # s # " $rd, $rs, $rt",
                    (!cast<Instruction>(pair[1] # NAME) GPR:$rd, FPR:$rt, FPR:$rs), 0>;
}

defm S : Precision<0b00, FPR32, HasStdExtF, frmarg>;
defm D : Precision<0b01, FPR64, HasStdExtD, frmarglegacy>;

//===--- Moves, and conversions between the precisions --------------------------------------===//

let Predicates = [HasStdExtF] in {
  def FLW : Load_ri<0b010, "flw", FPR32, OPC_LOAD_FP>, Loads<load>;
  def FSW : Store_rri<0b010, "fsw", FPR32, OPC_STORE_FP>, Stores<store>;
  def FMV_X_W : FPInst_r<0b11100, 0b00, 0b000, GPR, FPR32, "fmv.x.w", (sext (bitconvert $rs1))>;
  def FMV_W_X : FPInst_r<0b11110, 0b00, 0b000, FPR32, GPR, "fmv.w.x", (trunc $rs1)>;
}

def : MnemonicAlias<"fmv.x.s", "fmv.x.w">;
def : MnemonicAlias<"fmv.s.x", "fmv.w.x">;

let Predicates = [HasStdExtD] in {
  def FLD : Load_ri<0b011, "fld", FPR64, OPC_LOAD_FP>, Loads<load>;
  def FSD : Store_rri<0b011, "fsd", FPR64, OPC_STORE_FP>, Stores<store>;
  defm FCVT_S_D : Rounded_r<0b01000, 0b00, 1, FPR32, FPR64, "fcvt.s.d", (fpround $rs1)>;
  defm FCVT_D_S : Rounded_r<0b01000, 0b01, 0, FPR64, FPR32, "fcvt.d.s", (fpextend $rs1),
                            frmarglegacy>;
}

let Predicates = [HasStdExtD, IsRV64] in {
  def FMV_X_D : FPInst_r<0b11100, 0b01, 0b000, GPR, FPR64, "fmv.x.d", (bitconvert $rs1)>;
  def FMV_D_X : FPInst_r<0b11110, 0b01, 0b000, FPR64, GPR, "fmv.d.x", (bitconvert $rs1)>;
}

//===--- The control register and its fields ------------------------------------------------===//

let Predicates = [HasStdExtF] in {
  foreach number = 1...3 in {
    defvar name = ["", "flags", "rm", "csr"][number];
    def : InstAlias<"fr" # name # " $rd", (CSRRS GPR:$rd, number, X0), 3>;
    def : InstAlias<"fs" # name # " $rd, $rs", (CSRRW GPR:$rd, number, GPR:$rs), 2>;
    def : InstAlias<"fs" # name # " $rs", (CSRRW X0, number, GPR:$rs), 3>;
    if !ne(name, "csr") then {
      def : InstAlias<"fs" # name # "i $rd, $imm", (CSRRWI GPR:$rd, number, uimm5:$imm), 2>;
      def : InstAlias<"fs" # name # "i $imm", (CSRRWI X0, number, uimm5:$imm), 3>;
    }
  }
}

def : MnemonicAlias<"frsr", "frcsr">;
def : MnemonicAlias<"fssr", "fscsr">;
