"""Rooms: each table in play, with its task, commands, clocks, house bots and audience."""
