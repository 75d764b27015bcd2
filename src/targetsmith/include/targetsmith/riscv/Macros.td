// The pseudo instructions that only the assembler expands, and the directives that it passes over.

//===--- li ---------------------------------------------------------------------------------===//

def any_number : Operand<XLenVT>, ImmLeaf<XLenVT, [{ return true; }]>;

def PseudoLI : Pseudo<(outs GPR:$rd), (ins any_number:$imm), [], "li", "$rd, $imm">;

class LoadImmediate<ImmLeaf values, list<dag> instructions>
    : AssemblerExpansion<(PseudoLI $rd, values:$imm), instructions>;

def TrailingZeros : Computed<"llvm::countr_zero<uint64_t>(Imm)">;
def WithoutTrailingZeros : Computed<"Imm >> llvm::countr_zero<uint64_t>(Imm)">;
def WithoutLowerPart : Computed<"(int64_t)((uint64_t)Imm - SignExtend64<12>(Imm))">;

// As short as lui and addi, and both of its instructions can be compressed.
def shifted_simm6 : ImmLeaf<XLenVT, [{
  return isInt<32>(Imm) && isInt<6>(Imm >> llvm::countr_zero<uint64_t>(Imm));
}]>;
def lui_addi_reach : ImmLeaf<XLenVT, [{
  return !Subtarget->is64Bit() || (isInt<32>(Imm) && Imm < 0x7ffff800);
}]>;
def no_lower_part : ImmLeaf<XLenVT, [{ return (Imm & 0xfff) == 0; }]>;

defvar ShiftIntoPlace = [(PseudoLI $rd, (WithoutTrailingZeros $imm)),
                         (SLLI $rd, $rd, (TrailingZeros $imm))];

def : LoadImmediate<simm12, [(ADDI $rd, X0, $imm)]>;
def : LoadImmediate<upper20, [(LUI $rd, (HI20 $imm))]>;
def : LoadImmediate<shifted_simm6, ShiftIntoPlace>;
def : LoadImmediate<lui_addi_reach, [(LUI $rd, (HI20 $imm)), (ADDI $rd, $rd, (LO12 $imm))]>;

let Predicates = [IsRV64] in {
  def : LoadImmediate<simm32, [(LUI $rd, (HI20 $imm)), (ADDIW $rd, $rd, (LO12 $imm))]>;
  def : LoadImmediate<no_lower_part, ShiftIntoPlace>;
  def : LoadImmediate<any_number, [(PseudoLI $rd, (WithoutLowerPart $imm)),
                                   (ADDI $rd, $rd, (LO12 $imm))]>;
}

//===--- Addresses that are relative to the pc ----------------------------------------------===//

def PCRelHI20 : UpperPart<"%pcrel_hi($)">;
def PCRelLO12 : LowerPart<"%pcrel_lo($)">;

def bare_symbol : Operand<XLenVT>;

def PseudoLLA : Pseudo<(outs GPR:$rd), (ins bare_symbol:$symbol), [], "lla", "$rd, $symbol">;
def : AssemblerExpansion<(PseudoLLA $rd, any_number:$imm), [(PseudoLI $rd, $imm)]>;
def : AssemblerExpansion<(PseudoLLA $rd, $symbol),
                         [(AUIPC $rd, (PCRelHI20 $symbol)), (ADDI $rd, $rd, (PCRelLO12 $start))]>;
def : MnemonicAlias<"la", "lla">;

//===--- What other compilers write ---------------------------------------------------------===//

// A hint for a linker that shortens code, which our objects do not ask it to do.
def TPRelAdd : AddressPart<"%tprel_add($)", "0">;
def PseudoAddTPRel : Pseudo<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2, bare_symbol:$hint), [], "add",
                            "$rd, $rs1, $rs2, $hint">;
def : AssemblerExpansion<(PseudoAddTPRel $rd, $rs1, $rs2, $hint), [(ADD $rd, $rs1, $rs2)]>;

def : TargetDirectives { let Ignored = [".option", ".attribute"]; }
