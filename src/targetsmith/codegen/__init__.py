"""The code generator: LLVM IR to machine instructions."""
