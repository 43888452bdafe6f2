"""The commands of `cardd` that work on files, and need no running server."""
