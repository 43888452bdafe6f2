"""Finished games: replayed step by step, reviewed and exported."""
