"""The phone page, joined from its source files, with its HTTP headers and QR codes for links."""

import base64
import hashlib
import re
from collections.abc import Awaitable, Callable
from functools import lru_cache
from graphlib import TopologicalSorter
from importlib import resources

import segno

from cardd.protocol.scene import Qr

Headers = list[tuple[str, str]]

# Read as data: the server imports nothing of the client's.
_SOURCE = resources.files("cardd.client") / "web"
_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_COOKIE = re.compile(r"(?:^|; )((__Host-)?cardd-\d*=[\w%&=+.*-]{1,1000})(?=;|$)", re.ASCII)
_COOKIE_SECONDS = 400 * 86_400


class Site:
    """The page as it is served. `url` is where a phone finds it, with no slash at the end.

    It is `fixed` if the host gave it. Otherwise it changes with the computer's addresses.
    """

    def __init__(self, url: str, fixed: bool = True) -> None:
        self.url, self.fixed = url, fixed
        self.standings: Callable[[str, str], Awaitable[tuple[str, bytes] | None]] | None = None
        """Gives the media type and the body of a tournament's standings, by code and format."""
        style, script = _read("style.css"), join_modules()
        self.page = (
            _read("page.html")
            .replace('<link rel="stylesheet" href="style.css">', f"<style>{style}</style>")
            .replace(' src="js/main.js">', f">{script}")
            .encode()
        )
        self._inline = f"script-src {_csp_hash(script)}; style-src {_csp_hash(style)}"

    def headers(self, host: str) -> Headers:
        """The headers that let the page reach only `host`, which the caller has checked."""
        # Some browsers do not count a WebSocket as 'self'.
        sockets = "" if host.startswith("[") else f" ws://{host} wss://{host}"
        policy = (
            f"default-src 'none'; {self._inline}; connect-src 'self'{sockets}; img-src data:; "
            "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        return [
            ("Content-Type", "text/html; charset=utf-8"),
            ("Content-Security-Policy", policy),
            ("Referrer-Policy", "same-origin"),
            ("Cache-Control", "private, no-cache"),
        ]


def renewed_cookies(header: str) -> Headers:
    """Sets the page's own cookies again. Safari keeps only a server's for more than a week."""
    return [
        (
            "Set-Cookie",
            f"{pair}; Max-Age={_COOKIE_SECONDS}; Path=/; SameSite=Lax{'; Secure' * bool(tls)}",
        )
        for pair, tls in _COOKIE.findall(header)
    ]


def join_modules() -> str:
    """The page's modules as one script, each after those that it imports."""
    names = sorted(file.name for file in (_SOURCE / "js").iterdir() if file.name.endswith(".js"))
    modules = {name: _read(f"js/{name}") for name in names}
    imports = {name: _IMPORT.findall(text) for name, text in modules.items()}
    ordered = (modules[name] for name in TopologicalSorter(imports).static_order())
    return _EXPORT.sub("", _IMPORT.sub("", "\n".join(ordered)))


def _read(path: str) -> str:
    return (_SOURCE / path).read_text("utf-8")


def _csp_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


@lru_cache(maxsize=64)
def qr_code(url: str) -> Qr:
    matrix = segno.make_qr(url, error="l").matrix
    return Qr(["".join(map(str, row)) for row in matrix], url, words=f"A QR code for {url}")
