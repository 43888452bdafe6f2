"""Backgammon as other programs write it: plays, position IDs and match files."""
