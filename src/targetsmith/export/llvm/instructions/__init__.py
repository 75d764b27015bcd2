"""`-gen-instr-info`."""
