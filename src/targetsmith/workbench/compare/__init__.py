"""Build and run programs on several targets, and say what a change gains."""
