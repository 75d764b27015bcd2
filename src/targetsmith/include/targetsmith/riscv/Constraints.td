// The constraints and modifiers of inline assembly.
