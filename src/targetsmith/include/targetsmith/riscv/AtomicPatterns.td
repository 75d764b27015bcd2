// Atomic operations and fences.
