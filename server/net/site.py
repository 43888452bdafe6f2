"""The one page that is served, the headers that confine it, and QR codes for links to it."""

import base64
import hashlib
import re
from importlib import resources

import segno

from cardd.protocol.scene import Qr

Headers = list[tuple[str, str]]


class Site:
    """`url` is where a phone on the LAN finds it, with no slash at the end."""

    def __init__(self, url: str) -> None:
        self.url = url
        # Read as data: the server imports nothing of the client's.
        text = (resources.files("cardd.client") / "web" / "index.html").read_text("utf-8")
        self.page = text.encode()
        self._inline = "; ".join(f"{tag}-src {_hash_of(tag, text)}" for tag in ("script", "style"))

    def headers(self, host: str) -> Headers:
        """`host` has been checked. Some browsers do not count a WebSocket as 'self'."""
        sockets = "" if host.startswith("[") else f" ws://{host} wss://{host}"
        policy = (
            f"default-src 'none'; {self._inline}; connect-src 'self'{sockets}; img-src data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        return [
            ("Content-Type", "text/html; charset=utf-8"),
            ("Content-Security-Policy", policy),
            ("Referrer-Policy", "same-origin"),
            ("Cache-Control", "no-cache"),
        ]


def _hash_of(tag: str, page: str) -> str:
    (block,) = re.findall(rf"^\s*<{tag}[^>]*>(.*?)</{tag}>", page, re.DOTALL | re.MULTILINE)
    return f"'sha256-{base64.b64encode(hashlib.sha256(block.encode()).digest()).decode()}'"


def qr_code(url: str) -> Qr:
    matrix = segno.make_qr(url, error="l").matrix
    return Qr(["".join(map(str, row)) for row in matrix], words=f"A QR code for {url}")
