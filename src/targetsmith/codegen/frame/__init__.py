"""The stack frame, and the instructions that stand for copies and frame accesses."""
