"""The assembler: text to calls of a streamer, for any described target."""
