"""Code for CPUs whose registers lie in memory, and whose values pass through an accumulator."""
