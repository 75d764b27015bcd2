"""Read forms, directives, encodings and relocations. `section` puts them together."""
