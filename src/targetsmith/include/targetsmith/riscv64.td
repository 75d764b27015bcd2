// RV64IM. Include this file to extend it.

include "targetsmith/riscv/RISCV.td"

def : DefaultVariant<RISCV64>;
