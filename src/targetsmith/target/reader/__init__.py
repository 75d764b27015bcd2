"""From TableGen records to the model. Only a load that misses the cache imports this package."""
