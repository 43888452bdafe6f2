"""A person's way into a server: its certificate, its password, and a name or a claim code."""

import getpass
from contextlib import aclosing

from cardd.client.console import Console
from cardd.client.errors import ClientError, RefusedError
from cardd.client.net import pins
from cardd.client.net.address import Address
from cardd.client.net.identities import (
    claimant,
    identity_for,
    keep_claimed,
    last_name,
    remember_name,
)
from cardd.client.net.link import connect, dial
from cardd.client.session.player_files import PlayerFiles
from cardd.client.session.session import Visit
from cardd.protocol.errors import Code

NAME_REFUSALS = (Code.NAME_TAKEN, Code.BAD_NAME)


class Entrance:
    def __init__(self, address: Address, console: Console, password: str | None) -> None:
        self._address, self._console, self._password = address, console, password
        self._pin = pins.pinned(address.key)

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

    async def enter(self, name: str | None, files: PlayerFiles) -> Visit:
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
            visit = Visit(address, identity, files)
            try:
                await visit.arrive()
                break
            except RefusedError as error:
                if error.code in NAME_REFUSALS and may_ask:
                    console.say(str(error))
                    name = None
                else:
                    self._ask_password(error)
        self._show_new_pin()
        remember_name(identity.name)
        return visit

    async def _ask_name(self) -> str:
        while (name := await self._console.ask("Your name:")) == "":
            pass
        if name is None:
            raise ClientError("No name was given. Type one, or pass --name.")
        return name

    def _ask_password(self, refusal: RefusedError) -> None:
        """Raises the refusal if it is about something else, or there is nobody to ask."""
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
        if (now := pins.pinned(self._address.key)) != self._pin:
            self._pin = now
            self._console.say(f"{self._address} uses TLS. Its certificate is now pinned: {now}")
