// The F and D extensions.
