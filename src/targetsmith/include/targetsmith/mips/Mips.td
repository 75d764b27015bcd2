// MIPS32r2 in both byte orders: the integer instructions of user mode, with the o32 ABI, soft float
// and absolute addresses.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

def FeatureMips32r2 : SubtargetFeature<"mips32r2", "HasMips32r2", "true", "MIPS32, release 2">;
def FeatureSoftFloat : SubtargetFeature<"soft-float", "IsSoftFloat", "true",
                                        "Floats are computed and passed as integers">;
def FeatureNoABICalls : SubtargetFeature<"noabicalls", "NoABICalls", "true",
                                         "Code is not position-independent">;
defvar MipsFeatures = [FeatureMips32r2, FeatureSoftFloat, FeatureNoABICalls];

def : ProcessorModel<"mips32r2", NoSchedModel, MipsFeatures>;

def IsLE : Predicate<"Subtarget->isLittle()">;
def IsBE : Predicate<"!Subtarget->isLittle()">;

include "targetsmith/mips/Registers.td"
include "targetsmith/mips/Operands.td"
include "targetsmith/mips/Formats.td"
include "targetsmith/mips/Arithmetic.td"
include "targetsmith/mips/Memory.td"
include "targetsmith/mips/Control.td"
include "targetsmith/mips/Multiply.td"
include "targetsmith/mips/System.td"
include "targetsmith/mips/Patterns.td"
include "targetsmith/mips/Syntax.td"
include "targetsmith/mips/ABI.td"
include "targetsmith/mips/Constraints.td"

class MipsVariant<string name> : Variant<name, name # "-unknown-elf"> {
  let Features = MipsFeatures;
  let FrontEndFlags = ["-march=mips32r2", "-msoft-float", "-mno-abicalls", "-mno-gpopt"];
}

def MipsEB : MipsVariant<"mips"> { let IsBigEndian = true; }
def MipsEL : MipsVariant<"mipsel">;

// A jump stays within its region of 256 MiB, so the memory ends with the first.
def : MemorySpace<i32, 0x400000, 0xfc00000>;
def : HostCalls<(SYSCALL 0), V0, [A0, A1, A2], V0> {
  let Exit = 4001;
  let Read = 4003;
  let Write = 4004;
  let Clock = 4403;
  let SetThreadPointer = 4283;
  let ErrorFlag = A3;
}
def : Arithmetic { let ShiftAmountsWrap = true; }

def MipsInstrInfo : InstrInfo;
def Mips : Target { let InstructionSet = MipsInstrInfo; }
