// The patterns that no single instruction's Pattern says.

def : Pat<(i32 GPR32:$rs), (OR GPR32:$rs, ZERO)>;
def : Pat<(trap), (BREAK 0, 0)>;
def : Pat<(atomic_fence (i32 timm), (i32 timm)), (SYNC 0)>;

//===--- Constants and addresses ------------------------------------------------------------===//

def : Pat<(simm16:$imm), (ADDiu ZERO, simm16:$imm)>;
def : Pat<(uimm16:$imm), (ORi ZERO, uimm16:$imm)>;
def : Pat<(upper16:$imm), (LUi (HI16 imm:$imm))>;
def : Pat<(i32 imm:$imm), (ORi (LUi (HI16 imm:$imm)), (LO16 imm:$imm))>;

def : Pat<(i32 tglobaladdr:$symbol),
          (ADDiu (LUi (Hi tglobaladdr:$symbol)), (Lo tglobaladdr:$symbol))>;
def : Pat<(i32 tglobaltlsaddr:$symbol),
          (ADDiu (ADDu (LUi (TPRelHi tglobaltlsaddr:$symbol)), (RDHWR HWR29)),
                 (TPRelLo tglobaltlsaddr:$symbol))>;

def : AddressMode<addr, (add GPR32:$base, simm16:$offset), (ops $base, $offset)>;
def : AddressMode<addr, (i32 GPR32:$base), (ops $base, 0)>;
def : AddressMode<addr, (i32 tglobaladdr:$symbol), (ops (LUi (Hi $symbol)), (Lo $symbol))>;

// An offset that is out of reach still gives its lower part to the access.
def far_offset : ImmLeaf<i32, [{ return !isInt<16>(Imm); }]>;
def : AddressMode<addr, (add GPR32:$base, far_offset:$offset),
                  (ops (ADDu $base, (LUi (Hi $offset))), (Lo $offset))>;

//===--- Comparisons ------------------------------------------------------------------------===//

// For a condition that holds exactly when `test` gives zero, and for its opposite.
multiclass SelectOn<dag holds, dag fails, dag test> {
  def : Pat<(select (i32 holds), GPR32:$yes, GPR32:$no), (MOVZ_I_I GPR32:$yes, test, GPR32:$no)>;
  def : Pat<(select (i32 fails), GPR32:$yes, GPR32:$no), (MOVN_I_I GPR32:$yes, test, GPR32:$no)>;
}

multiclass DecideOn<dag holds, dag fails, dag test> : SelectOn<holds, fails, test> {
  def : Pat<(brcond (i32 holds), bb:$to), (BEQ test, ZERO, bb:$to)>;
  def : Pat<(brcond (i32 fails), bb:$to), (BNE test, ZERO, bb:$to)>;
}

defm : SelectOn<(seteq GPR32:$rs, GPR32:$rt), (setne GPR32:$rs, GPR32:$rt),
                (XOR GPR32:$rs, GPR32:$rt)>;
defm : SelectOn<(seteq GPR32:$rs, uimm16:$imm), (setne GPR32:$rs, uimm16:$imm),
                (XORi GPR32:$rs, imm:$imm)>;

// To be above a constant is not to be below the next one.
def Next : Computed<"Imm + 1">;
def before_simm16 : ImmLeaf<i32, [{ return isInt<16>(Imm + 1) && Imm != 0 && Imm != -1; }]>;

defm : DecideOn<(setgt GPR32:$rs, before_simm16:$imm), (setle GPR32:$rs, before_simm16:$imm),
                (SLTi GPR32:$rs, (Next imm:$imm))>;
defm : DecideOn<(setugt GPR32:$rs, before_simm16:$imm), (setule GPR32:$rs, before_simm16:$imm),
                (SLTiu GPR32:$rs, (Next imm:$imm))>;

//===--- Bits -------------------------------------------------------------------------------===//

def : Pat<(not GPR32:$rs), (NOR GPR32:$rs, ZERO)>;
def : Pat<(bswap GPR32:$rt), (ROTR (WSBH GPR32:$rt), 16)>;

// A shift reads only the low bits of its amount.
class MaskedShift<SDNode op, Instruction shift>
    : Pat<(op GPR32:$rt, (i32 (and GPR32:$rs, 31))), (shift GPR32:$rt, GPR32:$rs)>;

def : MaskedShift<shl, SLLV>;
def : MaskedShift<srl, SRLV>;
def : MaskedShift<sra, SRAV>;

def LowOnes : Computed<"llvm::countr_one<uint32_t>(Imm)">;
def Zeros : Computed<"llvm::popcount<uint32_t>(~Imm)">;

def wide_mask : ImmLeaf<i32, [{ return Imm > 0xffff && isMask_32(Imm); }]>;
def : Pat<(and GPR32:$rs, wide_mask:$mask), (EXT GPR32:$rs, 0, (LowOnes imm:$mask))>;

def mask_with_gap : ImmLeaf<i32, [{ return Imm < 0 && isShiftedMask_32(~Imm); }]>;
def : Pat<(and GPR32:$old, mask_with_gap:$mask),
          (INS ZERO, (LowOnes imm:$mask), (Zeros imm:$mask), GPR32:$old)>;

// A field must end within the word, so the higher it may start, the narrower it has to be.
foreach highest = [4, 8, 12, 16, 20, 24, 28, 31] in {
  defvar position = ImmLeaf<i32, "return Imm >= 0 && Imm <= " # highest # ";">;
  defvar mask = ImmLeaf<i32, "return isMask_32(Imm) && isUInt<" # !sub(32, highest) # ">(Imm);">;
  def : Pat<(and (srl GPR32:$rs, position:$pos), mask:$mask),
            (EXT GPR32:$rs, imm:$pos, (LowOnes imm:$mask))>;
}

foreach kept = [8, 16, 24] in
  def : Pat<(or (and GPR32:$old, !sub(!shl(1, kept), 1)), (shl GPR32:$rs, (i32 kept))),
            (INS GPR32:$rs, kept, !sub(32, kept), GPR32:$old)>;
