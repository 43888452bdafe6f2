"""Plain mode: lines in and lines out, for screen readers and pipes."""

from collections.abc import Callable

import trio

from cardd.client.console import Console
from cardd.client.errors import RefusedError
from cardd.client.plain.narrator import Narrator
from cardd.client.session.countdown import Countdown
from cardd.client.session.session import UNANSWERED, Notice, Reply, Saved, Source, is_still_due
from cardd.protocol.errors import Code
from cardd.protocol.scene import Field, Scene, pickables

_RATE_LIMIT_PAUSE = 0.5


async def run_plain(visit: Source, console: Console) -> None:
    """Returns on `quit`, or when the input has ended and all of it has been answered."""
    first = await visit.receive()
    assert isinstance(first, Scene)
    console.say(
        "Type a choice or its key, and after a field's name its value.",
        '"help" explains, "look" repeats the screen, and "quit" leaves.',
    )
    try:
        dialogue = _Dialogue(visit, console, first)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(dialogue.listen)
            nursery.start_soon(dialogue.watch_the_clock)
            await dialogue.obey()
            nursery.cancel_scope.cancel()
    finally:
        console.hide_typing(False)


class _Dialogue:
    def __init__(self, visit: Source, console: Console, first: Scene) -> None:
        self._visit = visit
        self._console = console
        self._countdown = Countdown()
        self._countdown.follow(first)
        self._narrator = Narrator(self._countdown.read)
        self._connected = True
        self._awaiting_reply = False
        self._refusal: RefusedError | None = None
        self._heard = trio.Event()
        self._scene = first
        self._asking_a_secret = False
        self._guard_secrets(first)
        console.say(*self._narrator.tell(first), *filter(None, [first.alert]))

    async def listen(self) -> None:
        while True:
            match await self._visit.next_event():
                case Saved(text):
                    self._console.say(text)
                case Notice(text):
                    self._connected = False
                    self._narrator.interrupt()
                    self._console.say(text)
                case Reply(refusal):
                    self._awaiting_reply, self._refusal = False, refusal
                case Scene() as scene:
                    self._show(scene)
            self._heard.set()
            self._heard = trio.Event()

    async def watch_the_clock(self) -> None:
        while True:
            if self._countdown.warning_is_due():
                self._console.say("Your time is nearly up.")
            with trio.move_on_after(self._countdown.until_next_tick()):
                await self._heard.wait()

    def _show(self, scene: Scene) -> None:
        self._countdown.follow(scene)
        self._guard_secrets(scene)
        if not self._connected:
            self._console.say("Connected again.")
        self._console.say(*self._narrator.tell(scene))
        # The reply to a line repeats its alert, with the code that decides whether to print it.
        if scene.alert and scene.alert != self._scene.alert and not self._awaiting_reply:
            self._console.say(scene.alert)
        self._scene, self._connected = scene, True

    def _guard_secrets(self, scene: Scene) -> None:
        """On a page that only asks for a password, any line may be that."""
        at_a_door = any(field.pick and field.pick.key == "enter" for field in _secrets(scene))
        self._console.hide_typing(at_a_door or self._asking_a_secret)

    async def _ask_secret(self, field: Field) -> None:
        self._asking_a_secret = True
        self._guard_secrets(self._scene)
        self._console.say(f"{field.label} (it is not shown, and an empty line takes it off):")
        secret = await self._console.read_line()
        self._asking_a_secret = False
        self._guard_secrets(self._scene)
        if secret is not None:
            self._visit.pick(field.id, self._scene.stamp, secret)

    def _secret_named(self, line: str) -> Field | None:
        for field in _secrets(self._scene):
            key = field.pick.key if field.pick else ""
            if key != "enter" and line.casefold() in (field.label.casefold(), key):
                return field
        return None

    async def obey(self) -> None:
        while (line := await self._console.read_line()) is not None:
            if self._means_quit(line):
                return
            if line.casefold() == "look":
                self._console.say(*self._narrator.whole())
            elif self._console.interactive and not line:
                self._console.say(*self._narrator.reminder())
            elif self._console.interactive and (field := self._secret_named(line)):
                await self._ask_secret(field)
            elif line:
                send = self._send if self._console.interactive else self._send_patiently
                if refusal := await send(line):
                    self._console.say(str(refusal))

    def _means_quit(self, line: str) -> bool:
        keys = [item.pick.key for item in pickables(self._scene) if item.id == "quit" and item.pick]
        return line.casefold() == "quit" or (bool(line) and line in keys)

    async def _send(self, line: str) -> RefusedError | None:
        self._awaiting_reply = True
        self._visit.type_line(line)
        await self._until(lambda: not self._awaiting_reply)
        return self._refusal

    async def _send_patiently(self, line: str) -> RefusedError | None:
        """A script cannot see when to speak, so its line is kept until it can be heard."""
        while True:
            await self._until(lambda: self._connected)
            before = self._scene
            refusal = await self._send(line)
            if refusal is None or not await self._wait_out(refusal, before):
                return refusal

    async def _wait_out(self, refusal: RefusedError, before: Scene) -> bool:
        """Whether, now, to send again the line that was refused in the scene `before`."""
        if refusal.code == Code.RATE_LIMITED:
            await trio.sleep(_RATE_LIMIT_PAUSE)
            return True
        if refusal.code == Code.NOT_YOUR_TURN:
            # Not only `your_turn`: the game may end first, and the server then says so.
            await self._until(lambda: _moment(self._scene) != _moment(before))
            return self._scene.page == before.page
        if refusal.code == UNANSWERED:
            await self._until(lambda: self._connected)
            return is_still_due(before, self._scene)
        return False

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._heard.wait()


def _secrets(scene: Scene) -> list[Field]:
    return [item for item in pickables(scene) if isinstance(item, Field) and item.secret]


def _moment(scene: Scene) -> tuple[str, int, bool, str]:
    return scene.page, scene.stamp, scene.your_turn, scene.prompt
