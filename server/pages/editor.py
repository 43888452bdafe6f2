"""The page of a game's `Editor`. Each change is stored under the player's name at once."""

from collections.abc import Mapping

from cardd.core.editor import PageState
from cardd.core.game import Picked
from cardd.core.match import AnyGame
from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.scene import Button, Scene
from cardd.server.pages.page import BACK, Navigator, Page, address_of, button
from cardd.server.rooms.client import RoomClient

_ORIGIN = "from"


def editor_buttons(game: AnyGame, origin: str = "") -> list[Button]:
    """The way to the game's editor, if it has one. Its Back leads to the address `origin`."""
    address = address_of(f"edit/{game.name}", state={_ORIGIN: origin} if origin else None)
    return [button(address, game.editor.title)] if game.editor else []


async def load_kept(client: RoomClient, game: AnyGame) -> bytes:
    """What the player has made in the game's editor."""
    return await client.lobby.store.players.data(client.player, _subject(game)) or b""


def _subject(game: AnyGame) -> str:
    return f"editor/{game.name}"


class EditorPage(Page):
    """Shows an editor, and keeps its state in the address."""

    def __init__(self, screen: Navigator, game: AnyGame) -> None:
        super().__init__(screen)
        if game.editor is None:
            raise RefusalError(f"{game.title} has nothing to edit.", Code.BAD_REQUEST)
        self._game, self._editor = game, game.editor
        self._kept, self._origin = b"", ""
        self._state: PageState = {}

    async def restore(self, overlay: str, state: Mapping[str, str]) -> None:
        self._origin = state.get(_ORIGIN, "")
        self._state = {key: value for key, value in state.items() if key != _ORIGIN}
        self._kept = await load_kept(self.screen.client, self._game)

    def draw(self) -> Scene:
        body, prompt = self._editor.draw(self._kept, self._state)
        state = {**self._state, _ORIGIN: self._origin} if self._origin else self._state
        return Scene(
            page=address_of(f"edit/{self._game.name}", state=state),
            stamp=0,
            title=f"{self._editor.title} · {self._game.title} · {self.player}",
            body=body,
            prompt=prompt,
            menu=[BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        if picked.widget == BACK.id and not self._state:
            await self.screen.open(self._origin or "lobby")
            return False
        # Another device of theirs may have changed it.
        self._kept = await load_kept(self.screen.client, self._game)
        kept, state = self._editor.pick(self._kept, self._state, picked)
        if kept != self._kept:
            await self.lobby.store.players.set_data(self.player, _subject(self._game), kept)
        self._kept, self._state = kept, state
        return False
