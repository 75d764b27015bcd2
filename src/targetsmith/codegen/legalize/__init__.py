"""Derive what the CPU lacks from what its patterns cover."""
