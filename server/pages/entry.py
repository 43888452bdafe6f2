"""Two small pages about getting in: a table's password, and a code for another device."""

from collections.abc import Awaitable, Callable

from cardd.core.game import Picked
from cardd.protocol.scene import Column, Field, Pickable, Scene, Text
from cardd.server.pages.page import BACK, Navigator, Page, find_widget
from cardd.server.store.players import CLAIM_MINUTES

_PASSWORD = Field("Password", secret=True, id="password", pick=Pickable("enter"))


class PasswordPage(Page):
    """Asks for a table's password, and passes it to `give`."""

    def __init__(
        self, screen: Navigator, address: str, give: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__(screen)
        self._address, self._give = address, give

    def draw(self) -> Scene:
        return Scene(
            page=f"{self._address}/password",
            stamp=0,
            title="A table with a password",
            body=Column([Text("Ask the table's host for it."), Text(""), _PASSWORD]),
            prompt="Give the password.",
            menu=[BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        await (self.screen.open("lobby") if picked.widget == BACK.id else self._give(picked.text))
        return False

    async def typed(self, text: str) -> bool:
        """Anything else is a try at the password, and is never quoted back."""
        return await self.pick(find_widget(text, [BACK]) or Picked("password", text), 0)


class DevicePage(Page):
    """Shows the code that carries a player's name to another device."""

    def __init__(self, screen: Navigator, code: str) -> None:
        super().__init__(screen)
        self._code = code

    def draw(self) -> Scene:
        lines = [
            Text(f"To be {self.player} on another device, give it this code:"),
            Text(""),
            Text(self._code, "strong"),
            Text(""),
            Text("In a browser, choose I have a code. In a terminal:", "quiet"),
            Text(f"cardc connect HOST --claim {self._code}", "quiet"),
            Text(""),
            Text(f"It works once, within {CLAIM_MINUTES} minutes. This device keeps the name too."),
        ]
        return Scene(
            page="lobby/device",
            stamp=0,
            title="Another device",
            body=Column(lines),
            prompt="Enter the code there, and then go back.",
            menu=[BACK],
            scrolls=True,
        )

    async def pick(self, picked: Picked, stamp: int) -> bool:
        await self.screen.open("lobby")
        return False
