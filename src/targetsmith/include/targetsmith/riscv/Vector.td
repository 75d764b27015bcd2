// The V extension, version 1.0. It is read only for a variant that has it; llvm-tblgen needs
// -DRISCV_V to see it. A description with vector registers of its own defines RISCV_OWN_VECTORS.

#ifndef RISCV_OWN_VECTORS
def : FeatureSwitch<FeatureStdExtV, "RISCV_V">;

#ifdef RISCV_V
#define RISCV_STANDARD_VECTORS
include "targetsmith/riscv/VectorRegisters.td"
include "targetsmith/riscv/VectorFormats.td"
include "targetsmith/riscv/VectorMemory.td"
include "targetsmith/riscv/VectorArithmetic.td"
#else
let Predicates = [HasStdExtV] in foreach name = ["vr", "vd", "vm"] in def : AsmConstraint<name>;
#endif
#endif

#ifndef RISCV_STANDARD_VECTORS
defvar VectorArguments = []<CCAction>;
defvar VectorResults = []<CCAction>;
#endif
