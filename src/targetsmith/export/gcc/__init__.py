"""GCC's register tables, from a description. See docs/gcc.md."""
