// What every description starts with.

include "llvm/Target/Target.td"
include "targetsmith/Target.td"
