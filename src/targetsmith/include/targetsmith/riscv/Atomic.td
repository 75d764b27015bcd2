// The A extension.
