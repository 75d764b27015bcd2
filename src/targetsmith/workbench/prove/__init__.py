"""Prove patterns, aliases, compressions and rewrites equal to what they stand for, with Z3."""
