"""Keeps a Python process to loopback, and off the default port."""

import atexit
import gc
import sys

_LOOPBACK = {"127.0.0.1", "::1"}
_DEFAULT_PORT = 7000


def refuse_the_network(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        address = arguments[1]
    elif event == "socket.getaddrinfo":
        address = arguments[:2]
    else:
        return
    if isinstance(address, tuple):
        host, port = address[:2]
        host = host.decode() if isinstance(host, bytes) else host
        if host not in _LOOPBACK or port == _DEFAULT_PORT:
            # No OSError, which the program would take for a bad link and try again.
            raise SystemExit(f"An example may not use {host}:{port}.")


def install():
    sys.addaudithook(refuse_the_network)
    # The examples start dozens of short processes, which are spared looking for garbage.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
