"""The suite passes a sound game, and catches each fault that it promises to."""

import itertools

import pytest
from msgspec.structs import replace

from cardd.core.conformance import ConformanceError, check_game
from cardd.core.game import EVERYONE, Picture, RefusalError, Told
from cardd.protocol.scene import Button, Column, Motion, Pickable, Text
from support.guess import Guess, Guessed, GuessGame


def test_a_sound_game_passes():
    check_game(GuessGame(), seats=3, games=10)


class ViewLeaks(GuessGame):
    def view(self, state, seat):
        return replace(super().view(state, seat), to_move=state.to_move + 10 * state.hidden[0])


class DealIsPublic(GuessGame):
    def start(self, options, setups, chance):
        state, told = super().start(options, setups, chance)
        return state, [Told(item.event, EVERYONE) for item in told]


class EventLeaks(GuessGame):
    def apply(self, state, seat, action, chance):
        after, told = super().apply(state, seat, action, chance)
        return after, [*told, Told(Guessed(seat, state.hidden[seat]), EVERYONE)]


class RefusalLeaks(GuessGame):
    def apply(self, state, seat, action, chance):
        if action not in self.legal(state, seat):
            raise RefusalError(f"Not with {state.hidden} on the table.")
        return super().apply(state, seat, action, chance)


class NothingDisguised(GuessGame):
    def disguise(self, state, seat, chance):
        return state


class RefusesALegalAction(GuessGame):
    def apply(self, state, seat, action, chance):
        if action == Guess(4):
            raise RefusalError("No.")
        return super().apply(state, seat, action, chance)


class AcceptsAnything(GuessGame):
    def apply(self, state, seat, action, chance):
        if action in self.legal(state, seat):
            return super().apply(state, seat, action, chance)
        return replace(state, pondered=()), []


class NeverEnds(GuessGame):
    def is_over(self, state):
        return False


class KeepsACount(GuessGame):
    count = itertools.count()

    def start(self, options, setups, chance):
        state, told = super().start(options, setups, chance)
        return replace(state, pondered=(100 + next(self.count),)), told


class Silent(GuessGame):
    def apply(self, state, seat, action, chance):
        return super().apply(state, seat, action, chance)[0], []


class TooTall(GuessGame):
    def scene(self, stage):
        return Picture(Column([super().scene(stage).body, *[Text("line")] * 30]))


class TakesTheHelpKey(GuessGame):
    def scene(self, stage):
        return Picture(Button("Guess", id="1", pick=Pickable("?") if stage.legal else None))


class NothingToPick(GuessGame):
    def scene(self, stage):
        return Picture(Text("Hm."))


class MovesFromNowhere(GuessGame):
    def motions(self, stage, index):
        return [Motion("move", "deck", "hand")]


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (ViewLeaks, "can see a secret"),
        (DealIsPublic, "in another that looks the same"),
        (EventLeaks, "in another that looks the same"),
        (RefusalLeaks, "gives a secret away"),
        (NothingDisguised, "changed no state"),
        (RefusesALegalAction, "`apply` must accept"),
        (AcceptsAnything, "yet it was accepted"),
        (NeverEnds, "has not ended"),
        (KeepsACount, "a replay"),
        (Silent, "told no event"),
        (TooTall, "must fit 80×24"),
        (TakesTheHelpKey, "are the room's"),
        (NothingToPick, "nothing to pick"),
        (MovesFromNowhere, "which a motion names"),
    ],
)
def test_a_fault_is_caught(game, complaint):
    with pytest.raises(ConformanceError, match=complaint):
        check_game(game(), seats=3, games=10, max_moves=200)
