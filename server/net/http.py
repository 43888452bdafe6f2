"""HTTP on the game's port: the page, `/healthz`, `/metrics`, and the upgrade to a WebSocket."""

import functools
import logging
import re
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from urllib.parse import urlsplit

import h11
import trio
import wsproto
from prometheus_client import generate_latest
from wsproto.events import AcceptConnection
from wsproto.utilities import RemoteProtocolError

from cardd.server.net.site import Headers, Site, renewed_cookies
from cardd.server.net.websocket import WebSocketStream
from cardd.server.runtime import metrics

log = logging.getLogger(__name__)

_MONITORING_PATHS = "/healthz", "/metrics"
_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"

HealthCheck = Callable[[], Awaitable[str | None]]
"""Says why the server cannot carry a game now, if it cannot."""


async def _monitoring_response(
    path: str, health_check: HealthCheck
) -> tuple[HTTPStatus, str, bytes]:
    """The status, content type and body for `/healthz` or `/metrics`."""
    if path == "/metrics":
        return HTTPStatus.OK, _PROMETHEUS_TEXT, generate_latest(metrics.REGISTRY)
    reason = await health_check()
    status = HTTPStatus.SERVICE_UNAVAILABLE if reason else HTTPStatus.OK
    return status, "text/plain; charset=utf-8", f"{reason or 'ok'}\n".encode()


_MAX_REQUEST_HEAD = 16 * 1024
_PAGES = re.compile(r"/|/screen/?|/t/[A-Za-z0-9]{1,16}/?")
_STANDINGS = re.compile(r"/standings/([A-Za-z0-9]{1,16})(?:\.(html|csv|json))?")
_WHOLE_URL = re.compile(r"https?://([^/]*)(.*)", re.IGNORECASE)
_HOST = re.compile(r"([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?")
# An IP address, or a name that nobody can register in the public DNS. Routers use the last few.
_LOCAL_HOST = re.compile(
    r"(\[.*\]|[\d.]+|[^.]+|.*\.(local|localhost|internal|home\.arpa|test"
    r"|lan|home|localdomain|fritz\.box))\.?(:\d+)?",
    re.IGNORECASE,
)
_OWN_COMPUTER = re.compile(r"https?://((.*\.)?localhost\.?|127\.[\d.]+|0\.0\.0\.0|\[::1?\])(:\d+)?")
_NO_HANDSHAKE = HTTPStatus.BAD_REQUEST, "That is no WebSocket handshake."


class _HttpError(Exception):
    """A response other than 200, with a sentence for its body."""

    def __init__(self, status: HTTPStatus, sentence: str, *headers: tuple[str, str]) -> None:
        self.status, self.body = status, f"{sentence}\n".encode()
        self.headers = [("Content-Type", "text/plain; charset=utf-8"), *headers]


async def answer_http(
    stream: trio.abc.Stream,
    first: bytes,
    site: Site | None,
    health_check: HealthCheck,
    to_tls: bool,
) -> tuple[trio.abc.Stream, str] | None:
    """Answers one request. If it opened a WebSocket: its stream of frames, and `Route.origin`.

    `to_tls` redirects browsers to HTTPS.
    """
    http = h11.Connection(h11.SERVER, max_incomplete_event_size=_MAX_REQUEST_HEAD)
    http.receive_data(first)
    request = None
    try:
        request = await _read_request(http, stream)
        if request is None:
            return None
        headers = {name.decode(): value.decode("latin-1") for name, value in request.headers}
        host, path = _host_and_path(request.target.decode(), headers.get("host", ""))
        # A balancer's check often has neither a host nor TLS, and neither answer is a secret.
        if path in _MONITORING_PATHS and request.method in (b"GET", b"HEAD"):
            status, kind, body = await _monitoring_response(path, health_check)
            reply = [("Content-Type", kind), ("Cache-Control", "no-store")]
        elif site is None:
            raise _HttpError(
                HTTPStatus.NOT_FOUND, "This cardd game server has no web page. Join it with cardc."
            )
        else:
            _check_request(request.method, host, path, to_tls)
            if path == "/ws":
                _check_origin(headers.get("origin"), host, site)
                origin = headers.get("origin", "").lower()
                socket = await _upgrade(stream, request, http.trailing_data[0])
                return socket, "" if _OWN_COMPUTER.fullmatch(origin) else origin
            status, reply, body = HTTPStatus.OK, site.headers(host), site.page
            reply += renewed_cookies(headers.get("cookie", ""))
            if asked := _STANDINGS.fullmatch(path):
                reply, body = await _standings(site, asked[1], asked[2] or "html")
    except _HttpError as error:
        status, reply, body = error.status, error.headers, error.body
    await stream.send_all(
        _response(http, status, reply, body, bool(request and request.method == b"HEAD"))
    )
    return None


async def _standings(site: Site, code: str, format: str) -> tuple[Headers, bytes]:
    found = await site.standings(code, format) if site.standings else None
    if found is None:
        raise _HttpError(
            HTTPStatus.NOT_FOUND, "There is no such tournament, or the server has a password."
        )
    return [
        ("Content-Type", f"{found[0]}; charset=utf-8"),
        ("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"),
        ("Cache-Control", "no-store"),
    ], found[1]


async def _read_request(http: h11.Connection, stream: trio.abc.Stream) -> h11.Request | None:
    try:
        while (event := http.next_event()) is h11.NEED_DATA:
            http.receive_data(bytes(await stream.receive_some(_MAX_REQUEST_HEAD)))
    except h11.RemoteProtocolError as error:
        sentence = "This is a cardd game server, and that was neither its protocol nor HTTP."
        raise _HttpError(HTTPStatus(error.error_status_hint), sentence) from None
    return event if isinstance(event, h11.Request) else None


def _host_and_path(target: str, host: str) -> tuple[str, str]:
    """Splits a request's target. One that is a whole URL overrides the Host header."""
    target = target.partition("?")[0]
    if whole := _WHOLE_URL.fullmatch(target):
        return whole[1], whole[2] or "/"
    return host, target


def _check_request(method: bytes, host: str, path: str, to_tls: bool) -> None:
    if method not in (b"GET", b"HEAD"):
        raise _HttpError(
            HTTPStatus.METHOD_NOT_ALLOWED, "Only GET is served.", ("Allow", "GET, HEAD")
        )
    if not _HOST.fullmatch(host):
        raise _HttpError(HTTPStatus.BAD_REQUEST, "The request names no valid host.")
    if path != "/ws" and not _PAGES.fullmatch(path) and not _STANDINGS.fullmatch(path):
        raise _HttpError(HTTPStatus.NOT_FOUND, "There is no such page. The game is at /.")
    if to_tls:
        # Not permanent: a browser would remember it after the host has turned TLS off.
        where = ("Location", f"https://{host}{path}")
        raise _HttpError(HTTPStatus.TEMPORARY_REDIRECT, "This server speaks only TLS.", where)


def _check_origin(origin: str | None, host: str, site: Site) -> None:
    """Refuses another site's page, which must not reach a LAN server through a visitor's browser.

    Programs send no Origin, and could use the raw protocol anyway.
    """
    if origin is None:
        return
    origin, host = origin.lower(), host.lower()
    if origin in (f"https://{host}", "://".join(urlsplit(site.url.lower())[:2])):
        return
    if origin == f"http://{host}":
        # A site can point its own public name at this server, but has no certificate for it here.
        if _LOCAL_HOST.fullmatch(host):
            return
        _warn_once_of_a_public_name()
    raise _HttpError(HTTPStatus.FORBIDDEN, "Only this server's own page may connect.")


@functools.cache
def _warn_once_of_a_public_name() -> None:
    log.warning("A browser came by a public name, and was refused. If it is yours, give --url.")


async def _upgrade(stream: trio.abc.Stream, request: h11.Request, early: bytes) -> WebSocketStream:
    socket = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
    if dict(request.headers).get(b"sec-websocket-version", b"13") != b"13":
        ours = ("Sec-WebSocket-Version", "13"), ("Upgrade", "websocket")
        raise _HttpError(HTTPStatus.UPGRADE_REQUIRED, "Only WebSocket 13 is spoken.", *ours)
    # wsproto is told neither the method nor HTTP's version.
    if (request.method, request.http_version) != (b"GET", b"1.1"):
        raise _HttpError(*_NO_HANDSHAKE)
    try:
        socket.initiate_upgrade_connection(list(request.headers), request.target)
    except (RemoteProtocolError, UnicodeError):
        raise _HttpError(*_NO_HANDSHAKE) from None
    list(socket.events())
    await stream.send_all(socket.send(AcceptConnection()))
    socket.receive_data(early)
    return WebSocketStream(stream, socket)


def _response(
    http: h11.Connection, status: HTTPStatus, headers: Headers, body: bytes, head_only: bool
) -> bytes:
    always = [
        ("Content-Length", str(len(body))),
        ("X-Content-Type-Options", "nosniff"),
        ("Connection", "close"),
    ]
    head = http.send(
        h11.Response(status_code=status, reason=status.phrase, headers=headers + always)
    )
    return head + (b"" if head_only else body)
