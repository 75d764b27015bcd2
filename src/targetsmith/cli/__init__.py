"""The commands of the `targetsmith` program, one module each."""
