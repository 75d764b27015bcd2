"""The graph of target-independent operations, and the builder that simplifies as it builds."""
