"""What a local best response wins from hold'em's `hard`, and from the last release's."""

from functools import cache

import rich
from rich.table import Table

from bench import _holdem_release, _release
from bench._holdem_lbr import LocalBestResponse
from bench._holdem_match import Score, play
from cardd.core.games.poker.bots import hard, heads_up, policy
from cardd.core.games.poker.bots.analysis import History, Option
from cardd.core.games.poker.bots.ranges import tokens_look_careless

_DEPTH, _TARGET = 100, 0.5
# Where it begins to play, the cards on the board there, and its deals against us and the release.
STARTS = (("the deal", 0, 3_000, 10_000), ("the flop", 3, 500, 2_000), ("the turn", 4, 300, 1_000))


@cache
def _trained() -> heads_up.Strategy:
    folder = _release.programs().parents[1] / "core/games/holdem/bots"
    return heads_up.Strategy.unpack((folder / heads_up.file_name(_DEPTH)).read_bytes())


def trained_strategy(history: History, seat: int) -> list[Option]:
    """The release's own strategy, which it plays on every street."""
    if tokens_look_careless(history, seat):
        return []
    return heads_up.options(_trained(), history, seat)


def run() -> None:
    columns = "playing from", "hard", "hands", f"hard {_release.VERSION}", "hands"
    table = Table(*columns, title="A local best response wins, in big blinds a hand")
    ours, theirs = [], []
    for name, cards, our_deals, their_deals in STARTS:
        rival = LocalBestResponse(policy.options, cards)
        ours.append(_lost(play(hard, policy.options, rival, _DEPTH, range(our_deals)).adjusted()))
        rival = LocalBestResponse(trained_strategy, cards)
        results = play(_holdem_release.hard, None, rival, _DEPTH, range(their_deals))
        theirs.append(_lost(results.adjusted()))
        table.add_row(
            name, str(ours[-1]), f"{2 * our_deals:,}", str(theirs[-1]), f"{2 * their_deals:,}"
        )
    rich.print(table)
    ratio = max(ours).mean / max(theirs).mean
    verdict = "[green]met" if max(theirs).mean > 0 and ratio <= _TARGET else "[red]missed"
    rich.print(f"The floor is {ratio:.2f} of the release's. Target: {_TARGET} {verdict}")


def _lost(score: Score) -> Score:
    return Score(-score.mean, score.margin)
