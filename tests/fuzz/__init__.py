"""Coverage-guided fuzzing of our parsers, in process: `python -m fuzz SECONDS [TARGET…]`."""
