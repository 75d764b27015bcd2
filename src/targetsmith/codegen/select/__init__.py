"""Cover the graph with the description's patterns."""
