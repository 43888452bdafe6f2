"""What `cardc connect` and `cardc play` do: log in, start a session, and run a screen on it."""

import getpass
from collections.abc import Sequence
from contextlib import aclosing
from typing import NamedTuple

from cardd.client.console import Console
from cardd.client.errors import ClientError, LinkError, RefusedError, UsageError
from cardd.client.net import transport
from cardd.client.net.address import Address
from cardd.client.net.identities import (
    claimant,
    identity_for,
    keep_claimed,
    last_name,
    remember_name,
)
from cardd.client.net.link import connect, dial
from cardd.client.plain.screen import run_plain
from cardd.client.private_server import SOLO, private_server
from cardd.client.session.hot_seat import HotSeat
from cardd.client.session.player_files import PlayerFiles
from cardd.client.session.session import SceneSource, Session
from cardd.protocol.errors import Code
from cardd.protocol.messages import Open
from cardd.protocol.text import name_key

_SPARE_NAMES = [f"Player {number}" for number in range(2, 100)]


class Display(NamedTuple):
    """The flags that choose a screen and its look."""

    plain: bool
    ascii_only: bool
    four_colours: bool
    no_motion: bool


async def connect_to_server(
    address: Address | None,
    name: str | None,
    password: str | None,
    claim: str | None,
    files: PlayerFiles,
    display: Display,
) -> None:
    """`cardc connect`: logs in at the address, or at a server found nearby."""
    console = Console(ascii_only=display.ascii_only)
    if address is None:
        # Slow to import, and of no use to someone who gave an address.
        from cardd.client.net.discovery import find_server

        address = await find_server(
            console, "claim code" if claim else "password" if password else ""
        )
    login = Login(address, console, password)
    try:
        session = await login.log_in(await login.claim(claim) if claim else name, files)
    except LinkError as error:
        if not files.flags:
            raise
        raise UsageError(
            f"--{next(iter(files.flags))} is no option of cardc's own. {error}"
        ) from None
    await _run_screen(session, console, display)


async def play_locally(
    page: Open | None,
    name: str | None,
    guests: Sequence[str | None],
    files: PlayerFiles,
    display: Display,
) -> None:
    """`cardc play`: plays on a private server.

    Each of `guests` shares the keyboard, and gets a spare name if they have none.
    """
    console = Console(ascii_only=display.ascii_only)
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
        sessions = [await _start_as(wanted, address, page, files)]
        if name and not files.name_is_a_flag:
            remember_name(sessions[0][0])
        for guest in guests:
            taken = {name_key(other) for other, _ in sessions}
            wanted = [
                one for one in ([guest] if guest else _SPARE_NAMES) if name_key(one) not in taken
            ]
            if not wanted:
                raise RefusedError(f"Two people cannot both be {guest}.", Code.BAD_NAME)
            sessions.append(await _start_as(wanted, address, None, files))
        source = HotSeat(sessions) if guests else sessions[0][1]
        await _run_screen(source, console, display)


async def _asks_questions(address: Address, page: Open) -> bool:
    """Whether the game asks a person anything before they sit down."""
    async with aclosing(await connect(address, identity_for(SOLO, "Player"), scenes=False)) as link:
        asking = [game.name for game in link.games if game.setup.get("properties")]
    return page.page.removeprefix("play/").lower() in asking


async def _start_as(
    names: Sequence[str], address: Address, page: Open | None, files: PlayerFiles
) -> tuple[str, Session]:
    """Starts a session under the first of these names that the server takes."""
    identity = identity_for(SOLO, names[0])
    session = Session(address, identity, files)
    try:
        await session.start(page)
    except RefusedError as error:
        if error.code not in NAME_REFUSALS or len(names) == 1:
            raise
        return await _start_as(names[1:], address, page, files)
    return identity.name, session


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "Player"


async def _run_screen(session: SceneSource, console: Console, display: Display) -> None:
    async with session.running():
        if console.interactive and not display.plain:
            from cardd.client.terminal import run_terminal, terminal_works

            if terminal_works():
                await run_terminal(
                    session,
                    ascii_only=display.ascii_only,
                    four_colours=display.four_colours,
                    motion=not display.no_motion,
                )
                return
            console.say("The full screen does not work in this terminal, so this is plain mode.")
        await run_plain(session, console)


NAME_REFUSALS = (Code.NAME_TAKEN, Code.BAD_NAME)


class Login:
    """Gets a person into a server, asking for a name or a password as needed."""

    def __init__(self, address: Address, console: Console, password: str | None) -> None:
        self._address, self._console, self._password = address, console, password
        self._pin = transport.pinned(address.key)

    async def claim(self, code: str) -> str:
        """Spends the code, saves the token that it makes good, and gives its player's name."""
        while True:
            identity = claimant(self._address.key, code, self._password)
            try:
                async with aclosing(await connect(self._address, identity, scenes=False)) as link:
                    keep_claimed(identity, link.player)
            except RefusedError as error:
                self._ask_password(error)
            else:
                remember_name(link.player)
                self._console.say(f"You are {link.player} on this device too.")
                return link.player

    async def log_in(self, name: str | None, files: PlayerFiles) -> Session:
        address, console = self._address, self._console
        name = name or last_name()
        # A script that did not expect the question has moves on its lines, not names.
        may_ask = console.interactive or not name
        if not name:
            # Nobody should think of a name only to hear that there is no server.
            await (await dial(address, address.key)).aclose()
        while True:
            name = name or await self._ask_name()
            identity = identity_for(address.key, name, self._password)
            session = Session(address, identity, files)
            try:
                await session.start()
                break
            except RefusedError as error:
                if error.code in NAME_REFUSALS and may_ask:
                    console.say(str(error))
                    name = None
                else:
                    self._ask_password(error)
        self._show_new_pin()
        remember_name(identity.name)
        return session

    async def _ask_name(self) -> str:
        while (name := await self._console.ask("Your name:")) == "":
            pass
        if name is None:
            raise ClientError("No name was given. Type one, or pass --name.")
        return name

    def _ask_password(self, refusal: RefusedError) -> None:
        """Asks for the server's password after a refusal.

        Raises the refusal if it is about something else, or there is nobody to ask.
        """
        if refusal.code != Code.PASSWORD:
            raise refusal
        if not self._console.interactive:
            raise RefusedError(
                f"{refusal} Give it with CARDC_PASSWORD or --password.", refusal.code
            )
        self._show_new_pin()
        self._console.say(str(refusal))
        try:
            self._password = getpass.getpass("Password: ")
        except (EOFError, UnicodeError):
            raise ClientError("No password was given.") from None

    def _show_new_pin(self) -> None:
        if (now := transport.pinned(self._address.key)) != self._pin:
            self._pin = now
            self._console.say(f"{self._address} uses TLS. Its certificate is now pinned: {now}")
