"""The bundled targets."""
