"""Tournaments on the server: their coordinators, the orders to their tables, and reports."""
