"""Inline assembly, from the constraints of a statement to its text."""
