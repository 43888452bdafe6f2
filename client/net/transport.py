"""Opens a stream to a server: TCP, or TLS with a certificate that is pinned on first use."""

import errno
import hashlib
import os
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import trio

from cardd.client.errors import ClientError, LinkError, RefusedError, first_leaf
from cardd.client.net.address import Address
from cardd.client.net.identities import data_folder
from cardd.protocol.token_proof import plain_endpoint

DIAL_SECONDS = 5.0
UNTRUSTED = "certificate"
"""The code of a refusal to talk to a server that is not the pinned one."""

_CUT_SHORT = (ssl.SSLEOFError, ssl.SSLSyscallError, ssl.SSLZeroReturnError)


async def open_tcp(address: Address) -> trio.SocketStream:
    try:
        with trio.fail_after(DIAL_SECONDS):
            return await trio.open_tcp_stream(address.host, address.port)
    except trio.TooSlowError:
        raise LinkError(
            f"Cannot reach {address}: no answer in {DIAL_SECONDS:g} seconds. "
            "Check the address, the network and any firewall."
        ) from None
    except (socket.gaierror, UnicodeError):
        raise LinkError(f"Cannot find a host named {address.host}.") from None
    except OSError as error:
        raise LinkError(_why_unreachable(address, error)) from None


async def open_tls(address: Address, server: str) -> trio.abc.Stream:
    """Opens a TLS stream, and checks its certificate against the pinned one.

    `server` is the key of its pin. A certificate is pinned before anything is sent to it.
    """
    known = pinned(server)
    advice = f"Nothing was sent. If its host confirms the change, run: cardc forget {address}"
    # The pin stands in for an authority's word.
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    opened = await _handshake(address, trusting)
    if opened is None and known:
        raise RefusedError(f"{address} used TLS before, and now does not. {advice}", UNTRUSTED)
    if opened is None:
        raise LinkError(f"{address} asked for TLS, but the handshake failed.")
    stream, seen = opened
    if seen == known:
        return stream
    if known:
        await trio.aclose_forcefully(stream)
        renewed = await _handshake(address, ssl.create_default_context())
        if renewed is None:
            raise RefusedError(
                f"The certificate of {address} has changed, so someone may be posing as it. "
                f"Its fingerprint is now {seen}. {advice}",
                UNTRUSTED,
            )
        stream, seen = renewed
    try:
        pin(server, seen)
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return stream


async def _handshake(
    address: Address, context: ssl.SSLContext
) -> tuple[trio.abc.Stream, str] | None:
    """The stream and its certificate's fingerprint. None if TLS failed, and not just the link."""
    tcp = await open_tcp(address)
    stream = trio.SSLStream(tcp, context, server_hostname=address.host, https_compatible=True)
    try:
        with trio.fail_after(DIAL_SECONDS):
            await stream.do_handshake()
    except BaseException as error:
        await trio.aclose_forcefully(tcp)
        if not isinstance(error, trio.BrokenResourceError | trio.TooSlowError):
            raise
        if isinstance(error.__cause__, ssl.SSLError) and not isinstance(
            error.__cause__, _CUT_SHORT
        ):
            return None
        raise LinkError(f"{address} did not finish the TLS handshake.") from None
    return stream, fingerprint(stream.getpeercert(binary_form=True) or b"")


def _why_unreachable(address: Address, error: OSError) -> str:
    cause = first_leaf(error.__cause__ or error)
    number = cause.errno if isinstance(cause, OSError) else None
    if number == errno.ECONNREFUSED:
        return f"{address} refused the connection. Is cardd running there, on that port?"
    return f"Cannot reach {address}: {os.strerror(number) if number else error}."


def endpoint(stream: trio.abc.Stream) -> str:
    """The server's end of a connection, as `protocol.recognition` names it. Empty if it is lost."""
    if isinstance(stream, trio.SSLStream):
        return fingerprint(stream.getpeercert(binary_form=True) or b"")
    with suppress(OSError):
        if isinstance(stream, trio.SocketStream):
            return plain_endpoint(*stream.socket.getpeername()[:2])
    return ""


def fingerprint(certificate: bytes) -> str:
    """A DER certificate's SHA-256, as `cardd` and `openssl x509 -fingerprint` print it."""
    return hashlib.sha256(certificate).digest().hex(":").upper()


def pinned(server: str) -> str | None:
    """The fingerprint that the server had when we first met it, from its own small file.

    A damaged pin matches no certificate, so damage never opens a way in.
    """
    try:
        return _pin_path(server).read_text("utf-8-sig", "replace").strip().upper() or "(empty)"
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise _pin_failure("read", server, error) from None


def pin(server: str, seen: str) -> None:
    path = _pin_path(server)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    try:
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        draft.touch(mode=0o600)
        with draft.open("w", encoding="ascii") as file:
            print(seen, file=file, flush=True)
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise _pin_failure("keep", server, error) from None


def forget_pin(server: str) -> None:
    try:
        _pin_path(server).unlink()
    except FileNotFoundError:
        raise ClientError(f"No certificate is pinned for {server}.") from None
    except OSError as error:
        raise _pin_failure("remove", server, error) from None


def _pin_path(server: str) -> Path:
    return data_folder() / "pins" / quote(server, safe="")


def _pin_failure(verb: str, server: str, error: OSError) -> ClientError:
    return ClientError(
        f"Cannot {verb} the pinned certificate {_pin_path(server)}: {error.strerror}."
    )
