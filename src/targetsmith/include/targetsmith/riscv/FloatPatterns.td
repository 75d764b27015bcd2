// The patterns of the F and D extensions.
