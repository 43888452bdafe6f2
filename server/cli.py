"""The `cardd` command line."""

import codecs
import dataclasses
import gc
import importlib
import io
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from cardd.protocol.messages import DEFAULT_PORT
from cardd.server import tools
from cardd.server.files import server_folder
from cardd.server.flags import access_flags, check_db, name_variables, take_access
from cardd.server.settings import Settings

# Each is a module of `tools` with a `command`, imported only when it is wanted.
_TOOLS = {
    tool.name.replace("_", "-"): tool.name
    for tool in pkgutil.iter_modules(tools.__path__)
    if tool.name[0] != "_"
}
_INTERRUPTED = 130
# Imports leave next to no garbage, and looking for it would take a fifth of the start.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _CarddGroup(click.Group):
    """The `cardd` command, which finds its subcommands in `tools`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Adds the games' own flags before parsing. A tool is spared loading the games."""
        if not args or args[0] not in _TOOLS:
            from cardd.server.catalog import Catalog
            from cardd.server.runtime.logs import start_logging

            # The games load before the flags are read, and may already have something to log.
            start_logging(_log_format(args))
            ctx.obj = catalog = Catalog.installed()
            for flag, line in catalog.host_flags().items():
                file = click.Path(dir_okay=False, path_type=Path)
                self.params.append(
                    click.Option([f"--{flag}"], multiple=True, type=file, metavar="FILE", help=line)
                )
        name_variables(self, "CARDD")
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_TOOLS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _TOOLS:
            return None
        module = _TOOLS[cmd_name]
        command: click.Command = importlib.import_module(f"cardd.server.tools.{module}").command
        name_variables(command, f"CARDD_{module}")
        return command


def _log_format(args: list[str]) -> str:
    words = [word for arg in args for word in arg.split("=", 1)]
    given = [form for flag, form in pairwise(words) if flag == "--log"]
    return (given[-1] if given else os.environ.get("CARDD_LOG", "text")).lower()


def _check_url(_: click.Context, flag: click.Parameter, url: str | None) -> str | None:
    if url is not None and not re.fullmatch(r"https?://[\w.:\[\]-]{1,200}/?", url, re.ASCII):
        raise click.BadParameter("give a scheme and a host alone, as in https://games.example.")
    return url and url.rstrip("/")


def _setting_flags(function: Callable[..., None]) -> Callable[..., None]:
    for setting in reversed(dataclasses.fields(Settings)):
        whole, text = setting.type is int, setting.type is str
        number = click.IntRange if whole else click.FloatRange
        function = click.option(
            "--" + setting.name.replace("_", "-"),
            type=str if text else number(min=setting.metadata["least"]),
            default=setting.default,
            metavar="NAME" if text else "N" if whole else "SECONDS",
            help=setting.metadata["help"],
        )(function)
    return function


@click.group(
    cls=_CarddGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND ...]",
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.option("--port", type=click.IntRange(0, 65535), metavar="PORT",
              help=f"The TCP port, if not {DEFAULT_PORT} or the next free. 0 is any.")  # fmt: skip
@click.option("--host", metavar="ADDRESS", help="Listen on this address only, and not on all.")
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), metavar="DIR",
              help="Where players and games are kept, if not in the usual folder.")  # fmt: skip
@click.option("--db", callback=check_db, metavar="URL",
              help="Keep them in PostgreSQL, and act as one with its other servers.")  # fmt: skip
@access_flags
@click.option("--no-web", is_flag=True, help="Serve no page for browsers.")
@click.option("--url", callback=_check_url, metavar="URL",
              help="The address in links and QR codes, if not this computer's.")  # fmt: skip
@click.option("--no-announce", is_flag=True, help="Do not announce the server on the LAN.")
@click.option("--log", type=click.Choice(["text", "json"], case_sensitive=False), default="text",
              expose_value=False, help="The form of the log, on standard error.")  # fmt: skip
@click.option("--private", is_flag=True, hidden=True)
@_setting_flags
@click.version_option(package_name="cardd", message="cardd %(version)s")
@click.pass_context
def cardd(
    ctx: click.Context,
    /,
    port: int | None,
    host: str | None,
    data: Path | None,
    db: str | None,
    no_web: bool,
    url: str | None,
    no_announce: bool,
    private: bool,
    **settings: Any,
) -> None:
    """Hosts a game night. Friends join with `cardc connect HOST`.

    Each flag can also be given as a variable: CARDD_PORT, CARDD_DATA and so on.
    """
    if ctx.invoked_subcommand is None:
        from cardd.server.serve import NetworkOptions, serve

        access, tls = take_access(settings)
        catalog = ctx.obj
        for flag in catalog.host_flags():
            catalog.add_host_files(flag, settings.pop(flag.replace("-", "_")))
        network = NetworkOptions(
            host, port, access, tls, not (no_web or private), url, not no_announce
        )
        serve(network, data or server_folder(), db, private, catalog, Settings(**settings))


def _spell_in_ascii(error: UnicodeError) -> tuple[str, int]:
    """A codec's error handler, which gives "Ah" for "A♥" and so keeps columns in line."""
    from cardd.protocol.cells.glyphs import to_ascii

    assert isinstance(error, UnicodeEncodeError)
    return to_ascii(error.object[error.start : error.end]), error.end


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # For text that people read. Exports are written as UTF-8 bytes, and JSON is ASCII.
    codecs.register_error("spell_in_ascii", _spell_in_ascii)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="spell_in_ascii")
    try:
        status = cardd.main(prog_name="cardd", standalone_mode=False)
    except click.ClickException as error:
        advice = ""
        if isinstance(error, click.UsageError):
            advice = f" See `{error.ctx.command_path if error.ctx else 'cardd'} --help`."
        click.echo(f"cardd: {error.format_message()}{advice}", err=True)
        status = error.exit_code
    except click.Abort as abort:
        click.echo(f"cardd: Interrupted. {abort}".strip(), err=True)
        status = _INTERRUPTED
    # Or Python would walk every module once more on its way out.
    gc.freeze()
    sys.exit(status)
