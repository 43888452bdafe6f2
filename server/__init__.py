"""The `cardd` command: connections, lobby, rooms, store and tools."""
