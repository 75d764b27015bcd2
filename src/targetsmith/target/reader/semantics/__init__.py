"""The language of semantics, and the cells that hold registers. `section` drives it."""
