"""`-gen-asm-writer`."""
