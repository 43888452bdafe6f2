"""What `cardc connect` and `cardc play` do: settle on a name, arrive, and hand over to a screen."""

import getpass
from collections.abc import Sequence
from contextlib import aclosing
from typing import NamedTuple

from cardd.client.console import Console
from cardd.client.errors import LinkError, RefusedError, UsageError
from cardd.client.net.address import Address
from cardd.client.net.identities import identity_for, last_name, remember_name
from cardd.client.net.link import connect
from cardd.client.plain.screen import run_plain
from cardd.client.private_server import SOLO, private_server
from cardd.client.session.entrance import NAME_REFUSALS, Entrance
from cardd.client.session.hot_seat import HotSeat
from cardd.client.session.player_files import PlayerFiles
from cardd.client.session.session import Source, Visit
from cardd.protocol.errors import Code
from cardd.protocol.messages import Open
from cardd.protocol.text import name_key

_SPARE_NAMES = [f"Player {number}" for number in range(2, 100)]


class Looks(NamedTuple):
    plain: bool
    ascii_only: bool
    four_colours: bool
    no_motion: bool


async def visit_server(
    address: Address | None,
    name: str | None,
    password: str | None,
    claim: str | None,
    files: PlayerFiles,
    looks: Looks,
) -> None:
    console = Console(ascii_only=looks.ascii_only)
    if address is None:
        # Slow to import, and of no use to someone who gave an address.
        from cardd.client.net.discover import find_server

        address = await find_server(console)
    entrance = Entrance(address, console, password)
    try:
        visit = await entrance.enter(await entrance.claim(claim) if claim else name, files)
    except LinkError as error:
        if not files.flags:
            raise
        raise UsageError(
            f"--{next(iter(files.flags))} is no option of cardc's own. {error}"
        ) from None
    await _run_screen(visit, console, looks)


async def play_here(
    page: Open | None,
    name: str | None,
    guests: Sequence[str | None],
    files: PlayerFiles,
    looks: Looks,
) -> None:
    """On a private server. A guest shares the keyboard, and gets a spare name if they have none."""
    console = Console(ascii_only=looks.ascii_only)
    async with private_server() as address:
        if (
            page
            and console.interactive
            and not (name or last_name())
            and await _asks_questions(address, page)
        ):
            name = await console.ask(f"Your name (Enter for {_login_name()}):") or _login_name()
        # A default name that the server refuses is no reason to stop or to ask.
        wanted = [name] if name else [last_name() or _login_name(), "Player", *_SPARE_NAMES]
        files.player = name or ""
        visits = [await _arrive_as(wanted, address, page, files)]
        if name and not files.name_is_a_flag:
            remember_name(visits[0][0])
        for guest in guests:
            taken = {name_key(other) for other, _ in visits}
            wanted = [
                one for one in ([guest] if guest else _SPARE_NAMES) if name_key(one) not in taken
            ]
            if not wanted:
                raise RefusedError(f"Two people cannot both be {guest}.", Code.BAD_NAME)
            visits.append(await _arrive_as(wanted, address, None, files))
        source = HotSeat(visits) if guests else visits[0][1]
        await _run_screen(source, console, looks)


async def _asks_questions(address: Address, page: Open) -> bool:
    """Whether the game has some before a person sits down. Their name is then the first."""
    async with aclosing(await connect(address, identity_for(SOLO, "Player"), scenes=False)) as link:
        asking = [game.name for game in link.games if game.setup.get("properties")]
    return page.page.removeprefix("play/").lower() in asking


async def _arrive_as(
    names: Sequence[str], address: Address, page: Open | None, files: PlayerFiles
) -> tuple[str, Visit]:
    """Under the first of these names that the server takes."""
    identity = identity_for(SOLO, names[0])
    visit = Visit(address, identity, files)
    try:
        await visit.arrive(page)
    except RefusedError as error:
        if error.code not in NAME_REFUSALS or len(names) == 1:
            raise
        return await _arrive_as(names[1:], address, page, files)
    return identity.name, visit


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "Player"


async def _run_screen(visit: Source, console: Console, looks: Looks) -> None:
    async with visit.kept_up():
        if console.interactive and not looks.plain:
            from cardd.client.terminal import run_terminal, terminal_works

            if terminal_works():
                await run_terminal(
                    visit,
                    ascii_only=looks.ascii_only,
                    four_colours=looks.four_colours,
                    motion=not looks.no_motion,
                )
                return
        await run_plain(visit, console)
