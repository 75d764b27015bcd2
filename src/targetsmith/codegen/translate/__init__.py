"""From LLVM IR to the graph."""
