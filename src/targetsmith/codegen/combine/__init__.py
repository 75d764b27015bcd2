"""Improvements to the graph that need a view of the whole function."""
