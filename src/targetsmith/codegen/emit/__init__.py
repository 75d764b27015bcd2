"""From machine functions and globals to a streamer."""
