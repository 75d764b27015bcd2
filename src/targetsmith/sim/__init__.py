"""The simulator: runs linked programs from their instructions' semantics."""
