"""What a player can do."""

from cardd.core.game import Action


class Fold(Action, frozen=True):
    """Give up the hand."""


class Check(Action, frozen=True):
    """Stay in without betting. Legal only when there is nothing to call."""


class Call(Action, frozen=True):
    """Match the highest bet, or go all in if the stack is too short for that."""


class Raise(Action, frozen=True):
    """Bet or raise. `to` is the player's whole bet for this round, not the chips added."""

    to: int


class Ready(Action, frozen=True):
    """Between hands: agree to deal the next one. One who owes a blind waits for the big blind."""


class Post(Action, frozen=True):
    """Between hands, for one who owes a blind: be ready, and post a big blind to play at once."""


class Rebuy(Action, frozen=True):
    """Between hands, with no chips and the option `rebuy`: take a new stack, and be ready."""

    needs_consent = True


HoldemAction = Fold | Check | Call | Raise | Ready | Post | Rebuy

FOLD, CHECK, CALL, READY, POST, REBUY = Fold(), Check(), Call(), Ready(), Post(), Rebuy()
