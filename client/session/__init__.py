"""A person's stay on a server, whichever screen shows it."""
