"""A pikcards position for tests, with cards that the test makes up.

    table = Position(card("Ant", attack=3, health=2), card("Bug", health=9), lanes=3)
    table.put(0, 1, "Ant").put(1, 1, "Bug").night()
    assert table.minion(1, 1).health == 6

It starts in the Morning of seat 0, with empty hands and decks of the blank minion "Filler".
"""

import msgspec

from cardd.core.chance import Chance, derive_key
from cardd.core.games.pikcards.cards.library import Card, CardSet, Library
from cardd.core.games.pikcards.rules import actions, engine
from cardd.core.games.pikcards.rules.actions import END_TURN, Bury, Play, Return
from cardd.core.games.pikcards.rules.state import Held, Piece, Player, State
from cardd.core.games.pikcards.rules.view import view_of


def card(name, kind="minion", **keys):
    """A card from the keys of a card set. It is free, and a minion has 1 Health unless told."""
    health = {"health": 1} if kind == "minion" else {}
    return msgspec.convert({"name": name, "kind": kind} | health | keys, Card)


def on(trigger, *effects, conditions=(), **keys):
    """An ability: `on("played", {"do": "draw"})`. Other keys go to the trigger."""
    return {"trigger": {"on": trigger, **keys}, "effects": effects, "conditions": conditions}


class Position:
    """A game to set up and play. `state` may be changed, and `told` is from the latest call."""

    def __init__(self, *cards, lanes=5, round=1, energy=None, time=None, seed=0):
        self.library = Library(CardSet((card("Filler"), *cards)))
        self.chance = Chance(derive_key(seed))
        energy, time = (round if number is None else number for number in (energy, time))
        players = tuple(Player(deck=("Filler",) * 30, energy=energy) for _ in range(2))
        self.state = State(lanes, players, phase="morning", round=round, time=time)
        self.told = []

    # Setting up: nothing is paid and nothing triggers.

    def put(self, seat, lane, name, **marks):
        """A minion, an Area, or an Item on that place's minion. Marks: `wounds`, `buried`, …"""
        state = self.state
        piece = Piece.printed(self.library[name], state.next_id, seat, lane, state.round)
        if piece.kind == "item":
            piece.carrier = self.minion(seat, lane).id
        state.field[piece.id] = msgspec.structs.replace(piece, **marks)
        state.next_id += 1
        return self

    def give(self, seat, *names):
        self.state.players[seat].hand += tuple(Held(n, self.library[n].time) for n in names)
        return self

    def stack(self, seat, *names):
        """The whole deck, from the top."""
        self.state.players[seat].deck = names
        return self

    # Moves, by the seat whose turn it is

    def act(self, action, seat=None):
        seat = self.state.to_move if seat is None else seat
        self.state, self.told = engine.apply(self.state, seat, action, self.library, self.chance)
        return self

    def play(self, name, lane=None, target=None):
        """From the hand, where it is put if need be. `target` is an id or a (seat, lane)."""
        seat = self.state.to_move
        if name not in self.hand(seat):
            self.give(seat, name)
        if isinstance(target, tuple):
            place = self.view().lanes[target[1]]
            target = (place.minions[target[0]] or place.face_down[target[0]]).id
        return self.act(Play(self.hand(seat).index(name), lane, target))

    def bury(self, lane):
        return self.act(Bury(lane))

    def take_back(self, lane):
        return self.act(Return(lane))

    def end_turn(self):
        return self.act(END_TURN)

    def night(self):
        """Ends what is left of the day, and so plays on to the next Morning."""
        if self.state.phase == "morning":
            self.end_turn()
        return self.end_turn()

    # Looking

    def view(self, seat=None):
        return view_of(self.state, seat, self.library)

    def legal(self):
        return actions.legal(self.state, self.state.to_move, self.library)

    def minion(self, seat, lane):
        """As the view has it, or None."""
        return self.view().lanes[lane].minions[seat]

    def hand(self, seat):
        return [held.name for held in self.state.players[seat].hand]

    @property
    def health(self):
        return tuple(player.health for player in self.state.players)

    def events(self, kind=object, seat=None):
        """Those of the latest call that a seat, or a spectator, was told."""
        return [t.event for t in self.told if t.reaches(seat) and isinstance(t.event, kind)]
