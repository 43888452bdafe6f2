"""cardd: a game night in one command."""
