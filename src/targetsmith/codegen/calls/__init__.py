"""Arguments and results, placed by the description's calling conventions."""
