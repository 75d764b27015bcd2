"""Tables for other compilers, made from a description."""
