// RISC-V: the base instructions and the standard extensions, for 32 and 64 bits.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"

include "targetsmith/riscv/Features.td"
include "targetsmith/riscv/Registers.td"
include "targetsmith/riscv/Operands.td"
include "targetsmith/riscv/Formats.td"
include "targetsmith/riscv/Base.td"
include "targetsmith/riscv/Pseudos.td"
include "targetsmith/riscv/Patterns.td"
include "targetsmith/riscv/Macros.td"
include "targetsmith/riscv/Addresses.td"
include "targetsmith/riscv/Multiply.td"
include "targetsmith/riscv/System.td"
include "targetsmith/riscv/Atomic.td"
include "targetsmith/riscv/AtomicPatterns.td"
include "targetsmith/riscv/Float.td"
include "targetsmith/riscv/FloatPatterns.td"
include "targetsmith/riscv/Bitmanip.td"
include "targetsmith/riscv/BitmanipPatterns.td"
include "targetsmith/riscv/LoadImmediate.td"
include "targetsmith/riscv/Compressed.td"
include "targetsmith/riscv/Spellings.td"
include "targetsmith/riscv/Vector.td"
include "targetsmith/riscv/ABI.td"
include "targetsmith/riscv/Objects.td"
include "targetsmith/riscv/Linking.td"
include "targetsmith/riscv/Constraints.td"
include "targetsmith/riscv/GCC.td"

class RISCVVariant<int xlen> : Variant<"riscv" # xlen, "riscv" # xlen # "-unknown-elf"> {
  let ArchPrefix = "rv" # xlen;
  let DefaultFeatures = [FeatureStdExtM];
  let ArchBases = ["i", "e", "g"];
  let ArchOrder = CanonicalOrder;
  let FrontEndFlags = ["-mno-relax"];
  let FrontEndFeatures = !listconcat(CanonicalOrder, [FeatureRelax]);
}

def RISCV32 : RISCVVariant<32> { let Features = [Feature32Bit, FeatureStdExtI]; }
def RISCV64 : RISCVVariant<64> { let Features = [Feature64Bit, FeatureStdExtI]; }

def : MemorySpace<XLenVT, 0x10000, 0x10000000>;
class LinuxCalls<Register number, int clock, list<Predicate> conditions>
    : HostCalls<(ECALL), number, [X10, X11, X12], X10> {
  let Clock = clock;
  let Predicates = conditions;
}

def : LinuxCalls<X17, 403, [IsRV32, NotRVE]>;
def : LinuxCalls<X17, 113, [IsRV64, NotRVE]>;
def : LinuxCalls<X5, 403, [IsRV32, IsRVE]>;
def : LinuxCalls<X5, 113, [IsRV64, IsRVE]>;

def : AssemblySyntax { let PrintedNames = ABIRegAltName; }
def : Arithmetic {
  let ShiftAmountsWrap = true;
  let QuotientByZero = -1;
}

def RISCVInstrInfo : InstrInfo;
def RISCV : Target { let InstructionSet = RISCVInstrInfo; }
