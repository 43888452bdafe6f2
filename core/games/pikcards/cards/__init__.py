"""The cards: their language, their library, their English text, and the shipped set."""
