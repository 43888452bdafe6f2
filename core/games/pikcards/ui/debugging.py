"""The debugger's buttons in a debug game, and what they and its typed words mean."""

from functools import partial
from typing import Any

from cardd.core.game import Picked, RefusalError, Reload
from cardd.core.games.pikcards.cards.library import Library
from cardd.core.games.pikcards.rules.actions import (
    END_TURN,
    Conjure,
    NextStep,
    PikcardsAction,
    StepNights,
    Undo,
)
from cardd.core.games.pikcards.rules.debugger import changed_cards
from cardd.core.games.pikcards.rules.view import Debugging
from cardd.core.games.pikcards.ui.unfinished_move import card_named
from cardd.protocol.scene import Button, Field, Pickable

NEXT = Button("Next step", "strong", id="next", pick=Pickable("enter", "Take one step."))
_FINISH = Button("Finish night", id="finish", pick=Pickable("n", "Take all its other steps."))
_UNDO = Button("Undo", id="undo", pick=Pickable("x", "Go back to before your last move."))
_STEP = Pickable("s", "Whether each night waits before every trigger and blow.")
_CONJURE = Field(
    "Conjure", note="a card", id="conjure", pick=Pickable("k", "Put any card in your hand.")
)
_RELOAD = Button("Reload", id="reload", pick=Pickable("l", "Read the card files again."))

_WORDS = {
    "undo": _UNDO.id,
    "reload": _RELOAD.id,
    "step": "step",
    "step on": "step_on",
    "step off": "step_off",
}
_WHILE_PAUSED = {
    **dict.fromkeys(("", "next", "next step", "step", "ok"), NEXT.id),
    **dict.fromkeys(("finish", "finish night", "z", "end", "end turn"), _FINISH.id),
}


def tools(debug: Debugging, seat: int | None) -> list[Button | Field]:
    """What stands in the place of Back and Play while no move has been begun."""
    undo = _UNDO if seat in debug.may_undo else Button(_UNDO.label, "quiet", words="")
    step = Button(f"Step: {'on' if debug.stepper == seat else 'off'}", id="step", pick=_STEP)
    return [undo, _FINISH] if debug.paused else [undo, step, _CONJURE, _RELOAD]


def read_words(words: str, paused: bool) -> Picked | None:
    """The tool that tidied words ask for."""
    verb, _, rest = words.partition(" ")
    if verb == _CONJURE.id:
        return Picked(verb, rest)
    widget = (_WHILE_PAUSED.get(words) if paused else None) or _WORDS.get(words)
    return Picked(widget) if widget else None


def read_pick(
    picked: Picked, debug: Debugging, seat: int, library: Library
) -> PikcardsAction | Reload | None:
    if picked.widget == _CONJURE.id:
        if not picked.text.strip():
            raise RefusalError('Name the card, as in "conjure red pikmin".')
        return Conjure(card_named(picked.text, library))
    meanings: dict[str, PikcardsAction | Reload] = {
        _UNDO.id: Undo(),
        NEXT.id: NextStep(),
        _FINISH.id: END_TURN,
        "step": StepNights(debug.stepper != seat),
        "step_on": StepNights(True),
        "step_off": StepNights(False),
        _RELOAD.id: Reload(partial(_reload, library)),
    }
    return meanings.get(picked.widget)


def _reload(library: Library, fresh_game: Any) -> PikcardsAction:
    return changed_cards(library, fresh_game.library)
