"""`python -m cardd.client.viewer CODE`: the replay of a game that the private server holds."""

import click

from cardd.client.commands import Looks, play_here
from cardd.client.launch import run, screen_options
from cardd.client.session.player_files import PlayerFiles
from cardd.protocol.messages import Open


@click.command()
@click.argument("code")
@screen_options
def main(code: str, name: str | None, **looks: bool) -> None:
    run(play_here, Open(page=f"replay/{code}"), name, [], PlayerFiles(()), Looks(**looks))


if __name__ == "__main__":
    main()
