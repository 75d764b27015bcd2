// li: any number in at most eight instructions.
//
// The plain way takes twelve bits off the low end and shifts, until lui and addi are enough. Every
// other way makes a related number in the plain way, and is taken if it ends in fewer instructions.

// Steps of the expansion, which have no syntax.
foreach name = ["Plain", "ShiftedRight", "SetBits", "ClearBits"] in
  def PseudoLI#name : Pseudo<(outs GPR:$rd), (ins any_number:$imm), []>;

// What the expressions in this file may use.
defvar LIFacts = [{
  uint64_t Bits = Imm;
  unsigned Trailing = llvm::countr_zero(Bits);
  unsigned Leading = llvm::countl_zero(Bits);
  int64_t Odd = Imm >> (Trailing & 63);
  int64_t Upper = Bits - SignExtend64<12>(Imm);
  return }];

class LIValue<string value> : SDNodeXForm<imm, !strconcat(
  "int64_t Imm = N->getSExtValue();", LIFacts,
  "CurDAG->getSignedTargetConstant(", value, ", SDLoc(N), N->getValueType(0));")>;

class LIStep<Instruction pseudo, string test, list<dag> instructions, list<Predicate> needs>
    : AssemblerExpansion<(pseudo $rd, ImmLeaf<XLenVT, !strconcat(LIFacts, test, ";")>:$imm),
                         instructions> {
  let Predicates = needs;
}

def LITrailing  : LIValue<"Trailing">;
def LILeading   : LIValue<"Leading">;
def LIOdd       : LIValue<"Odd">;
def LIUpper     : LIValue<"Upper">;
def LIUpperOnes : LIValue<"Bits | 0xffffffff00000000ULL">;
def LIInverted  : LIValue<"~Imm">;

defvar LIShiftedLeft = [(PseudoLIPlain $rd, (LIOdd $imm)), (SLLI $rd, $rd, (LITrailing $imm))];

//===--- The plain way ----------------------------------------------------------------------===//

class LIPlain<string test, list<dag> instructions, list<Predicate> needs = []>
    : LIStep<PseudoLIPlain, test, instructions, needs>;

def : LIPlain<"isPowerOf2_64(Imm) && (Imm == 0x800 || !isInt<32>(Imm))",
              [(BSETI $rd, X0, (LITrailing $imm))], [HasStdExtZbs]>;
def : LIPlain<"isInt<12>(Imm)", [(ADDI $rd, X0, $imm)]>;
def : LIPlain<"isShiftedInt<20, 12>(Imm)", [(LUI $rd, (HI20 $imm))]>;
def : LIPlain<"!Subtarget->is64Bit() || (isInt<32>(Imm) && isInt<32>(Upper))",
              [(LUI $rd, (HI20 $imm)), (ADDI $rd, $rd, (LO12 $imm))]>;
def : LIPlain<"isInt<32>(Imm)", [(LUI $rd, (HI20 $imm)), (ADDIW $rd, $rd, (LO12 $imm))], [IsRV64]>;
def : LIPlain<"Upper != Imm", [(PseudoLIPlain $rd, (LIUpper $imm)), (ADDI $rd, $rd, (LO12 $imm))]>;

// Twelve of the trailing zeros come with a lui.
def LIOddForLUI : LIValue<"Odd & 0xfffff">;
def LIBeyondLUI : LIValue<"Trailing - 12">;

def : LIPlain<"!isInt<12>(Odd) && isInt<20>(Odd)",
              [(LUI $rd, (LIOddForLUI $imm)), (SLLI $rd, $rd, (LIBeyondLUI $imm))]>;
def : LIPlain<"!isInt<12>(Odd) && isUInt<20>(Odd) && Trailing > 12",
              [(LUI $rd, (LIOddForLUI $imm)), (SLLI_UW $rd, $rd, (LIBeyondLUI $imm))],
              [IsRV64, HasStdExtZba]>;
def : LIPlain<"isUInt<32>(Odd) && !isInt<32>(Odd)",
              [(PseudoLIPlain $rd, (LIUpperOnes (LIOdd $imm))),
               (SLLI_UW $rd, $rd, (LITrailing $imm))], [IsRV64, HasStdExtZba]>;
def : LIPlain<"true", LIShiftedLeft>;

//===--- The other ways ---------------------------------------------------------------------===//

class LIOther<string test, list<dag> instructions, list<Predicate> needs = [],
              Instruction pseudo = PseudoLI>
    : LIStep<pseudo, test, instructions, [IsRV64] # needs> {
  let IsAlternative = true;
}

// As short as lui and addi, and both of its instructions can be compressed.
def : LIStep<PseudoLI, "!isInt<12>(Imm) && Upper != Imm && isInt<6>(Odd) && "
                       "!(Imm == 0x800 && Subtarget->hasStdExtZbs())", LIShiftedLeft, []>;
def : LIStep<PseudoLI, "true", [(PseudoLIPlain $rd, $imm)], []>;
def : LIOther<"Upper != Imm && Trailing > 0", LIShiftedLeft>;

// An addi that carries through bits 11 and 12 leaves more trailing zeros.
def LIRaised : LIValue<"(Imm & ~0xfffLL) | 0x800">;
def LILowering : LIValue<"(Imm & 0xfff) - 0x800">;
def : LIOther<"Upper != Imm && (Imm & 0x1800) == 0x1000",
              [(PseudoLIPlain $rd, (LIRaised $imm)), (ADDI $rd, $rd, (LILowering $imm))]>;

// A shift to the right makes the leading zeros, and drops either ones or zeros.
def LIAboveOnes : LIValue<"~(~Bits << Leading)">;
def LIAboveZeros : LIValue<"Bits << Leading">;

foreach moved = [LIAboveOnes, LIAboveZeros] in
  def : LIOther<"true", [(PseudoLIPlain $rd, (moved $imm)), (SRLI $rd, $rd, (LILeading $imm))], [],
                PseudoLIShiftedRight>;
def : LIOther<"Leading == 32", [(PseudoLIPlain $rd, (LIUpperOnes $imm)), (ADD_UW $rd, $rd, X0)],
              [HasStdExtZba], PseudoLIShiftedRight>;

def : LIOther<"Imm > INT32_MAX", [(PseudoLIShiftedRight $rd, $imm)]>;
def : LIOther<"Imm < INT32_MIN",
              [(PseudoLIShiftedRight $rd, (LIInverted $imm)), (XORI $rd, $rd, -1)]>;

// The bits above the lowest 31, one by one.
def LIHighest : LIValue<"63 - Leading">;
def LIWithoutHighest : LIValue<"Bits ^ (1ULL << (63 - Leading))">;

def : LIStep<PseudoLISetBits, "isInt<32>(Imm) && Imm >= 0 || isPowerOf2_64(Imm)",
             [(PseudoLIPlain $rd, $imm)], []>;
def : LIStep<PseudoLISetBits, "true", [(PseudoLISetBits $rd, (LIWithoutHighest $imm)),
                                       (BSETI $rd, $rd, (LIHighest $imm))], []>;
def : LIStep<PseudoLIClearBits, "isInt<32>(Imm) && Imm < 0", [(PseudoLIPlain $rd, $imm)], []>;
def : LIStep<PseudoLIClearBits, "true",
             [(PseudoLIClearBits $rd, (LIInverted (LIWithoutHighest (LIInverted $imm)))),
              (BCLRI $rd, $rd, (LIHighest (LIInverted $imm)))], []>;

def : LIOther<"llvm::popcount(Bits >> 31) < 7", [(PseudoLISetBits $rd, $imm)], [HasStdExtZbs]>;
def : LIOther<"llvm::popcount(~Bits >> 31) < 7", [(PseudoLIClearBits $rd, $imm)], [HasStdExtZbs]>;

// Three, five or nine times a number of 32 bits, with or without the lower part.
foreach whole = ["Imm", "Upper"] in
  foreach shift = 1...3 in {
    defvar factor = !add(!shl(1, shift), 1);
    def LI#whole#By#factor : LIValue<whole # " / " # factor>;
    defvar quotient = !cast<SDNodeXForm>("LI" # whole # "By" # factor);
    defvar multiply = !cast<Instruction>("SH" # shift # "ADD");
    defvar product = [(PseudoLIPlain $rd, (quotient $imm)), (multiply $rd, $rd, $rd)];
    def : LIOther<whole # " % " # factor # " == 0 && isInt<32>(" # whole # " / " # factor # ")",
                  !if(!eq(whole, "Imm"), product, product # [(ADDI $rd, $rd, (LO12 $imm))]),
                  [HasStdExtZba]>;
  }

// A small negative number that is rotated: its ones lie at both ends, or across the middle.
foreach top = [64, 32] in {
  defvar amount = "(" # top # " - llvm::countr_one(Bits >> " # !sub(64, top) # "))";
  defvar rotated = "(int64_t)(Bits << (" # amount # " & 63) | Bits >> (-" # amount # " & 63))";
  def LIRotated#top : LIValue<rotated>;
  def LIRotation#top : LIValue<amount>;
  defvar small = !cast<SDNodeXForm>("LIRotated" # top);
  defvar back = !cast<SDNodeXForm>("LIRotation" # top);
  def : LIOther<rotated # " < 0 && isInt<12>(" # rotated # ")",
                [(ADDI $rd, X0, (small $imm)), (RORI $rd, $rd, (back $imm))], [HasStdExtZbb]>;
}
