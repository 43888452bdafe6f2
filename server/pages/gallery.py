"""Spectators who have seen the same are sent the same scene, which is drawn once."""

from collections import deque

from cardd.server.pages.board import Board
from cardd.server.pages.page import Navigator
from cardd.server.pages.table_log import TableLog
from cardd.server.rooms.audience import News

# Those who came at different times have different logs, until the older lines have scrolled away.
_SCENES_KEPT = 16


def show_to_spectator(screen: Navigator, news: News, log: TableLog, board: Board) -> None:
    if screen.in_request:
        return
    likeness = screen.client.player == news.table.host, log.likeness(), board.likeness()
    drawn = news.shared.setdefault("scenes", deque(maxlen=_SCENES_KEPT))
    for other, view, shown in drawn:
        if other == likeness:
            log.mark_read()
            board.mark_drawn(view)
            screen.send(shown)
            return
    if shown := screen.show():
        drawn.append((likeness, board.last_view, shown))
