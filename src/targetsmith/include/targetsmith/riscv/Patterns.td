// The patterns that no single instruction's Pattern says.

//===--- Constants --------------------------------------------------------------------------===//

def upper20 : ImmLeaf<XLenVT, [{ return isShiftedInt<20, 12>(Imm); }]>;
def simm32 : ImmLeaf<XLenVT, [{ return isInt<32>(Imm); }]>;

def : Pat<(simm12:$imm), (ADDI (XLenVT X0), simm12:$imm)>;
def : Pat<(upper20:$imm), (LUI (HI20 imm:$imm))>;
def : Pat<(simm32:$imm), (ADDI (LUI (HI20 imm:$imm)), (LO12 imm:$imm))>, Requires<[IsRV32]>;
def : Pat<(simm32:$imm), (ADDIW (LUI (HI20 imm:$imm)), (LO12 imm:$imm))>, Requires<[IsRV64]>;

//===--- Memory -----------------------------------------------------------------------------===//

def : AddressMode<AddrRegImm, (add GPR:$base, simm12:$offset), (ops $base, $offset)>;
def : AddressMode<AddrRegImm, (XLenVT GPR:$base), (ops $base, 0)>;
def : AddressMode<AddrRegImm, (XLenVT tglobaladdr:$symbol),
                  (ops (LUI (HI20 $symbol)), (LO12 $symbol))>;

// An offset that is out of reach still gives its lower part to the access.
def far_offset : ImmLeaf<XLenVT, [{ return !isInt<12>(Imm) && isInt<31>(Imm); }]>;
def : AddressMode<AddrRegImm, (add GPR:$base, far_offset:$offset),
                  (ops (ADD $base, (LUI (HI20 $offset))), (LO12 $offset))>;

def : LdPat<sextloadi8, LB>;
def : LdPat<zextloadi8, LBU>;
def : LdPat<sextloadi16, LH>;
def : LdPat<zextloadi16, LHU>;
def : StPat<truncstorei8, SB>;
def : StPat<truncstorei16, SH>;

let Predicates = [IsRV32] in {
  def : LdPat<load, LW>;
  def : StPat<store, SW>;
}

let Predicates = [IsRV64] in {
  def : LdPat<sextloadi32, LW>;
  def : LdPat<zextloadi32, LWU>;
  def : LdPat<load, LD>;
  def : StPat<truncstorei32, SW>;
  def : StPat<store, SD>;
}

//===--- Arithmetic -------------------------------------------------------------------------===//

// Two additions are cheaper than building the constant.
def twice_simm12 : ImmLeaf<XLenVT, [{ return !isInt<12>(Imm) && Imm >= -4096 && Imm <= 4094; }]>;
def FirstAddend : Computed<"Imm < 0 ? -2048 : 2047">;
def SecondAddend : Computed<"Imm - (Imm < 0 ? -2048 : 2047)">;
def : Pat<(add GPR:$rs1, twice_simm12:$imm),
          (ADDI (ADDI GPR:$rs1, (FirstAddend imm:$imm)), (SecondAddend imm:$imm))>;

// So are two shifts, for a wide mask of low bits.
def low_mask : ImmLeaf<XLenVT, [{ return Imm > 2047 && isMask_64(Imm); }]>;
def BitsAbove : Computed<"(Subtarget->is64Bit() ? 64 : 32) - llvm::countr_one<uint64_t>(Imm)">;
def : Pat<(and GPR:$rs1, low_mask:$mask),
          (SRLI (SLLI GPR:$rs1, (BitsAbove imm:$mask)), (BitsAbove imm:$mask))>;

// A shift reads only the low bits of its amount.
def amount_mask : ImmLeaf<XLenVT, [{ return Imm == (Subtarget->is64Bit() ? 63 : 31); }]>;
class MaskedShift<SDNode op, Instruction shift>
    : Pat<(op GPR:$rs1, (and GPR:$rs2, amount_mask)), (shift GPR:$rs1, GPR:$rs2)>;

def : MaskedShift<shl, SLL>;
def : MaskedShift<srl, SRL>;
def : MaskedShift<sra, SRA>;

class MaskedWordShift<SDNode op, Instruction shift>
    : Pat<(i64 (sext (i32 (op (i32 (trunc GPR:$rs1)), (i32 (trunc (i64 (and GPR:$rs2, 31)))))))),
          (shift GPR:$rs1, GPR:$rs2)>;

def BackFromTop : Computed<"32 - Imm">;

let Predicates = [IsRV64] in {
  def : Pat<(i64 (sext_inreg GPR:$rs1, i32)), (ADDIW GPR:$rs1, 0)>;

  def : MaskedWordShift<shl, SLLW>;
  def : MaskedWordShift<srl, SRLW>;
  def : MaskedWordShift<sra, SRAW>;

  // An unsigned 32-bit index, scaled.
  def : Pat<(i64 (shl (and GPR:$rs1, 0xffffffff), uimm5:$shamt)),
            (SRLI (SLLI GPR:$rs1, 32), (BackFromTop imm:$shamt))>;
}
