"""A person's session with a server, whichever screen shows it."""
