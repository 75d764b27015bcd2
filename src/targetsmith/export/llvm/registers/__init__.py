"""`-gen-register-info`."""
