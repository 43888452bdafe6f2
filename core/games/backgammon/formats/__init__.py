"""Backgammon as text that other programs share: plays, position IDs and .mat files."""
