"""`python -m cardd.client.viewer CODE`: the replay of a game that the private server holds."""

import click

from cardd.client.cli import run, screen_options
from cardd.client.connect_and_play import Display, play_locally
from cardd.client.session.player_files import PlayerFiles
from cardd.protocol.messages import Open


@click.command()
@click.argument("code")
@screen_options
def main(code: str, name: str | None, **display: bool) -> None:
    run(play_locally, Open(page=f"replay/{code}"), name, [], PlayerFiles(()), Display(**display))


if __name__ == "__main__":
    main()
