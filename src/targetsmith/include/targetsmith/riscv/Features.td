// Extensions, and the two widths of the integer registers.

def Feature32Bit : SubtargetFeature<"32bit", "IsRV32", "true", "32-bit registers">;
def Feature64Bit : SubtargetFeature<"64bit", "Is64Bit", "true", "64-bit registers">;
def FeatureStdExtI : SubtargetFeature<"i", "HasStdExtI", "true", "Base integer instructions">;
def FeatureStdExtZmmul : SubtargetFeature<"zmmul", "HasStdExtZmmul", "true", "Multiplication">;
def FeatureStdExtM : SubtargetFeature<"m", "HasStdExtM", "true", "Multiplication and division",
                                      [FeatureStdExtZmmul]>;

def IsRV64 : Predicate<"Subtarget->is64Bit()">, AssemblerPredicate<(all_of Feature64Bit)>;
def IsRV32 : Predicate<"!Subtarget->is64Bit()">, AssemblerPredicate<(all_of (not Feature64Bit))>;
def HasStdExtZmmul : Predicate<"Subtarget->hasStdExtZmmul()">,
                     AssemblerPredicate<(all_of FeatureStdExtZmmul)>;
def HasStdExtM : Predicate<"Subtarget->hasStdExtM()">, AssemblerPredicate<(all_of FeatureStdExtM)>;

defvar RV32 = DefaultMode;
def RV64 : HwMode<"+64bit", [IsRV64]>;

def XLenVT : ValueTypeByHwMode<[RV32, RV64], [i32, i64]>;

def : ProcessorModel<"generic-rv32", NoSchedModel, [Feature32Bit, FeatureStdExtI]>;
def : ProcessorModel<"generic-rv64", NoSchedModel, [Feature64Bit, FeatureStdExtI]>;
