"""A room: its record, what may be asked of it, who hears of it, and the task that owns it."""
