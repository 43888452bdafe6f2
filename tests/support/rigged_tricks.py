"""Games of tricks from seeds or from given cards, and a plain minimax to judge endings by."""

from functools import cache

from msgspec.structs import replace

from cardd.core.chance import derive_key
from cardd.core.game import random_bot
from cardd.core.games.tricks import Tricks
from cardd.core.games.tricks.rules import Options, Play
from cardd.core.match import Match
from cardd.core.options import read_record

GAME = Tricks()
NAMES = ("Ana", "Ben")


def start(seed=0, **options):
    return Match.start(GAME, read_record(Options, options, "option"), [None] * 2, derive_key(seed))


def rigged(first, second, deck="", trump=None, **options):
    """Seat 0 is the leader. With a deck, a `trump` lies face up beneath it."""
    match, _ = start(hand_size=len(first.split()), **options)
    state = replace(
        match.state,
        hands=[first.split(), second.split()],
        deck=deck.split(),
        face_up=[trump] if trump and deck else [],
        trump=trump,
        first_leader=0,
        leader=0,
        to_move=0,
    )
    return replace(match, state=state, deciding=(0,))


def act(match, *actions):
    """The match after these actions or cards, and the last move."""
    for action in actions:
        chosen = Play(action) if isinstance(action, str) else action
        match, move = match.play(match.deciding[0], chosen)
    return match, move


def random_game(seed, **options):
    """Each match before a move, with the move and the match after it."""
    match, _ = start(seed, **options)
    while not match.over:
        seat = match.deciding[0]
        after, move = match.play(seat, random_bot(match.sight(seat), match.bot_chance(seat)))
        yield match, move, after
        match = after


@cache
def minimax(mover, other, led, trumps, ranks):
    """By card, the tricks that `mover` takes with it and after it. Hands are frozensets."""
    values = {}
    for card in [card for card in mover if led and card[1] == led[1]] or mover:
        rest = mover - {card}
        if led is None:
            values[card] = len(mover) - max(minimax(other, rest, card, trumps, ranks).values())
        elif (
            max(led, card, key=lambda c: (c[1] == trumps, c[1] == led[1], ranks.find(c[0]))) == card
        ):
            values[card] = 1 + max(minimax(rest, other, None, trumps, ranks).values(), default=0)
        else:
            theirs = minimax(other, rest, None, trumps, ranks)
            values[card] = len(rest) - max(theirs.values(), default=0)
    return values
