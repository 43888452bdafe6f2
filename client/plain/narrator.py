"""Chooses what plain mode says of each scene: all that is needed, and nothing twice."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from cardd.client.plain.describe import choice, describe
from cardd.client.session.session import at_table
from cardd.protocol.scene import AnyWidget, Board, Scene, Timer, walk

_NUMBERED = re.compile(r"(\D+) ([0-9]{1,4}) \((.)\)")
_SHORTEST_RUN = 5


class Narrator:
    """Turns each scene into the lines to print, given what was said before."""

    scene: Scene
    """The latest that it was told."""

    def __init__(self, timers: Callable[[], Sequence[Timer]] = tuple) -> None:
        """`timers` gives the clocks as they stand at the moment."""
        self._timers = timers
        self._page = self._log_page = ""
        self._told_log: list[str] = []
        self._told_menu: list[str] = []
        self._interrupted = False

    def interrupt(self) -> None:
        """Scenes were missed, so the next cannot know which of its log lines are new to us."""
        self._interrupted = True

    def tell(self, scene: Scene) -> list[str]:
        before = self.scene if scene.page == self._page else None
        news = self._news(scene, follows_on=before is not None and not self._interrupted)
        self.scene, self._page, self._interrupted = scene, scene.page, False
        if before is None:
            return ["", scene.title, *news, *describe(scene.body), *self.reminder()]
        if _calls_for_the_body(scene, before):
            return [*news, *describe(scene.body), *self._question(), *self._new_in_menu()]
        # Where the log speaks, it has told what changed, and who is next is soon heard too.
        lines = news or _added(describe(scene.body), describe(before.body))
        if scene.prompt and scene.prompt != before.prompt and (before.your_turn or not news):
            lines.append(scene.prompt)
        choices = _choices(walk(scene.body))
        if _added(choices, _choices(walk(before.body))):
            lines += _listed("Choices", choices)
        return lines + self._new_in_menu()

    def whole(self) -> list[str]:
        return [self.scene.title, *describe(self.scene.body), *self.reminder()]

    def reminder(self) -> list[str]:
        self._told_menu.clear()
        return self._question() + self._new_in_menu()

    def _question(self) -> list[str]:
        prompt = [self.scene.prompt] if self.scene.prompt else []
        times = [_own_time(timer) for timer in self._timers() if timer.own]
        return prompt + times + _listed("Choices", _choices(walk(self.scene.body)))

    def _new_in_menu(self) -> list[str]:
        # The field that takes stray keys is for typing a move, which here needs no field.
        menu = [item for item in self.scene.menu if not (item.pick and item.pick.spare_keys)]
        new = _added(_choices(menu), self._told_menu)
        self._told_menu += new
        return _listed("Also", new)

    def _news(self, scene: Scene, follows_on: bool) -> list[str]:
        if scene.log is None:
            return []
        lines = [line.text for line in scene.log.lines]
        told, told_page = self._told_log, self._log_page
        self._told_log, self._log_page = lines, scene.page
        if follows_on or scene.page != told_page:
            return lines[max(0, len(lines) - scene.log.fresh) :]
        return _missed(told, lines)


def _calls_for_the_body(scene: Scene, before: Scene) -> bool:
    if not at_table(scene):
        return False
    if scene.your_turn:
        new_decision = not before.your_turn or scene.stamp != before.stamp
        return new_decision or _boards(scene) != _boards(before)
    return scene.over and not before.over


def _own_time(timer: Timer) -> str:
    move, bank = round(timer.move), round(timer.bank)
    if move and bank:
        return f"You have {move} s, and then {bank} s in your bank."
    return f"You have {move} s." if move else f"You have {bank} s in your bank."


def _boards(scene: Scene) -> list[list[str]]:
    """The lines of each board. A board makes sense only whole, so one that changes is told anew."""
    return [describe(widget) for widget in walk(scene.body) if isinstance(widget, Board)]


def _choices(widgets: Iterable[AnyWidget]) -> list[str]:
    return [choice(widget) for widget in widgets if widget.pick and not widget.pick.futile]


def _listed(heading: str, choices: list[str]) -> list[str]:
    return [f"{heading}: {'; '.join(_in_runs(choices))}."] if choices else []


def _in_runs(choices: list[str]) -> Iterator[str]:
    """The choices, with long runs shortened.

    Many that only count up, in number and in key, are told by the first and the last.
    """

    def run_of(entry: tuple[int, str]) -> object:
        place, found = entry[0], _NUMBERED.fullmatch(entry[1])
        return (found[1], int(found[2]) - place, ord(found[3]) - place) if found else place

    for _, entries in groupby(enumerate(choices), run_of):
        run = [words for _, words in entries]
        yield from [f"{run[0]} to {run[-1]}"] if len(run) >= _SHORTEST_RUN else run


def _added(now: list[str], before: list[str]) -> list[str]:
    known = set(before)
    return [line for line in now if line not in known]


def _missed(told: list[str], lines: list[str]) -> list[str]:
    """The lines of a log that were not told before a lost link.

    A log that comes back may have lost lines and gained them, and not only at its ends.
    """
    changes = SequenceMatcher(None, told, lines, autojunk=False).get_opcodes()
    new = [lines[start:end] for how, _, _, start, end in changes if how != "equal"]
    return [line for run in new for line in run]
