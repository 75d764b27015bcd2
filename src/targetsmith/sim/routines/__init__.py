"""Instructions' meanings as straight-line routines, which both engines are printed from."""
