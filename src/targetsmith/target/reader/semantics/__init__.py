"""The language of semantics, and the cells that hold registers. `semantics_reader` drives it."""
