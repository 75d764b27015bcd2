"""DWARF: call frame information, line tables and compile units. See docs/debugging.md."""
