// Inline assembly.
