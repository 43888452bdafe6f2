"""The rules of the games and the kernels under them. No I/O, no clock and no trio."""
