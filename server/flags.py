"""The flags that commands share: the store, who may come in, and the variable for each flag."""

import ipaddress
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from cardd.protocol.messages import MAX_PASSWORD
from cardd.server.files import read_text, server_folder

if TYPE_CHECKING:
    from cardd.server.net.access import Access

_MAX_PASSWORD_FILE = 64 * 1024
_FILE = click.Path(dir_okay=False, path_type=Path)


def name_variables(command: click.Command, prefix: str) -> None:
    """Gives each flag an environment variable. click's own would go by the Python names."""
    for flag in command.params:
        if isinstance(flag, click.Option) and not (flag.envvar or flag.hidden or flag.is_eager):
            name = max(flag.opts, key=len).removeprefix("--")
            flag.envvar = f"{prefix}_{name}".replace("-", "_").upper()


def check_db(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    """Checks a database's URL, and never quotes it, since it may hold a password."""
    if url and not url.strip().startswith(("postgresql://", "postgres://")):
        raise click.BadParameter("give a URL like postgresql://USER@HOST/NAME.")
    return url.strip() if url else None


def _data_or_default(ctx: click.Context, _: click.Parameter, given: Path | None) -> Path:
    return given or ctx.find_root().params.get("data") or server_folder()


def _db_or_default(ctx: click.Context, flag: click.Parameter, given: str | None) -> str | None:
    return check_db(ctx, flag, given) or ctx.find_root().params.get("db")


def chosen_db(db: str | None) -> str | None:
    """The database to use in place of a folder, if any. CARDD_DB yields to a typed --data."""
    ctx = click.get_current_context()
    typed = {
        name
        for name in ("data", "db")
        for level in (ctx, ctx.find_root())
        if level.get_parameter_source(name) is ParameterSource.COMMANDLINE
    }
    return None if typed == {"data"} else db


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_data_or_default,
    metavar="DIR",
    help="The server's folder, if not the usual one.",
)
db_option = click.option(
    "--db", callback=_db_or_default, metavar="URL", help="The servers' PostgreSQL database."
)


def _hashed(_: click.Context, flag: click.Parameter, password: str | None) -> object:
    if password is None:
        return None
    from cardd.server.net.access import ServerPassword

    if not 0 < len(password) <= MAX_PASSWORD or not password.isprintable():
        raise click.BadParameter(f"a password is 1 to {MAX_PASSWORD} printable characters.")
    return ServerPassword(password)


def _hashed_from_file(ctx: click.Context, flag: click.Parameter, path: Path | None) -> object:
    if path is None:
        return None
    return _hashed(ctx, flag, read_text(path, _MAX_PASSWORD_FILE).strip())


def _networks(_: click.Context, flag: click.Parameter, given: tuple[str, ...]) -> tuple[Any, ...]:
    try:
        return tuple(ipaddress.ip_network(address, strict=False) for address in given)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


def access_flags(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags for passwords, TLS and proxies. A password arrives already hashed."""
    flags = [
        click.option("--password", callback=_hashed, metavar="TEXT",
                     help="Admit only those who know it. `ps` shows it; a file is safer."),
        click.option("--password-file", type=_FILE, callback=_hashed_from_file, metavar="FILE",
                     help="Take the password from this file."),
        click.option("--tls", is_flag=True, help="Encrypt, with a self-made certificate."),
        click.option("--tls-cert", type=_FILE, metavar="FILE",
                     help="Encrypt, with this PEM certificate chain."),
        click.option("--tls-key", type=_FILE, metavar="FILE",
                     help="Its PEM key, if that is not in the same file."),
        click.option("--proxy", multiple=True, callback=_networks, metavar="ADDRESS",
                     help="An IP address or network that --max-per-address spares. Repeatable."),
    ]  # fmt: skip
    for flag in reversed(flags):
        function = flag(function)
    return function


def take_access(flags: dict[str, Any]) -> tuple["Access", bool]:
    """Takes the access flags out of `flags`. Gives their `Access`, and whether --tls is set."""
    from cardd.server.net.access import Access
    from cardd.server.net.tls import CertificateError, load_certificate

    typed, filed = flags.pop("password"), flags.pop("password_file")
    chain, key = flags.pop("tls_cert"), flags.pop("tls_key")
    if typed and filed:
        raise click.UsageError("Give --password (or CARDD_PASSWORD) or --password-file, not both.")
    if key and not chain:
        raise click.UsageError("--tls-key needs --tls-cert.")
    try:
        certificate = load_certificate(chain, key) if chain else None
    except CertificateError as error:
        raise click.ClickException(str(error)) from None
    return Access(typed or filed, certificate, flags.pop("proxy")), flags.pop("tls")
