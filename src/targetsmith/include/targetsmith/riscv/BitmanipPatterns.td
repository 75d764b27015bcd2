// The patterns of Zba, Zbb, Zbs and Zicond that no single instruction's Pattern says.

//===--- Zba --------------------------------------------------------------------------------===//

def PlaceOfOne : Computed<"llvm::countr_zero<uint64_t>(Imm)">;

class ShiftedFactor<int factor> : ImmLeaf<XLenVT,
  "return Imm > " # factor # " && Imm % " # factor # " == 0 && " #
  "isPowerOf2_64(Imm / " # factor # ");">;

// A factor of 3, 5 or 9 is one instruction, and so each of these is two.
let Predicates = [HasStdExtZba] in
foreach n = 1...3 in {
  defvar factor = !add(!shl(1, n), 1);
  defvar add_shifted = !cast<Instruction>("SH" # n # "ADD");
  defvar scaled = (add_shifted GPR:$rs1, GPR:$rs1);

  def : Pat<(mul GPR:$rs1, (XLenVT factor)), scaled>;
  def : Pat<(mul GPR:$rs1, ShiftedFactor<factor>:$imm), (SLLI scaled, (PlaceOfOne imm:$imm))>;

  foreach m = 1...3 in {
    defvar outer = !cast<Instruction>("SH" # m # "ADD");
    def : Pat<(add (mul GPR:$rs1, (XLenVT !shl(factor, m))), GPR:$rs2), (outer scaled, GPR:$rs2)>;
    def : Pat<(mul GPR:$rs1, (XLenVT !add(!shl(factor, m), 1))), (outer scaled, GPR:$rs1)>;
    if !or(!gt(m, n), !eq(m, 3)) then  // 9 and 25 are made above
      def : Pat<(mul GPR:$rs1, (XLenVT !add(!shl(factor, m), factor))), (outer scaled, scaled)>;
  }
}

let Predicates = [HasStdExtZba, IsRV64] in
def : Pat<(i64 LowWord), (ADD_UW GPR:$rs1, (XLenVT X0))>;

//===--- Zbb --------------------------------------------------------------------------------===//

def OtherWay : Computed<"-Imm & (Subtarget->is64Bit() ? 63 : 31)">;
def OtherWayInWord : Computed<"-Imm & 31">;

let Predicates = [HasStdExtZbb] in {
  def : Pat<(rotl GPR:$rs1, uimmlog2xlen:$shamt), (RORI GPR:$rs1, (OtherWay imm:$shamt))>;
  def : Pat<(xor GPR:$rs1, (not GPR:$rs2)), (XNOR GPR:$rs1, GPR:$rs2)>;
  def : MaskedShift<rotl, ROL>;
  def : MaskedShift<rotr, ROR>;
}

class CountInWord<SDNode op, Instruction count>
    : Pat<(i64 (sext (i32 (op (i32 (trunc GPR:$rs1)))))), (count GPR:$rs1)>;

let Predicates = [HasStdExtZbb, IsRV64] in {
  def : CountInWord<ctlz, CLZW>;
  def : CountInWord<cttz, CTZW>;
  def : CountInWord<ctpop, CPOPW>;
  def : Pat<(i64 (sext (i32 (rotl (i32 (trunc GPR:$rs1)), (i32 (trunc uimm5:$shamt)))))),
            (RORIW GPR:$rs1, (OtherWayInWord imm:$shamt))>;
  def : Pat<(i64 (sext (i32 (bswap (i32 (trunc GPR:$rs1)))))), (SRAI (REV8_RV64 GPR:$rs1), 32)>;
}

//===--- Zbs --------------------------------------------------------------------------------===//

// Where no ordinary immediate does.
class FarBit<string value> : ImmLeaf<XLenVT,
  "return !isInt<12>(Imm) && (Subtarget->is64Bit() ? isPowerOf2_64(" # value # ") : " #
  "isPowerOf2_32(" # value # "));">;
def far_one : FarBit<"Imm">;
def far_zero : FarBit<"~Imm">;
def PlaceOfZero : Computed<"llvm::countr_one<uint64_t>(Imm)">;

let Predicates = [HasStdExtZbs] in {
  def : Pat<(far_one:$imm), (BSETI (XLenVT X0), (PlaceOfOne imm:$imm))>;
  def : Pat<(or GPR:$rs1, far_one:$imm), (BSETI GPR:$rs1, (PlaceOfOne imm:$imm))>;
  def : Pat<(xor GPR:$rs1, far_one:$imm), (BINVI GPR:$rs1, (PlaceOfOne imm:$imm))>;
  def : Pat<(and GPR:$rs1, far_zero:$imm), (BCLRI GPR:$rs1, (PlaceOfZero imm:$imm))>;
  def : Pat<(and (srl GPR:$rs1, uimmlog2xlen:$shamt), 1), (BEXTI GPR:$rs1, uimmlog2xlen:$shamt)>;
  def : Pat<(XLenVT (setne (and GPR:$rs1, far_one:$imm), 0)),
            (BEXTI GPR:$rs1, (PlaceOfOne imm:$imm))>;

  defvar masked = (XLenVT (and GPR:$rs2, amount_mask));
  defvar single = (shl 1, masked);
  foreach mask = [(shl 1, GPR:$rs2), single] in {
    def : Pat<(XLenVT mask), (BSET (XLenVT X0), GPR:$rs2)>;
    def : Pat<(XLenVT (setne (and GPR:$rs1, mask), 0)), (BEXT GPR:$rs1, GPR:$rs2)>;
  }
  def : Pat<(or GPR:$rs1, single), (BSET GPR:$rs1, GPR:$rs2)>;
  def : Pat<(xor GPR:$rs1, single), (BINV GPR:$rs1, GPR:$rs2)>;
  def : Pat<(and GPR:$rs1, (not single)), (BCLR GPR:$rs1, GPR:$rs2)>;
  def : Pat<(and (srl GPR:$rs1, masked), 1), (BEXT GPR:$rs1, GPR:$rs2)>;
}

let Predicates = [HasStdExtZbs, IsRV64] in
def : Pat<(i64 (and (sext (i32 (srl (i32 (trunc GPR:$rs1)), (i32 (trunc GPR:$rs2))))), 1)),
          (BEXT GPR:$rs1, GPR:$rs2)>;

//===--- Zicond -----------------------------------------------------------------------------===//

// The condition holds where the flag is not zero, and its opposite where it is.
multiclass Selects<CondCode condition, CondCode opposite, dag right, dag flag> {
  foreach way = [[CZERO_EQZ, CZERO_NEZ], [CZERO_NEZ, CZERO_EQZ]] in {
    defvar test = !if(!eq(way[0], CZERO_EQZ), condition, opposite);
    defvar keep_yes = !setdagop((ops GPR:$yes, flag), way[0]);
    defvar keep_no = !setdagop((ops GPR:$no, flag), way[1]);
    def : Pat<(XLenVT (selectcc GPR:$a, right, GPR:$yes, 0, test)), keep_yes>;
    def : Pat<(XLenVT (selectcc GPR:$a, right, 0, GPR:$no, test)), keep_no>;
    def : Pat<(XLenVT (selectcc GPR:$a, right, GPR:$yes, GPR:$no, test)), (OR keep_yes, keep_no)>;
  }
}

let Predicates = [HasStdExtZicond] in {
  defm : Selects<SETNE, SETEQ, (XLenVT 0), (XLenVT GPR:$a)>;
  defm : Selects<SETNE, SETEQ, (XLenVT GPR:$b), (XOR GPR:$a, GPR:$b)>;
  defm : Selects<SETNE, SETEQ, (XLenVT simm12:$b), (XORI GPR:$a, simm12:$b)>;
  defm : Selects<SETLT, SETGE, (XLenVT GPR:$b), (SLT GPR:$a, GPR:$b)>;
  defm : Selects<SETLT, SETGE, (XLenVT simm12:$b), (SLTI GPR:$a, simm12:$b)>;
  defm : Selects<SETULT, SETUGE, (XLenVT GPR:$b), (SLTU GPR:$a, GPR:$b)>;
  defm : Selects<SETULT, SETUGE, (XLenVT simm12:$b), (SLTIU GPR:$a, simm12:$b)>;
}
