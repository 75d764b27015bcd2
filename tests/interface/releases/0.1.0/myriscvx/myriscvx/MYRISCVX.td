// MYRISCVX: a teaching CPU with the encodings of RISC-V's I and M, in 32 and 64 bits.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

def FeatureRV64 : SubtargetFeature<"64bit", "HasRV64", "true", "Registers have 64 bits">;

def IsRV64 : Predicate<"Subtarget->hasRV64()">, AssemblerPredicate<(all_of FeatureRV64)>;
def IsRV32 : Predicate<"!Subtarget->hasRV64()">, AssemblerPredicate<(all_of (not FeatureRV64))>;

def RV64 : HwMode<"+64bit", [IsRV64]>;
def XLenVT : ValueTypeByHwMode<[DefaultMode, RV64], [i32, i64]>;

include "MYRISCVXRegisterInfo.td"
include "MYRISCVXInstrFormats.td"
include "MYRISCVXInstrInfo.td"
include "MYRISCVXCallingConv.td"
include "MYRISCVXToolchain.td"

def : ProcessorModel<"simple32", NoSchedModel, []>;
def : ProcessorModel<"simple64", NoSchedModel, [FeatureRV64]>;

def MYRISCVXInstrInfo : InstrInfo;
def MYRISCVX : Target { let InstructionSet = MYRISCVXInstrInfo; }
