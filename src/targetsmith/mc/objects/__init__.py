"""Object files and executables: their form in memory, and ELF."""
