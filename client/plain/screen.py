"""Plain mode: lines in and lines out, for screen readers and pipes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import trio

from cardd.client.console import Console
from cardd.client.errors import RefusedError
from cardd.client.plain.narrator import Narrator
from cardd.client.session.countdown import Countdown
from cardd.client.session.session import (
    UNANSWERED,
    Notice,
    Reply,
    Saved,
    SceneSource,
    Unsent,
    at_table,
    is_still_awaited,
)
from cardd.client.session.slips import Choice, SlipGuard, choice_of
from cardd.protocol.errors import Code
from cardd.protocol.scene import Button, Field, Scene, pickables

_RATE_LIMIT_PAUSE = 0.5
_MOST_LINES_AHEAD = 100


class _TypedLine(NamedTuple):
    """A line of input, with the time and the scene in which it came."""

    text: str
    time: float
    scene: Scene


async def run_plain(session: SceneSource, console: Console) -> None:
    """Shows a session as lines, until `quit` or until all of the input has been answered."""
    first = await session.receive()
    assert isinstance(first, Scene)
    console.say(
        "Type a choice or its key, and after a field's name its value.",
        '"help" explains, "look" repeats the screen, and "quit" leaves.',
    )
    try:
        screen = _PlainScreen(session, console, first)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(screen.listen)
            nursery.start_soon(screen.watch_the_clock)
            nursery.start_soon(screen.read_lines, nursery.cancel_scope)
            await screen.send_lines()
            nursery.cancel_scope.cancel()
    finally:
        console.hide_typing(False)


class _PlainScreen:
    """The tasks of plain mode, and the state that they share."""

    def __init__(self, session: SceneSource, console: Console, first: Scene) -> None:
        self._session = session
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
        self._slips = SlipGuard[str]()
        self._add_line, self._lines = trio.open_memory_channel[_TypedLine](_MOST_LINES_AHEAD)
        self._guard_secrets(first)
        console.say(*self._narrator.tell(first), *filter(None, [first.alert]))

    async def listen(self) -> None:
        while True:
            match await self._session.next_event():
                case Saved(text) | Unsent(text):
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
        if not self._awaiting_reply:
            self._slips.remember(partial(_named_choice, self._scene), trio.current_time())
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
        """Hides typing while a password may be typed.

        On a page that only asks for a password, any line may be that.
        """
        asks_only_that = any(field.pick and field.pick.key == "enter" for field in _secrets(scene))
        self._console.hide_typing(asks_only_that or self._asking_a_secret)

    async def _ask_secret(self, field: Field) -> None:
        self._asking_a_secret = True
        self._guard_secrets(self._scene)
        self._console.say(f"{field.label} (it is not shown, and an empty line takes it off):")
        secret = await anext(aiter(self._lines), None)
        self._asking_a_secret = False
        self._guard_secrets(self._scene)
        if secret is not None:
            self._session.pick(field.id, self._scene.stamp, secret.text)

    def _secret_named(self, line: str) -> Field | None:
        for field in _secrets(self._scene):
            key = field.pick.key if field.pick else ""
            if key != "enter" and line.casefold() in (field.label.casefold(), key):
                return field
        return None

    async def read_lines(self, whole: trio.CancelScope) -> None:
        """Reads ahead of the answers, so that it is known which scene each line was typed in."""
        with self._add_line:
            while (line := await self._console.read_line()) is not None:
                # A person need not wait for a lost link in order to leave.
                if self._console.interactive and not self._connected and self._means_quit(line):
                    whole.cancel()
                await self._add_line.send(_TypedLine(line, trio.current_time(), self._scene))

    async def send_lines(self) -> None:
        async for typed in self._lines:
            line = typed.text
            if self._means_quit(line):
                return
            if line.casefold() == "look":
                self._console.say(*self._narrator.whole())
            elif self._console.interactive and not line:
                self._console.say(*self._narrator.reminder())
            elif self._console.interactive and (field := self._secret_named(line)):
                await self._ask_secret(field)
            elif line:
                send = self._send_if_meant if self._console.interactive else self._send_patiently
                if refusal := await send(typed):
                    self._console.say(str(refusal))

    def _means_quit(self, line: str) -> bool:
        keys = [item.pick.key for item in pickables(self._scene) if item.id == "quit" and item.pick]
        return line.casefold() == "quit" or (bool(line) and line in keys)

    async def _send(self, line: str) -> RefusedError | None:
        self._awaiting_reply = True
        self._session.type_line(line)
        await self._until(lambda: not self._awaiting_reply)
        return self._refusal

    async def _send_if_meant(self, line: _TypedLine) -> RefusedError | None:
        """Sends a person's line, unless it was meant for choices that have since changed."""
        if not self._connected:
            self._console.say("Not connected. That line waits until the link is back.")
            await self._until(lambda: self._connected)
        scene, text = self._scene, line.text
        choice = _named_choice(scene, text) or choice_of(scene, None)
        moved_on = (scene.page, scene.stamp) != (line.scene.page, line.scene.stamp)
        # What was offered then and is offered now, such as a second card, may be typed ahead.
        then = _named_choice(line.scene, text)
        too_early = moved_on and not (then and then._replace(decision=choice.decision) == choice)
        is_a_move = at_table(scene) and choice.decision is not None
        if (is_a_move and too_early) or not self._slips.allows(text, choice, line.time):
            return RefusedError("The choices changed, so that line was not sent.", Code.STALE)
        self._slips.remember({text: choice}.get, line.time)
        return await self._send(text)

    async def _send_patiently(self, line: _TypedLine) -> RefusedError | None:
        """Sends a script's line, again if need be, since a script cannot see when to speak."""
        while True:
            await self._until(lambda: self._connected)
            before = self._scene
            refusal = await self._send(line.text)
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
            return is_still_awaited(before, self._scene)
        return False

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._heard.wait()


def _named_choice(scene: Scene, line: str) -> Choice | None:
    """The choice whose key is the line's first word, or whose label begins with that word."""
    word = line.casefold().partition(" ")[0]
    for widget in pickables(scene):
        label = widget.label if isinstance(widget, Button | Field) else ""
        if widget.pick and word in (widget.pick.key, label.casefold().partition(" ")[0]):
            return choice_of(scene, widget)
    return None


def _secrets(scene: Scene) -> list[Field]:
    return [item for item in pickables(scene) if isinstance(item, Field) and item.secret]


def _moment(scene: Scene) -> tuple[str, int, bool, str]:
    return scene.page, scene.stamp, scene.your_turn, scene.prompt
