"""The rules of hold'em."""
