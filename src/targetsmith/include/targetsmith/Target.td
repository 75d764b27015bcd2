// What LLVM leaves to C++, as records. docs/description.md is the reference.
//
// Include it after "llvm/Target/Target.td".
//
// These classes only add records and fields, so llvm-tblgen still accepts a description that uses
// them. A record with Predicates counts only where they hold.

#ifndef TARGETSMITH_TARGET_TD
#define TARGETSMITH_TARGET_TD

include "targetsmith/Machine.td"
include "targetsmith/Instructions.td"
include "targetsmith/Conventions.td"
include "targetsmith/Assembly.td"
include "targetsmith/Linking.td"
include "targetsmith/Semantics.td"
include "targetsmith/System.td"
include "targetsmith/Constraints.td"
include "targetsmith/GCC.td"
include "targetsmith/Waivers.td"

#endif
