"""A person's pick or typed words, as an action."""

from cardd.core.cards import card_label
from cardd.core.game import Code, Picked, RefusalError
from cardd.core.games.tricks.actions import PASS, Exchange, Play, TricksAction
from cardd.core.games.tricks.phases import must_follow
from cardd.core.games.tricks.scene import KEYS, PASS_BUTTON, TricksStage, place_id
from cardd.core.games.tricks.spelling import RANK_SPELLINGS, read_card, tidy
from cardd.core.games.tricks.state import Phase, View
from cardd.protocol.text import quote

_VERBS: dict[str, type[Play | Exchange]] = {
    "play": Play,
    "lead": Play,
    "exchange": Exchange,
    "swap": Exchange,
}


def parse(stage: TricksStage, entry: Picked | str) -> TricksAction | None:
    view, action = stage.view, _read(stage.view, entry)
    dimmed = isinstance(action, Play) and action.card in view.cards and action not in stage.legal
    if dimmed and view.led:
        raise RefusalError(must_follow(view.led))
    return action


def _read(view: View, entry: Picked | str) -> TricksAction | None:
    assert view.seat is not None
    usual = Exchange if view.phase is Phase.EXCHANGE else Play
    if isinstance(entry, Picked):
        held = {place_id(view.seat, at): card for at, card in enumerate(view.cards)}
        if entry.widget in held:
            return usual(held[entry.widget])
        return PASS if entry.widget == PASS_BUTTON.id else None

    words = tidy(entry)
    if words == "pass":
        return PASS
    verb, _, rest = words.partition(" ")
    kind, name = (_VERBS[verb], rest) if verb in _VERBS else (usual, words)
    keyed = dict(zip(KEYS, view.cards, strict=False))
    if card := keyed.get(name) or read_card(name.removeprefix("the ")):
        return kind(card)
    if verb in _VERBS or name in RANK_SPELLINGS:
        fault = f"{quote(name)} is not a card" if name else "Say which card"
        example = view.cards[0]
        advice = f'For {card_label(example)}, use the key {KEYS[0]} or the move "{example}".'
        raise RefusalError(f"{fault}. {advice}", Code.UNREADABLE)
    return None
