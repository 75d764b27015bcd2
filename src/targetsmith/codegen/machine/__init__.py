"""Machine instructions, and the passes over them while they are in SSA form."""
