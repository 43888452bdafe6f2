"""Several people at one keyboard: a session for each, shown to whoever must act."""

import math
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

import trio
from msgspec.structs import replace

from cardd.client.errors import RefusedError
from cardd.client.session.session import Notice, Reply, SceneSource, Session, at_table
from cardd.protocol.errors import Code
from cardd.protocol.messages import Open
from cardd.protocol.scene import Button, Column, Motion, Pickable, Scene, Text

# One move gives each person a scene. They are all awaited before the keyboard is handed on.
_SETTLE_SECONDS = 0.04
_LAST_LOOK = Motion("hold", seconds=1.0)
_READY = Button("Ready", "good", id="ready", pick=Pickable("enter"))
_QUIT = Button("Quit", id="quit", pick=Pickable("q"))


@dataclass(eq=False)
class _Person:
    """One of the people at the keyboard, with the latest scene of their session."""

    name: str
    session: Session
    scene: Scene | None = None
    unseen_lines: int = 0

    @property
    def is_needed(self) -> bool:
        scene = self.scene
        return scene is not None and (scene.your_turn or scene.page.startswith("join/"))


class HotSeat(SceneSource):
    """Shows several started sessions on one screen.

    Wherever one person goes to a table, the others sit down too.
    """

    def __init__(self, sessions: Sequence[tuple[str, Session]]) -> None:
        super().__init__()
        self._people = [_Person(name, session) for name, session in sessions]
        self._holder = self._people[0]
        self._passing = False
        self._table = ""
        self._add_event, self._pending = trio.open_memory_channel[
            tuple[_Person, Scene | Notice | Reply]
        ](math.inf)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for person in self._people:
                await stack.enter_async_context(person.session.running())
            async with trio.open_nursery() as nursery:
                for person in self._people:
                    nursery.start_soon(self._listen, person)
                nursery.start_soon(self._route_events)
                yield
                nursery.cancel_scope.cancel()

    def pick(self, widget_id: str, stamp: int, text: str | None = None) -> None:
        if not self._passing:
            self._holder.session.pick(widget_id, stamp, text)
        elif widget_id == _READY.id:
            self._reveal()

    def type_line(self, text: str) -> None:
        if not self._passing:
            self._holder.session.type_line(text)
        elif text.strip().casefold() == "ready":
            self._reveal()
            self._emit.send_nowait(Reply(None))
        else:
            advice = f'Pass the keyboard to {self._holder.name}, who types "ready".'
            self._emit.send_nowait(Reply(RefusedError(advice, Code.UNREADABLE)))

    async def _listen(self, person: _Person) -> None:
        while True:
            self._add_event.send_nowait((person, await person.session.next_event()))

    async def _route_events(self) -> None:
        async for first in self._pending:
            await trio.sleep(_SETTLE_SECONDS)
            batch = [first]
            with suppress(trio.WouldBlock):
                while True:
                    batch.append(self._pending.receive_nowait())
            for person, event in batch:
                if isinstance(event, Scene):
                    self._take(person, event)
                elif isinstance(event, Notice) and person is self._holder:
                    self._emit.send_nowait(event)
            self._pass_keyboard()
            # Replies come last, so that a script's next line goes to the next person.
            for _, event in batch:
                if isinstance(event, Reply):
                    self._emit.send_nowait(event)

    def _take(self, person: _Person, scene: Scene) -> None:
        person.scene = scene
        if person is self._holder and not self._passing:
            self._emit.send_nowait(scene)
        elif scene.log:
            person.unseen_lines += scene.log.fresh
        if at_table(scene) and scene.page != self._table and person is self._holder:
            self._table = scene.page
            for other in self._people:
                if other is not person:
                    other.session.open(Open(page=scene.page.replace("table/", "join/")))

    def _pass_keyboard(self) -> None:
        leaving, scene = self._holder, self._holder.scene
        if scene is None or not at_table(scene) or leaving.is_needed or self._passing:
            return
        place = self._people.index(leaving)
        waiting = [p for p in self._people[place:] + self._people[:place] if p.is_needed]
        if not waiting:
            return
        self._holder = person = waiting[0]
        assert person.scene
        if not person.scene.private:
            # Everyone has just watched it all on this screen.
            person.scene, person.unseen_lines = replace(person.scene, motions=()), 0
            self._reveal()
            return
        self._passing = True
        log = scene.log and replace(scene.log, fresh=0)
        self._emit.send_nowait(replace(scene, log=log, motions=[_LAST_LOOK]))
        self._emit.send_nowait(_handover_scene(person.name))

    def _reveal(self) -> None:
        person, self._passing = self._holder, False
        assert person.scene
        log = person.scene.log
        log = log and replace(log, fresh=min(person.unseen_lines, len(log.lines)))
        person.unseen_lines = 0
        self._emit.send_nowait(replace(person.scene, log=log))


def _handover_scene(name: str) -> Scene:
    lines = [Text(f"Pass the keyboard to {name}.", "strong"), Text("Everyone else, look away.")]
    return Scene(
        page=f"pass/{name}",
        stamp=0,
        title="Hot seat",
        body=Column([*lines, Text(""), _READY]),
        prompt=f"{name}, choose Ready when only you can see the screen.",
        menu=[_QUIT],
    )
