// The C extension.
