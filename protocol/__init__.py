"""What both ends agree on: frames, messages and scenes. No I/O and no game."""
