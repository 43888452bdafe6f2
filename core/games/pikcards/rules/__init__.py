"""The rules: the state, the moves and what they bring about."""
