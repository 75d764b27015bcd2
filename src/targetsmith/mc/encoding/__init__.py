"""Instructions to bytes and back, the choice among their sizes, and relocations' bits."""
