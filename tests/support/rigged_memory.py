"""A memory table for tests, with the cards that a test asks for."""

from msgspec.structs import replace

from cardd.core.chance import derive_key
from cardd.core.games.memory import Memory
from cardd.core.games.memory.rules import Flip, Options
from cardd.core.match import Match
from cardd.protocol.scene import Log, Scene

GAME = Memory()
NAMES = ("Ana", "Ben", "Cy", "Di")


def dealt(pairs, seats=2, seed=0):
    return Match.start(GAME, Options(pairs), [GAME.setup_type()] * seats, derive_key(seed))[0]


class RiggedGame:
    """The first seat starts. The pairs are 1 and 2, 3 and 4, and so on."""

    def __init__(self, seats=2, faces="7h 7d 7c 7s Kh Kd 2c 2s"):
        faces = tuple(faces.split())
        match = dealt(len(faces) // 2, seats)
        state = replace(match.state, faces=faces, to_move=0)
        self.match, self.fresh = replace(match, state=state, deciding=(0,)), []

    def flip(self, *places):
        self.fresh = []
        for place in places:
            self.match, move = self.match.play(self.match.deciding[0], Flip(place))
            self.fresh += [told.event for told in move.told]
        return self

    @property
    def view(self):
        return GAME.view(self.match.state, None)

    def stage(self, seat=0):
        return self.match.stage(seat, NAMES[: self.match.seats], fresh=self.fresh)

    def scene(self, seat=0):
        stage = self.stage(seat)
        body, prompt = GAME.scene(stage)
        log = Log([line for e in stage.events for line in GAME.narrate(e, stage.names, seat)])
        motions = [step for n in range(len(self.fresh)) for step in GAME.motions(stage, n)]
        return Scene(page="", stamp=0, title="", body=body, prompt=prompt, log=log, motions=motions)
