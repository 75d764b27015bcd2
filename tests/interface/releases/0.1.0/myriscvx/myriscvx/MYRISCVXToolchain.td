// What an LLVM back end would say in C++.

//===--- Selection --------------------------------------------------------------------------===//

def : NodeMeaning<MYRISCVXCall, call>;
def : NodeMeaning<MYRISCVXRet, return>;

def : AddressMode<addr, (add GPR:$base, simm12:$offset), (ops $base, $offset)>;
def : AddressMode<addr, (XLenVT GPR:$base), (ops $base, 0)>;
def : AddressMode<addr, (XLenVT tglobaladdr:$g), (ops (LUI (HI20 $g)), (LO12 $g))>;

//===--- The machine ------------------------------------------------------------------------===//

class MYRISCVXVariant<int xlen> : Variant<"myriscvx" # xlen, "riscv" # xlen # "-unknown-elf"> {
  let FrontEndFlags = ["-march=rv" # xlen # "im", "-D__myriscvx__=" # xlen];
}

def MYRISCVX32 : MYRISCVXVariant<32>;
def MYRISCVX64 : MYRISCVXVariant<64> { let Features = [FeatureRV64]; }

def : ABI<"standard"> {
  let Arguments = CC_MYRISCVX;
  let Results = RetCC_MYRISCVX;
  let CalleeSaved = CSR_MYRISCVX;
  let VariadicRegisters = ArgumentGPRs;
  let ReturnAddress = RA;
  let StackPointer = SP;
  let StackAlignment = 16;
  let FramePointer = S0;
  let Reserved = [GP, TP];
}

def : MemorySpace<XLenVT, 0x10000, 0x10000000>;
def : HostCalls<(ECALL), A7, [A0, A1, A2], A0>;
def : Nop<(ADDI ZERO, ZERO, 0)>;

def : Arithmetic {
  let QuotientByZero = -1;
  let ShiftAmountsWrap = true;
}

//===--- Assembly and objects ---------------------------------------------------------------===//

def : TargetDirectives {
  let BeforeFunction = [".ent\t${name}"];
  let AfterLabel = [".frame\t${frame_register},${frame_size},${return_register}"];
  let AfterLabelHook = "printSavedRegsBitmask";
  let AfterFunction = [".end\t${name}"];
  let Ignored = [".mask"];
}

def address : Operand<XLenVT>;

def PseudoLI : MYRISCVXPseudo<(outs GPR:$rd), (ins simm32:$n), "li\t$rd, $n", []>;
def PseudoLA : MYRISCVXPseudo<(outs GPR:$rd), (ins address:$g), "la\t$rd, $g", []>;

class InTwoSteps<Instruction add>
    : AssemblerExpansion<(PseudoLI $rd, simm32:$n),
                         [(LUI $rd, (HI20 $n)), (add $rd, $rd, (LO12 $n))]>;

def : AssemblerExpansion<(PseudoLI $rd, upper_only:$n), [(LUI $rd, (HI20 $n))]>;
let Predicates = [IsRV64] in def : InTwoSteps<ADDIW>;
let Predicates = [IsRV32] in def : InTwoSteps<ADDI>;
def : AssemblerExpansion<(PseudoLA $rd, $g), [(LUI $rd, (HI20 $g)), (ADDI $rd, $rd, (LO12 $g))]>;

// With RISC-V's numbers, LLD links the objects and QEMU runs the programs.
def : ObjectFormat<243> {
  let FormatName = "myriscvx";
  let DumpsWords = true;
}

def R_MYRISCVX_32     : DataRelocation<1, 4>;
def R_MYRISCVX_64     : DataRelocation<2, 8>;
def R_MYRISCVX_BRANCH : Relocation<16, BEQ, "imm">;
def R_MYRISCVX_JAL    : Relocation<17, JAL, "imm">;
def R_MYRISCVX_CALL   : Relocation<19, PseudoCALL, "to">;
def R_MYRISCVX_HI20   : Relocation<26, LUI, "imm", HI20>;
def R_MYRISCVX_LO12_I : Relocation<27, ADDI, "imm", LO12>;
def R_MYRISCVX_LO12_S : Relocation<28, SW, "imm", LO12>;
