// Big-endian MIPS32r2. Include this file to extend it.

include "targetsmith/mips/Mips.td"

def : DefaultVariant<MipsEB>;
