"""A player's preferences in one game: kept in the store, and changed through a form."""

from contextlib import suppress

import msgspec

from cardd.core.game import Picked, Record
from cardd.core.match import AnyGame
from cardd.core.options import form_options
from cardd.protocol.scene import Field
from cardd.server.pages.forms import Form
from cardd.server.rooms.client import RoomClient


class Preferences:
    """One player's preferences. `game` is the game with them, once they are loaded."""

    def __init__(self, client: RoomClient, game: AnyGame) -> None:
        self.game = game
        self._players, self._player = client.lobby.store.players, client.player
        self._subject = f"preferences/{game.name}"
        self._form = Form("prefer", form_options(game.preferences_type), {})

    async def load(self) -> None:
        kind = self.game.preferences_type
        if kind is Record:
            return
        chosen = kind()
        # Those that a later version of the game no longer takes give way to the defaults.
        with suppress(msgspec.DecodeError):
            stored = await self._players.data(self._player, self._subject)
            chosen = msgspec.json.decode(stored or b"{}", type=kind)
        self._form.values = msgspec.to_builtins(chosen)
        self.game = self.game.with_preferences(chosen)

    def fields(self) -> list[Field]:
        return self._form.fields()

    async def enter(self, picked: Picked) -> bool:
        """Keeps a field's new value. False if the pick was of none of the fields."""
        if all(field.id != picked.widget for field in self.fields()):
            return False
        self._form.enter(picked)
        chosen = msgspec.convert(self._form.values, self.game.preferences_type)
        await self._players.set_data(self._player, self._subject, msgspec.json.encode(chosen))
        self.game = self.game.with_preferences(chosen)
        return True
