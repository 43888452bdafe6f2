"""The log, which names only the cards that are taken."""

from collections.abc import Sequence

from cardd.core.cards import card_label
from cardd.core.games.memory.events import Dealt, Matched, MemoryEvent, Scored
from cardd.core.games.memory.phases import MOST_IDLE_TURNS
from cardd.protocol.scene import Line, Tone


def narrate(event: MemoryEvent, names: Sequence[str], viewer: int | None) -> list[Line]:
    match event:
        case Dealt(cards, seat):
            start = f" The draw says that {names[seat]} starts." if len(names) > 1 else ""
            return [Line(f"{cards} cards lie face down.{start}", "strong")]
        case Matched(seat, cards):
            pair = " and ".join(f"{card_label(each.face)} (card {each.card})" for each in cards)
            tone: Tone = "good" if viewer == seat else "normal"
            return [Line(f"{names[seat]} takes a pair: {pair}.", tone)]
        case Scored(stalled=True):
            text = f"{MOST_IDLE_TURNS} turns with no new card and no pair end the game."
            return [Line(text, "notice")]
        case Scored(turns):
            return [Line(f"All pairs were found in {turns} turns.", "strong")]
    # A miss has no line: plain mode reads the scene's words only while the log is silent.
    return []
