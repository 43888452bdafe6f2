"""The `--data` of a tool that works on the server's folder."""

from pathlib import Path

import click

from cardd.server.folders import server_folder


def _chosen(ctx: click.Context, _: click.Parameter, given: Path | None) -> Path:
    return given or ctx.find_root().params.get("data") or server_folder()


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_chosen,
    metavar="DIR",
    help="The server's folder, if not the usual one.",
)
