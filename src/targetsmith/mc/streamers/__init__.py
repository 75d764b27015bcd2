"""The streamers that write assembly text and objects, and the parts of the second."""
