"""Browsers, on the same port: the page over HTTP, and the protocol over a WebSocket."""
