"""LLVM IR: its objects, reader, printer and verifier."""
