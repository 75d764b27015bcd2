// Findings of `targetsmith check` that a description knows of. This file needs no other of ours, so
// a target of LLVM's can include it too.

#ifndef TARGETSMITH_WAIVERS_TD
#define TARGETSMITH_WAIVERS_TD

// Waives the findings of a rule that are about one of the named records or operations; with no
// names, all of them.
class Waiver<string rule, list<string> names, string reason> : Requires<[]> {
  string Rule = rule;
  list<string> Names = names;
  string Reason = reason;
}

#endif
