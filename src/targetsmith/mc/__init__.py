"""Machine code: print, parse, encode, decode, stream, write ELF and link."""
