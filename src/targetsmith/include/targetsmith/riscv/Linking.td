// Linking, by the psABI.
