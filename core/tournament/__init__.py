"""The rules of tournaments: pairing, seating, prizes and standings. They name no game."""
