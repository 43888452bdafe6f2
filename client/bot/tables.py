"""Plays a bot's games over one line: in a row, or at several tables at once."""

import threading
from collections.abc import Callable, Iterable
from queue import SimpleQueue

from cardd.client.bot.decisions import Decisions
from cardd.client.bot.line import Line
from cardd.client.bot.mind import Mind, Update
from cardd.protocol.messages import Create, Join

Watcher = Callable[[Update], None]


def play_tables(
    line: Line,
    mind: Mind,
    requests: Iterable[Create | Join],
    at_once: int,
    on_seat: Watcher,
    on_end: Callable[[int, Update], None],
) -> None:
    """`on_seat` gets each game's first update, and `on_end` its number and its last one.

    They are called one at a time. The first failure at any table is raised.
    """
    waiting, lock, stopped = enumerate(requests), threading.Lock(), threading.Event()

    def play_in_a_row() -> None:
        while True:
            with lock:
                number, request = next(waiting, (0, None))
            if request is None or stopped.is_set():
                return
            seat, decisions = line.sit(request), Decisions()
            update = seat.next_update()
            with lock:
                on_seat(update)
            while update["status"] != "over":
                if stopped.is_set():
                    return
                if decisions.take(update):
                    line.act(seat, update["turn"], mind.ask_unless_forced(update))
                update = seat.next_update()
            with lock:
                on_end(number, update)

    try:
        _in_threads(play_in_a_row, at_once) if at_once > 1 else play_in_a_row()
    finally:
        stopped.set()
        mind.close()


def _in_threads(work: Callable[[], None], count: int) -> None:
    """They are daemons, since an author's function cannot be stopped and may never return."""
    endings: SimpleQueue[BaseException | None] = SimpleQueue()

    def run() -> None:
        try:
            work()
        except BaseException as error:
            endings.put(error)
        else:
            endings.put(None)

    for _ in range(count):
        threading.Thread(target=run, daemon=True).start()
    for _ in range(count):
        if (error := endings.get()) is not None:
            raise error
