"""Backgammon's compiled code: the nets, and the bindings of core/movegen.c."""
