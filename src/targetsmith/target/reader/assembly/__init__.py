"""The parts of `assembly_reader`: forms, directives, encodings and relocations."""
