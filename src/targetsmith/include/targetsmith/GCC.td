// What `targetsmith gcc export` cannot derive. docs/gcc.md is the reference.
//
// None of these is needed for a CPU that GCC does not know yet.

// GCC has a port already, which the export is to fit into.
class GCCPort : Requires<[]> {
  // Those of the ABI that saves most, if the port frees some of them as it starts.
  dag CalleeSaved = (add);
  // Constraints that the port has with the description's meaning, and those with one of its own.
  list<string> SharedConstraints = [];
  list<string> OwnConstraints = [];
}

// A class under the name that GCC has for it. Where one is declared, the other classes of the same
// registers are exported only if a constraint names them. The largest gives the order of allocation.
class GCCClass<string name, dag members, string constraint = ""> : Requires<[]> {
  string Name = name;
  dag Members = members;
  // A constraint for it, and a macro of the port without which that takes no register.
  string Constraint = constraint;
  string Condition = "";
  // The port has these registers, and the patterns that move them.
  bit IsInPort = false;
  // Macros of the port, where its options decide: the bytes in a register, and those of them that
  // a function saves.
  string Units = "";
  string SavedUnits = "";
}

// What GCC is not told of.
class GCCOmitted<dag registers = (add), list<string> constraints = []> : Requires<[]> {
  dag Registers = registers;
  list<string> Constraints = constraints;
}
