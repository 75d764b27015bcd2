"""Source places, diagnostics, atomic files and the cache."""
