"""Hands in the PHH format, and the ledger as CSV."""
