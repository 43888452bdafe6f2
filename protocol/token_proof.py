"""How a server proves, at any address, that it already knows one of a client's tokens.

Both ends have the token's hash, and each shows an HMAC under it. The HMAC covers the *endpoint*:
the fingerprint of the connection's certificate, or without TLS the server's IP address and port.
A go-between has another endpoint than the server, so the proofs that it passes on fit neither end.
"""

import hashlib
import hmac
from typing import Literal


def token_hash(token: str) -> bytes:
    """All that a server stores of a token."""
    return hashlib.sha256(token.encode()).digest()


def proof(side: Literal["client", "server"], hashed: bytes, nonce: str, endpoint: str) -> str:
    return hmac.digest(hashed, f"{side} {endpoint} {nonce}".encode(), "sha256").hex()


def plain_endpoint(ip: str, port: int) -> str:
    """The same text at both ends, though one may have the address mapped to IPv6, or scoped."""
    return f"{ip.removeprefix('::ffff:').partition('%')[0]}:{port}"
