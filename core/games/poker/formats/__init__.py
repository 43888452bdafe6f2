"""Hold'em hands in the PHH format."""
