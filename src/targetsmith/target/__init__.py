"""The immutable model of a described CPU, and the registry that finds descriptions."""
