// Extensions, processors, and the two widths of the integer registers.

def Feature32Bit : SubtargetFeature<"32bit", "IsRV32", "true", "32-bit registers">;
def Feature64Bit : SubtargetFeature<"64bit", "Is64Bit", "true", "64-bit registers">;
def FeatureRelax : SubtargetFeature<"relax", "EnableLinkerRelax", "true", "Linker relaxation">;

def IsRV64 : Predicate<"Subtarget->is64Bit()">, AssemblerPredicate<(all_of Feature64Bit)>;
def IsRV32 : Predicate<"!Subtarget->is64Bit()">, AssemblerPredicate<(all_of (not Feature64Bit))>;

defvar RV32 = DefaultMode;
def RV64 : HwMode<"+64bit", [IsRV64]>;

def XLenVT : ValueTypeByHwMode<[RV32, RV64], [i32, i64]>;

//===--- Extensions -------------------------------------------------------------------------===//

class StandardExtension<string name, string version, string description,
                        list<SubtargetFeature> implies = []>
    : SubtargetFeature<!tolower(name), "HasStdExt" # name, "true", description, implies>,
      ArchVersion<version>;

def FeatureStdExtI : StandardExtension<"I", "2p1", "Base integer instructions">;
def FeatureStdExtE : StandardExtension<"E", "2p0", "Only 16 integer registers">;

def FeatureStdExtZicsr    : StandardExtension<"Zicsr", "2p0", "Control and status registers">;
def FeatureStdExtZicntr   : StandardExtension<"Zicntr", "2p0", "Counters", [FeatureStdExtZicsr]>;
def FeatureStdExtZihpm    : StandardExtension<"Zihpm", "2p0", "Event counters",
                                              [FeatureStdExtZicsr]>;
def FeatureStdExtZifencei : StandardExtension<"Zifencei", "2p0", "A fence for instruction fetch">;
def FeatureStdExtZicond   : StandardExtension<"Zicond", "1p0", "Conditional zeroing">;

def FeatureStdExtZmmul : StandardExtension<"Zmmul", "1p0", "Multiplication">;
def FeatureStdExtM : StandardExtension<"M", "2p0", "Multiplication and division",
                                       [FeatureStdExtZmmul]>;

def FeatureStdExtZaamo  : StandardExtension<"Zaamo", "1p0", "Atomic memory operations">;
def FeatureStdExtZalrsc : StandardExtension<"Zalrsc", "1p0", "Reserved loads, conditional stores">;
def FeatureStdExtA : StandardExtension<"A", "2p1", "Atomics",
                                       [FeatureStdExtZaamo, FeatureStdExtZalrsc]>;

def FeatureStdExtF : StandardExtension<"F", "2p2", "Single precision", [FeatureStdExtZicsr]>;
def FeatureStdExtD : StandardExtension<"D", "2p2", "Double precision", [FeatureStdExtF]>;

def FeatureStdExtZca : StandardExtension<"Zca", "1p0", "Compressed integer instructions">;
def FeatureStdExtC   : StandardExtension<"C", "2p0", "Compressed instructions", [FeatureStdExtZca]>;
def FeatureStdExtZcf : StandardExtension<"Zcf", "1p0", "Compressed accesses of singles",
                                         [FeatureStdExtF, FeatureStdExtZca]>;
def FeatureStdExtZcd : StandardExtension<"Zcd", "1p0", "Compressed accesses of doubles",
                                         [FeatureStdExtD, FeatureStdExtZca]>;

def FeatureStdExtZba : StandardExtension<"Zba", "1p0", "Address generation">;
def FeatureStdExtZbb : StandardExtension<"Zbb", "1p0", "Basic bit manipulation">;
def FeatureStdExtZbs : StandardExtension<"Zbs", "1p0", "Single bits">;
def FeatureStdExtB : StandardExtension<"B", "1p0", "Bit manipulation",
                                       [FeatureStdExtZba, FeatureStdExtZbb, FeatureStdExtZbs]>;

def FeatureStdExtZvl32b  : StandardExtension<"Zvl32b", "1p0", "Vectors of 32 bits or more">;
def FeatureStdExtZvl64b  : StandardExtension<"Zvl64b", "1p0", "Vectors of 64 bits or more",
                                             [FeatureStdExtZvl32b]>;
def FeatureStdExtZvl128b : StandardExtension<"Zvl128b", "1p0", "Vectors of 128 bits or more",
                                             [FeatureStdExtZvl64b]>;
defvar LongerVectors = [256, 512, 1024];
foreach n = LongerVectors in
  def FeatureStdExtZvl#n#b
      : StandardExtension<"Zvl" # n # "b", "1p0", "Vectors of " # n # " bits or more",
                          [!cast<SubtargetFeature>("FeatureStdExtZvl" # !div(n, 2) # "b")]>;
def FeatureStdExtZve32x : StandardExtension<"Zve32x", "1p0", "Vectors of 32-bit integers",
                                            [FeatureStdExtZicsr, FeatureStdExtZvl32b]>;
def FeatureStdExtZve32f : StandardExtension<"Zve32f", "1p0", "Vectors of singles",
                                            [FeatureStdExtZve32x, FeatureStdExtF]>;
def FeatureStdExtZve64x : StandardExtension<"Zve64x", "1p0", "Vectors of 64-bit integers",
                                            [FeatureStdExtZve32x, FeatureStdExtZvl64b]>;
def FeatureStdExtZve64f : StandardExtension<"Zve64f", "1p0", "Zve32f and Zve64x",
                                            [FeatureStdExtZve32f, FeatureStdExtZve64x]>;
def FeatureStdExtZve64d : StandardExtension<"Zve64d", "1p0", "Vectors of doubles",
                                            [FeatureStdExtZve64f, FeatureStdExtD]>;
def FeatureStdExtV : StandardExtension<"V", "1p0", "Vectors",
                                       [FeatureStdExtZvl128b, FeatureStdExtZve64d]>;

class StandardExtensions<list<string> names> {
  list<SubtargetFeature> Features =
      !foreach(name, names, !cast<SubtargetFeature>("FeatureStdExt" # name));
}

defvar CanonicalOrder = StandardExtensions<[
  "I", "E", "M", "A", "F", "D", "C", "B", "V", "Zicntr", "Zicond", "Zicsr", "Zifencei", "Zihpm",
  "Zmmul", "Zaamo", "Zalrsc", "Zca", "Zcd", "Zcf", "Zba", "Zbb", "Zbs",
  "Zve32f", "Zve32x", "Zve64d", "Zve64f", "Zve64x", "Zvl1024b", "Zvl128b", "Zvl256b", "Zvl32b",
  "Zvl512b", "Zvl64b"
]>.Features;

def : ArchShorthand<"g",
                    StandardExtensions<["I", "M", "A", "F", "D", "Zicsr", "Zifencei"]>.Features>;

//===--- Predicates -------------------------------------------------------------------------===//

foreach name = ["E", "M", "A", "F", "D", "C", "V", "Zicsr", "Zifencei", "Zicond", "Zmmul", "Zaamo",
                "Zalrsc", "Zca", "Zba", "Zbb", "Zbs"] in
  def HasStdExt#name : Predicate<"Subtarget->hasStdExt" # name # "()">,
                       AssemblerPredicate<(all_of !cast<SubtargetFeature>("FeatureStdExt" # name))>;

foreach name = ["E", "F", "D", "Zba", "Zbb"] in
  def NoStdExt#name : Predicate<"!Subtarget->hasStdExt" # name # "()">;

defvar IsRVE = HasStdExtE;
defvar NotRVE = NoStdExtE;

// C brings the compressed accesses of whichever floats there are.
def HasStdExtZcf : Predicate<"!Subtarget->is64Bit() && Subtarget->hasStdExtF() && "
                             "(Subtarget->hasStdExtZcf() || Subtarget->hasStdExtC())">;
def HasStdExtZcd : Predicate<"Subtarget->hasStdExtD() && "
                             "(Subtarget->hasStdExtZcd() || Subtarget->hasStdExtC())">;
def HasAllOfC : Predicate<"Subtarget->hasStdExtZca() && "
                          "(!Subtarget->hasStdExtD() || Subtarget->hasStdExtZcd()) && "
                          "(!Subtarget->hasStdExtF() || Subtarget->hasStdExtZcf() || "
                          "Subtarget->is64Bit()) || Subtarget->hasStdExtC()">;

// The architecture's string names a whole when it has all the parts, and E in place of I.
def : ArchNames<FeatureStdExtI, [NoStdExtE]>;
def : ArchNames<FeatureStdExtA, [HasStdExtZaamo, HasStdExtZalrsc]>;
def : ArchNames<FeatureStdExtB, [HasStdExtZba, HasStdExtZbb, HasStdExtZbs]>;
def : ArchNames<FeatureStdExtC, [HasAllOfC]>;
def : ArchNames<FeatureStdExtZcf, [HasStdExtZcf]>;
def : ArchNames<FeatureStdExtZcd, [HasStdExtZcd]>;

def : ConflictingFeatures<[Feature32Bit, Feature64Bit]>;
def : ConflictingFeatures<[FeatureStdExtZcf, Feature64Bit]>;

//===--- Processors -------------------------------------------------------------------------===//

class RISCVProcessor<string name, SubtargetFeature width, list<string> extensions>
    : ProcessorModel<name, NoSchedModel, [width] # StandardExtensions<extensions>.Features>;
class RISCVCore<string name, SubtargetFeature width, list<string> extensions>
    : RISCVProcessor<name, width, ["I", "Zicsr", "Zifencei"] # extensions>;

def : RISCVProcessor<"generic-rv32", Feature32Bit, ["I"]>;
def : RISCVProcessor<"generic-rv64", Feature64Bit, ["I"]>;
def : RISCVCore<"rocket-rv32", Feature32Bit, []>;
def : RISCVCore<"rocket-rv64", Feature64Bit, []>;

def : RISCVCore<"sifive-e20", Feature32Bit, ["M", "C"]>;
def : RISCVCore<"sifive-e21", Feature32Bit, ["M", "A", "C"]>;
def : RISCVCore<"sifive-e24", Feature32Bit, ["M", "A", "F", "C"]>;
def : RISCVCore<"sifive-e31", Feature32Bit, ["M", "A", "C"]>;
def : RISCVCore<"sifive-e34", Feature32Bit, ["M", "A", "F", "C"]>;
def : RISCVCore<"sifive-e76", Feature32Bit, ["M", "A", "F", "C"]>;
def : RISCVCore<"sifive-s21", Feature64Bit, ["M", "A", "C"]>;
def : RISCVCore<"sifive-s51", Feature64Bit, ["M", "A", "C"]>;
def : RISCVCore<"sifive-s54", Feature64Bit, ["M", "A", "D", "C"]>;
def : RISCVCore<"sifive-u54", Feature64Bit, ["M", "A", "D", "C"]>;
def : RISCVCore<"sifive-u74", Feature64Bit, ["M", "A", "D", "C"]>;
def : RISCVCore<"sifive-p550", Feature64Bit, ["M", "A", "D", "C", "Zba", "Zbb"]>;

def : RISCVCore<"syntacore-scr1-base", Feature32Bit, ["C"]>;
def : RISCVCore<"syntacore-scr1-max", Feature32Bit, ["M", "C"]>;
def : RISCVCore<"syntacore-scr3-rv32", Feature32Bit, ["M", "C"]>;
def : RISCVCore<"syntacore-scr3-rv64", Feature64Bit, ["M", "A", "C"]>;
def : RISCVCore<"syntacore-scr4-rv32", Feature32Bit, ["M", "D", "C"]>;
def : RISCVCore<"syntacore-scr4-rv64", Feature64Bit, ["M", "A", "D", "C"]>;
def : RISCVCore<"syntacore-scr5-rv32", Feature32Bit, ["M", "A", "D", "C"]>;
def : RISCVCore<"syntacore-scr5-rv64", Feature64Bit, ["M", "A", "D", "C"]>;
