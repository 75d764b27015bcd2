"""Targetsmith: describe a CPU in TableGen, and C runs on it."""

__version__ = "0.1.0"
