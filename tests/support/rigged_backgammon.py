"""A backgammon table for tests, with the checkers and dice that a test asks for."""

import base64

from cardd.core.game import Action, Draft, Stage
from cardd.core.games.backgammon import Backgammon, rules
from cardd.core.games.backgammon.rules import Options
from cardd.core.games.backgammon.ui.entry import Preferences
from cardd.core.movegen import Position
from cardd.protocol.scene import Log, Scene, walk

GAME = Backgammon()
NAMES = ("Ana", "Ben")
START = {24: 2, 13: 5, 8: 3, 6: 5}


def position_id(black, white):
    """Each side's counts by its own points, with Black on roll."""
    bits = "".join("1" * side.get(p, 0) + "0" for side in (white, black) for p in range(1, 26))
    raw = int(bits[::-1], 2).to_bytes(10, "little")
    return Position.from_id(base64.b64encode(raw).decode().rstrip("=")).id


class RiggedGame:
    """Entries that are not actions go through `parse`, for the first seat that has a decision."""

    def __init__(self, black=None, white=START, dice=(), **options):
        position = black and position_id(black, white)
        self.state, self.fresh = rules.new_game(Options(position=position, **options))
        self.dice, self.draft, self.before = iter(dice), None, self.state

    def enter(self, *entries):
        self.before, self.fresh = self.state, []
        for entry in entries:
            seat = GAME.deciding(self.state)[0]
            meaning = entry if isinstance(entry, Action) else GAME.parse(self.stage(seat), entry)
            if isinstance(meaning, Draft):
                self.draft = meaning.value
            else:
                self.state, told = rules.apply(self.state, seat, meaning, self.dice.__next__)
                self.draft = None
                self.fresh += told
        return self

    def stage(self, seat):
        deciding = seat in GAME.deciding(self.state)
        return Stage(
            seat=seat,
            view=GAME.view(self.state, seat),
            legal=GAME.legal(self.state, seat) if deciding else (),
            ranges=(),
            events=self.fresh,
            names=NAMES,
            over=GAME.is_over(self.state),
            draft=self.draft if deciding else None,
            fresh=self.fresh,
            before=GAME.view(self.before, seat),
        )

    def scene(self, seat=0, **liked):
        stage, game = self.stage(seat), GAME.with_preferences(Preferences(**liked))
        body, prompt = game.scene(stage)
        log = Log([line for event in self.fresh for line in game.narrate(event, NAMES, seat)])
        motions = [step for n in range(len(self.fresh)) for step in game.motions(stage, n)]
        return Scene(page="", stamp=0, title="", body=body, prompt=prompt, log=log, motions=motions)

    def marked(self, mark, seat=0):
        return {widget.id for widget in walk(self.scene(seat).body) if widget.mark == mark}


def by_id(body):
    return {widget.id: widget for widget in walk(body)}
