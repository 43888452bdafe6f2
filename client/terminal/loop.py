"""Ties the visit, the keyboard, signals and the clock to the window. It sleeps when idle."""

import codecs
import math
import os
import select
import signal
from collections.abc import AsyncIterator

import trio

from cardd.client.session.countdown import Countdown
from cardd.client.session.session import Saved, Source, Unsent
from cardd.client.terminal.drawing import draw
from cardd.client.terminal.inputs import Inputs, Send
from cardd.client.terminal.keys import Event, KeyReader
from cardd.client.terminal.motions import PACE
from cardd.client.terminal.view import View
from cardd.client.terminal.window import Window
from cardd.protocol.scene import Scene

_INPUT = 0
_ESCAPE_SECONDS = 0.025
_SIGNALS = (signal.SIGWINCH, signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


async def run(visit: Source, *, ascii_only: bool, four_colours: bool, motion: bool) -> None:
    # Signals first, or curses would put in handlers of its own.
    with (
        trio.open_signal_receiver(*_SIGNALS) as signals,
        Window(ascii_only, four_colours) as window,
    ):
        try:
            async with trio.open_nursery() as nursery:
                loop = _Loop(visit, window, motion, nursery.cancel_scope)
                nursery.start_soon(loop.receive)
                nursery.start_soon(loop.read_keys)
                nursery.start_soon(loop.take_signals, signals)
                nursery.start_soon(loop.keep_drawing)
        except ExceptionGroup as group:
            # Callers expect the reason that the visit ended, and not a group of one.
            error = group.exceptions[0]
            raise error from error.__cause__


class _Loop:
    def __init__(
        self, visit: Source, window: Window, motion: bool, scope: trio.CancelScope
    ) -> None:
        self._visit = visit
        self._window = window
        self._quit = scope.cancel
        self._view = View(*window.start_afresh(), motion)
        self._inputs = Inputs(self._view, trio.current_time)
        self._reader = KeyReader()
        self._decoder = codecs.getincrementaldecoder(window.encoding)("surrogateescape")
        self._countdown = Countdown()
        self._changed = trio.Event()

    async def receive(self) -> None:
        while True:
            news = await self._visit.receive()
            if isinstance(news, Scene):
                # What has been typed so far was meant for the scene that is still shown.
                self._take_waiting_keys()
                self._inputs.show(news)
                self._countdown.follow(news)
            elif isinstance(news, Unsent):
                self._inputs.give_back(news)
            elif isinstance(news, Saved):
                self._view.tell(news.text)
            else:
                self._view.notice = news.text
            self._changed.set()

    async def read_keys(self) -> None:
        reader = self._reader
        while True:
            with trio.move_on_after(_ESCAPE_SECONDS if reader.unsure else math.inf) as wait:
                await trio.lowlevel.wait_readable(_INPUT)
            if wait.cancelled_caught:
                self._handle(reader.time_out())
            else:
                self._take_waiting_keys()

    def _take_waiting_keys(self) -> None:
        if not select.select([_INPUT], [], [], 0)[0]:
            return
        if data := _read_input():
            self._handle(self._reader.feed(self._decoder.decode(data)))
        else:
            self._quit()

    async def take_signals(self, signals: AsyncIterator[int]) -> None:
        async for number in signals:
            if number == signal.SIGWINCH:
                self._redraw()
            else:
                self._quit()

    async def keep_drawing(self) -> None:
        view = self._view
        while True:
            self._changed = trio.Event()
            drawn_at = trio.current_time()
            view.timers = self._countdown.read()
            self._window.show(draw(view))
            if view.bell_is_due() | self._countdown.warning_is_due():
                self._window.ring()
            if view.motions:
                await trio.sleep_until(drawn_at + PACE.frame)
                view.motions.advance(trio.current_time() - drawn_at)
            else:
                with trio.move_on_after(self._countdown.until_next_tick()):
                    await self._changed.wait()

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            match self._inputs.handle(event):
                case Send(widget, stamp, text):
                    self._visit.pick(widget, stamp, text)
                case "quit":
                    self._quit()
                    return
                case "suspend":
                    self._window.suspend()
                    self._redraw()
                case "redraw":
                    self._redraw()
        self._changed.set()

    def _redraw(self) -> None:
        self._view.resize(*self._window.start_afresh())
        self._changed.set()


def _read_input() -> bytes:
    """Nothing, once the terminal is gone."""
    try:
        return os.read(_INPUT, 65536)
    except OSError:
        return b""
