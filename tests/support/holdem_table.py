"""A poker table for tests, with the stacks and cards that a test asks for."""

from msgspec.structs import replace

from cardd.core.cards import DECK
from cardd.core.chance import Chance, derive_key
from cardd.core.game import Stage
from cardd.core.games.poker import Holdem
from cardd.core.games.poker.rules import phases
from cardd.core.games.poker.rules.moves import CALL, CHECK, FOLD
from cardd.core.games.poker.rules.options import Options
from cardd.core.games.poker.rules.state import Player
from cardd.protocol.scene import Log, Scene
from support.playthrough import NAMES

GAME = Holdem()


class Sitting:
    """The first hand has seat 0 on the button's left, and the last seat on the button.

    `cards` are the first hand's, those of each seat and then the board. `history` has all that
    was told, `told` that of this hand, and `fresh` that of the last move.
    """

    def __init__(
        self, stacks, cards="", seed=0, names=NAMES, version=GAME.version, game=GAME, **options
    ):
        self.chance = Chance(derive_key(seed))
        self.names = names
        options = Options(**options)
        players = tuple(Player(stack, stack) for stack in stacks)
        self.told = []
        first = _Stacked(cards.split()) if cards else self.chance
        order = list(range(len(stacks)))
        state = phases.empty_table(game.variant, version, options, players)
        phases.deal_hand(state, order, first, self.told)
        self.state, _ = phases.advance(state, self.chance, self.told)
        self.fresh, self.history = self.told[:], self.told[:]

    @property
    def deciding(self):
        return list(GAME.deciding(self.state))

    @property
    def events(self):
        return [told.event for told in self.fresh]

    @property
    def legal(self):
        return list(GAME.legal(self.state, self.deciding[0]))

    @property
    def stacks(self):
        return [player.stack for player in self.view().players]

    def view(self, seat=None):
        return GAME.view(self.state, seat)

    def play(self, *actions):
        """Each is an action or typed words, for the first seat that has a decision."""
        for action in actions:
            seat = self.deciding[0]
            if isinstance(action, str):
                action = GAME.parse(self.stage(seat), action)
            self._step(GAME.apply(self.state, seat, action, self.chance))
        return self

    def act(self, seat, action):
        self._step(GAME.apply(self.state, seat, action, self.chance))
        return self

    def request(self, seat, wish):
        self._step(GAME.request(self.state, seat, wish, self.chance))
        return self

    def fold_around(self):
        while self.view().to_move is not None:
            self.play(FOLD)
        return self

    def call_down(self):
        while self.view().to_move is not None:
            self.play(CALL if CALL in self.legal else CHECK)
        return self

    def next_hand(self):
        while self.view().phase == "waiting":
            self.play(self.legal[0])
        return self

    def stage(self, seat, draft=None):
        deciding = seat in self.deciding
        return Stage(
            seat=seat,
            view=self.view(seat),
            legal=GAME.legal(self.state, seat) if deciding else (),
            ranges=GAME.ranges(self.state, seat) if deciding else (),
            events=[told.event for told in self.told if told.reaches(seat)],
            names=self.names,
            draft=draft,
            over=GAME.is_over(self.state),
            fresh=[told.event for told in self.fresh if told.reaches(seat)],
        )

    def scene(self, seat, draft=None):
        stage = self.stage(seat, draft)
        body, prompt = GAME.scene(stage)
        lines = [line for e in stage.events for line in GAME.narrate(e, self.names, seat)]
        scene = Scene(page="", stamp=0, title=GAME.title, body=body, prompt=prompt, log=Log(lines))
        steps = [step for n in range(len(stage.fresh)) for step in GAME.motions(stage, n)]
        return replace(scene, motions=steps)

    def _step(self, step):
        self.state, self.fresh = step
        self.history += self.fresh
        for told in self.fresh:
            self.told = [told] if told.event.opens_deal else [*self.told, told]


class _Stacked:
    def __init__(self, cards):
        self.cards = cards

    def sample(self, deck, count):
        assert len(set(self.cards) & set(DECK)) == count
        return self.cards
