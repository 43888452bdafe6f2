"""The rooms that are in this server's memory, each found by its code."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import trio

from cardd.protocol.text import room_code
from cardd.server.rooms import mail
from cardd.server.rooms.audience import Watcher
from cardd.server.rooms.keeper import Keeper
from cardd.server.rooms.lobby import Lobby
from cardd.server.rooms.mail import Ask, Departed, Follow, NotMine, RoomMail
from cardd.server.rooms.room import Work
from cardd.server.rooms.thinkers import Thinkers
from cardd.server.runtime import metrics


class Registry:
    def __init__(self, nursery: trio.Nursery, lobby: Lobby, thinkers: Thinkers) -> None:
        self.keepers: dict[str, Keeper] = {}
        self._nursery, self._lobby, self._thinkers = nursery, lobby, thinkers
        self._closed = False
        metrics.ROOMS.labels("owner").set_function(self._count_owned)
        metrics.ROOMS.labels("follower").set_function(
            lambda: len(self.keepers) - self._count_owned()
        )

    async def open(self) -> None:
        """Takes up the rooms that never began, so that they close if nobody comes back."""
        for code in await self._lobby.store.waiting_codes():
            self._keeper(code)

    def close(self) -> None:
        """From here on, other servers can make it take up no room."""
        self._closed = True

    async def ask(self, code: str, work: Work) -> None:
        """Runs `work` in the task of that room, which is loaded if need be.

        If the room changes hands meanwhile, `work` is run again from its start.
        """
        await self._keeper(room_code(code)).ask(work)

    def express(
        self,
        code: str,
        player: str,
        turn: int,
        action: Mapping[str, Any],
        done: Callable[[bool], None],
    ) -> bool:
        """See `Shortcut.take`."""
        keeper = self.keepers.get(code)
        if keeper is None or keeper.owner is None:
            return False
        return keeper.owner.shortcut.take(player, turn, action, done)

    def unwatch(self, code: str, watcher: Watcher) -> None:
        if keeper := self.keepers.get(code):
            keeper.unwatch(watcher)

    def deliver(self, sender: str, letter: RoomMail) -> None:
        if letter.code in self.keepers or (isinstance(letter, Follow) and not self._closed):
            self._keeper(letter.code).jobs.post(sender, letter)
        elif isinstance(letter, Ask):
            self._lobby.store.peers.send(sender, mail.encode(NotMine(letter.code, letter.ticket)))

    def note_departure(self, server: str, codes: Sequence[str] = ()) -> None:
        """Every server tries for the rooms that it left, and the store gives each to one."""
        # Its last word on the lobby may be lost.
        self._lobby.note_change_for(set())
        for code, keeper in self.keepers.items():
            keeper.jobs.post(server, Departed(code, 0))
        if not self._closed:
            for code in codes:
                self._keeper(code)

    def _count_owned(self) -> int:
        return sum(keeper.owner is not None for keeper in self.keepers.values())

    def _keeper(self, code: str) -> Keeper:
        keeper = self.keepers.get(code)
        if keeper is None:
            keeper = self.keepers[code] = Keeper(code, self._lobby, self._thinkers)
            self._nursery.start_soon(
                keeper.run, partial(self.keepers.pop, code), name=f"room {code}"
            )
        return keeper
