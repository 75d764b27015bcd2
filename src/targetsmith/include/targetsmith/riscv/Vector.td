// The V extension.
