"""The games that ship with cardd, one package each."""
