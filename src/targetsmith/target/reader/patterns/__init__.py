"""The pattern importer. `importer` drives `modes`, `matches`, `results` and `forms` in turn."""
