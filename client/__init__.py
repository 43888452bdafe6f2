"""The `cardc` command and the bot library. Nothing here knows a game."""
