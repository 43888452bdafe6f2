"""A person's session with a server: scenes in, picks out, over as many links as it takes."""

import itertools
import math
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import trio
from msgspec.structs import replace

from cardd.client.errors import ClientError, LinkError, RefusedError
from cardd.client.net.address import Address
from cardd.client.net.identities import Identity
from cardd.client.net.link import Link, Message, connect, refusal, retry_pauses
from cardd.client.session.fairness import FairnessCheck
from cardd.client.session.player_files import PlayerFiles
from cardd.protocol.messages import Bring, Open, Pick, Typed, request_id
from cardd.protocol.scene import Field, Scene, pickables, read_scene

UNANSWERED = "unanswered"
"""The code of a typed line whose link was lost before its answer came."""

_FIRST_SCENE_SECONDS = 20.0


class SessionEndedError(ClientError):
    """The link is over for good."""


@dataclass(frozen=True)
class Notice:
    """A passing state of the link, which lasts until the next scene."""

    text: str


class Saved(Notice):
    """Where a file went, or why it did not. It comes after the scene that went with it."""


@dataclass(frozen=True)
class Unsent(Notice):
    """An input that a lost link may have cost, with what was `typed` into its field.

    It comes after the first scene of the new link.
    """

    widget: str
    typed: str


class Reply(NamedTuple):
    """The answer to a typed line. It comes after the scene that the line led to."""

    refusal: RefusedError | None


def at_table(scene: Scene) -> bool:
    """Whether the scene shows a game, and not a page that lies over it, such as its rules."""
    return scene.page.startswith("table/") and scene.page.count("/") == 1


def is_still_awaited(before: Scene, now: Scene) -> bool:
    """Whether a move that was sent in the scene `before` has not counted.

    Only at a table does a stamp outlive the link.
    """
    return at_table(now) and (now.page, now.stamp) == (before.page, before.stamp)


class SceneSource(ABC):
    """What a screen shows, and sends its input to. It works within `async with running()`."""

    def __init__(self) -> None:
        self._ending = ""
        self._emit, self._events = trio.open_memory_channel[Scene | Notice | Reply](math.inf)

    @abstractmethod
    def running(self) -> AbstractAsyncContextManager[None]: ...

    @abstractmethod
    def pick(self, widget_id: str, stamp: int, text: str | None = None) -> None: ...

    @abstractmethod
    def type_line(self, text: str) -> None:
        """Sends a typed line. Exactly one `Reply` follows, unless the session ends."""

    async def receive(self) -> Scene | Notice:
        """The next scene or notice.

        Safe to cancel. Raises `SessionEndedError` once all that came before the end is read.
        """
        while isinstance(event := await self.next_event(), Reply):
            pass
        return event

    async def next_event(self) -> Scene | Notice | Reply:
        """As `receive`, for a screen that also types lines."""
        try:
            return await self._events.receive()
        except trio.EndOfChannel:
            raise SessionEndedError(self._ending) from None


class Session(SceneSource):
    """One person's scenes and input, with reconnection. Call `start` before `running`."""

    _link: Link
    _scene: Scene

    def __init__(
        self, address: Address, identity: Identity, files: PlayerFiles | None = None
    ) -> None:
        super().__init__()
        self._address = address
        self._identity = identity
        self._files = files or PlayerFiles(())
        self._ids = itertools.count(1)
        self._unanswered: dict[object, Pick | Typed | Open] = {}
        self._held: list[Pick] = []
        self._saved: Saved | None = None
        self._fairness = FairnessCheck()
        self._connected = False
        self._post, self._posted = trio.open_memory_channel[Pick | Typed | Open](math.inf)

    async def start(self, page: Open | None = None) -> None:
        """Says hello and goes to `page`, or the lobby. Raises `ClientError` if that fails."""
        scene = await self._connect(page)
        self._show(replace(scene, alert=scene.alert or self._files.complaint))
        self._connected = True

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._stay_connected)
                yield
                nursery.cancel_scope.cancel()
        finally:
            await self._link.aclose()

    def pick(self, widget_id: str, stamp: int, text: str | None = None) -> None:
        if self._connected:
            self._request(Pick(id=next(self._ids), widget=widget_id, stamp=stamp, text=text))
        elif text is not None and not self._ending:
            self._held.append(Pick(widget=widget_id, stamp=stamp, text=text))
            self._emit.send_nowait(Notice("Not connected. That waits until the link is back."))
        elif not self._ending:
            self._emit.send_nowait(Notice("Not connected, so that was not sent. Reconnecting…"))

    def type_line(self, text: str) -> None:
        if self._connected:
            self._request(Typed(id=next(self._ids), text=text))
        elif not self._ending:
            unsent = RefusedError("Not connected, so that was not sent.", UNANSWERED)
            self._emit.send_nowait(Reply(unsent))

    def open(self, page: Open) -> None:
        self._request(replace(page, id=next(self._ids)))

    def _request(self, request: Pick | Typed | Open) -> None:
        request = replace(request, entropy=self._fairness.new_number())
        self._unanswered[request.id] = request
        self._post.send_nowait(request)

    async def _stay_connected(self) -> None:
        try:
            while True:
                await self._exchange_messages()
                await self._reconnect()
        except RefusedError as error:
            self._ending = str(error)
            self._emit.close()

    async def _exchange_messages(self) -> None:
        """Sends requests and handles messages until the link is lost."""
        async with aclosing(self._link), trio.open_nursery() as nursery:
            nursery.start_soon(self._send_requests)
            try:
                while True:
                    self._handle(await self._link.receive())
            except (LinkError, RefusedError) as error:
                ending = error
            self._connected = False
            nursery.cancel_scope.cancel()
        if isinstance(ending, RefusedError):
            raise ending

    async def _send_requests(self) -> None:
        async for request in self._posted:
            # One that is no longer awaited was posted for a link that has since been lost.
            if request.id in self._unanswered:
                try:
                    if bring := self._files.needed_for(request, self._scene):
                        await self._link.send(bring)
                    await self._link.send(request)
                except RefusedError as error:
                    self._settle(request.id, error)

    def _handle(self, message: Message) -> None:
        match message["type"]:
            case "scene":
                self._show(_read(message))
            case "file" if self._unanswered and not self._saved:
                # One file for one input of the person's, and none that nobody asked for.
                self._saved = _save_reply(message)
            case "ok":
                self._settle(request_id(message), None)
            case "error":
                self._settle(request_id(message), refusal(message))

    def _settle(self, answered: object, error: RefusedError | None) -> None:
        if self._saved and answered in self._unanswered:
            self._emit.send_nowait(self._saved)
            self._saved = None
        if isinstance(self._unanswered.pop(answered, None), Typed):
            self._emit.send_nowait(Reply(error))
        elif error and str(error) != self._scene.alert:
            log = self._scene.log and replace(self._scene.log, fresh=0)
            self._show(replace(self._scene, alert=str(error), log=log, motions=()))

    def _show(self, scene: Scene) -> None:
        self._scene = scene
        shown = replace(self._files.add_choices(scene), page=_page_name(scene))
        self._emit.send_nowait(self._fairness.check(shown))

    async def _reconnect(self) -> None:
        self._emit.send_nowait(Notice("Connection lost. Reconnecting…"))
        unanswered, self._unanswered = self._unanswered.values(), {}
        if any(isinstance(request, Typed) for request in unanswered):
            unknown = RefusedError("Your last line may not have arrived.", UNANSWERED)
            self._emit.send_nowait(Reply(unknown))
        left = self._scene
        for pause in retry_pauses():
            await trio.sleep(pause)
            try:
                scene = await self._connect(Open(page=left.page), or_lobby=True)
            except LinkError:
                continue
            break
        self._show(scene)
        self._connected = True
        held, self._held = self._held, []
        for request in unanswered:
            if isinstance(request, Pick):
                self._recover(request, left, sent=True)
        for request in held:
            self._recover(request, left, sent=False)

    def _recover(self, pick: Pick, left: Scene, *, sent: bool) -> None:
        """Sends a pick of the scene `left` that a lost link held up, or tells that it cannot."""
        scene = self._scene
        widget = next((each for each in pickables(left) if each.id == pick.widget), None)
        offered = _page_name(scene) == _page_name(left) and any(
            each.id == pick.widget for each in pickables(scene)
        )
        due = is_still_awaited(left, scene) and pick.stamp == scene.stamp
        in_menu = widget in left.menu
        typed_move = bool(widget and widget.pick and widget.pick.spare_keys)
        is_a_move = at_table(left) and left.your_turn and (typed_move or not in_menu)
        if sent and is_a_move and not in_menu:
            # The stamp keeps it from counting twice. If the game went on, the log tells how.
            if offered and due:
                self.pick(pick.widget, pick.stamp, pick.text)
        elif not sent and offered and (due or not is_a_move):
            self.pick(pick.widget, scene.stamp, pick.text)
        elif not (sent and pick.text and _times_said(scene, pick) > _times_said(left, pick)):
            text = "" if isinstance(widget, Field) and widget.secret else pick.text or ""
            what = f'"{text}"' if text else "Your last choice"
            fate = "may not have arrived" if sent else "was not sent"
            self._emit.send_nowait(Unsent(f"{what} {fate}.", pick.widget, text))

    async def _connect(self, page: Open | None, *, or_lobby: bool = False) -> Scene:
        """Makes a new link, and gives its first scene."""
        self._link = await connect(self._address, self._identity, scenes=True)
        try:
            with trio.move_on_after(_FIRST_SCENE_SECONDS):
                for bring in self._files.pack(self._link.games):
                    if refused := await self._open(bring):
                        raise refused
                    # The lobby's first scene has gone by.
                    page = page or Open(page="lobby")
                refused = await self._open(page) if page else None
                if refused and not or_lobby:
                    raise refused
                if refused:
                    await self._open(Open(page="lobby"))
                while (message := await self._link.receive())["type"] != "scene":
                    pass
                return replace(_read(message), alert=str(refused)) if refused else _read(message)
            raise LinkError(f"{self._address} said welcome, but sent nothing to show.")
        except BaseException:
            await self._link.aclose()
            raise

    async def _open(self, page: Open | Bring) -> RefusedError | None:
        """Sends a request and gives its refusal, if any, skipping the scenes of the page before."""
        page = replace(page, id=next(self._ids))
        if isinstance(page, Open):
            page.entropy = self._fairness.new_number()
        await self._link.send(page)
        while (message := await self._link.receive()).get("id") != page.id:
            pass
        return refusal(message) if message["type"] == "error" else None


def _page_name(scene: Scene) -> str:
    """Its address without the state after `?`, which only a reconnect needs."""
    return scene.page.partition("?")[0]


def _times_said(scene: Scene, chat: Pick) -> int:
    return sum(line.text.endswith(f": {chat.text}") for line in scene.log.lines) if scene.log else 0


def _save_reply(file: Message) -> Saved:
    try:
        return Saved(f"Saved as {save(file.get('name'), file.get('text'))}")
    except ClientError as error:
        return Saved(str(error))


def _read(message: Message) -> Scene:
    try:
        return read_scene(message)
    except (msgspec.ValidationError, TypeError, RecursionError):
        raise RefusedError("The server sent a screen that this cardc cannot read.") from None


# Nothing that a shell, an editor or `cardc` itself would run or read unasked.
_EXTENSIONS = ("jsonl", "phh", "phhs", "mat", "sgf", "pgn", "csv")
_LONGEST_STEM = 80


def save(name: object, text: object) -> Path:
    """Saves a file from the server in the current folder, or raises `ClientError`.

    It gets a plain form of `name`, with a number if that is taken.
    """
    stem, _, extension = str(name).replace("\\", "/").rpartition("/")[2].rpartition(".")
    if extension not in _EXTENSIONS or not isinstance(text, str):
        raise ClientError(f"Not saved: cardc keeps only {', '.join(_EXTENSIONS)} files.")
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", stem).strip("-")[:_LONGEST_STEM] or "game"
    try:
        for number in itertools.count(1):
            path = Path.cwd() / f"{stem}{f'-{number}' * (number > 1)}.{extension}"
            if _create(path, text.encode()):
                break
    except OSError as error:
        raise ClientError(f"Cannot save {stem}.{extension} here: {error.strerror}.") from None
    return path


def _create(path: Path, data: bytes) -> bool:
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(data)
    except OSError:
        path.unlink()
        raise
    return True
