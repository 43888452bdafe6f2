"""What a person sees and types, up to whole games with the real commands."""

import re
from itertools import product

import pytest

from cardd.core.chance import derive_key
from cardd.core.game import Draft, Picked, RefusalError
from cardd.core.games.triad import Triad
from cardd.core.games.triad.rules import Options, Place, Setup
from cardd.core.games.triad.ui import Chosen
from cardd.core.match import Match
from cardd.protocol.cells.layout import lay_out
from cardd.protocol.scene import Log, Scene, Tile, walk
from support.cardc_process import CardcProcess
from support.pty_screen import PtyScreen

GAME = Triad()
NAMES = [letter * 24 for letter in "WXYZ"]
PLAY = ("play", "triad", "--name", "Ana", "--bot", "random")


@pytest.fixture
def bots_do_not_pause(own_folders, monkeypatch):
    monkeypatch.setenv("CARDD_BOT_PAUSE", "0")


def start(seats=2, **options):
    return Match.start(GAME, Options(**options), [Setup()] * seats, derive_key(0))[0]


def stage(match, draft=None):
    return match.stage(match.deciding[0], NAMES[: match.seats], draft)


def laid_out(shown):
    body, _ = GAME.scene(shown)
    return lay_out(Scene(page="", stamp=0, title="", body=body, log=Log([])), 80, 24)


def tiles(*bodies):
    return {w.id: w for body in bodies for w in walk(body) if isinstance(w, Tile)}


@pytest.mark.parametrize(("size", "seats"), list(product(range(3, 7), range(2, 5))))
def test_every_table_fits_with_whole_cards_for_the_player_and_room_for_the_log(size, seats):
    for hand in range(size**2 // seats + 1, min(20, 48 // seats) + 1):
        match = start(seats, size=size, hand=hand, open=True, rules="classic", elemental=True)
        layout = laid_out(stage(match, Chosen(1)))
        assert layout.log.height >= 3, hand
        assert layout.plan.scale.tiles[1][1] >= 3, hand


def test_the_usual_table_has_large_cards():
    assert min(rows for _, rows in laid_out(stage(start())).plan.scale.tiles) >= 5


@pytest.mark.parametrize("words", ["b5", "B 5", " b, 5 ", "place b on 5", "card b cell 5"])
def test_a_whole_move_can_be_typed(words):
    assert GAME.parse(stage(start()), words) == Place(2, 5)


def test_a_card_is_picked_then_a_cell_or_it_is_put_back():
    match = start()
    assert GAME.parse(stage(match), "c") == Draft(Chosen(3))
    holding = stage(match, Chosen(3))
    assert GAME.parse(holding, "1") == GAME.parse(holding, Picked("cell-1")) == Place(3, 1)
    assert GAME.parse(holding, "a") == Draft(Chosen(1))
    assert GAME.parse(holding, Picked("back")) == Draft(None)
    assert GAME.parse(holding, "hello") is None
    for words, reason in [("5", "card first"), ("z", "a, b, c, d, e"), ("a10", "no cell 10")]:
        with pytest.raises(RefusalError, match=reason):
            GAME.parse(stage(match), words)


def test_a_digit_that_may_begin_a_longer_number_waits():
    match = start(size=4)
    assert GAME.parse(stage(match, Chosen(1)), "1") == Draft(Chosen(1, 1))
    assert GAME.parse(stage(match, Chosen(1)), "2") == Place(1, 2)
    assert GAME.parse(stage(match), "a1") == Place(1, 1)
    waiting = stage(match, Chosen(1, 1))
    assert [GAME.parse(waiting, words).cell for words in ("2", "0", "ok", "15")] == [12, 10, 1, 15]
    assert GAME.parse(waiting, "back") == Draft(Chosen(1))


def test_the_preview_is_what_the_log_then_says_and_the_motions_lead_to_the_scene():
    match, verdicts = start(3, size=4), set()
    while not match.over:
        seat, before = match.deciding[0], stage(match)
        action = match.bot_chance(seat).choice(before.legal)
        cell = f"cell-{action.cell}"
        hint = tiles(GAME.scene(stage(match, Chosen(action.card))).body)[cell].pick.hint
        match, move = match.play(seat, action)
        placed = move.told[0].event
        (line,) = GAME.narrate(placed, before.names, seat)
        assert hint.split(": ")[1] == line.text.split(": ")[1]
        assert re.search(rf"{placed.verdict}, sum \+?{placed.sum}\b", hint)
        verdicts.add(placed.verdict)

        after = match.stage(seat, before.names, fresh=[placed], before=before.view)
        flight, *rest = GAME.motions(after, 0)
        assert (flight.target, tiles(*flight.stand_ins)[cell].face) == (cell, "empty")
        shown = tiles(GAME.scene(after).body)
        turned = [
            (m.target, tiles(*m.stand_ins)[m.target].owner, shown[m.target].owner)
            for m in rest
            if m.kind == "flip"
        ]
        assert turned == [(f"cell-{flip.cell}", flip.loser, flip.winner) for flip in placed.flips]
    assert verdicts == {"winning", "losing", "normal"}


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_coin_shows_every_side_and_lands_on_the_starter(seats):
    match = start(seats)
    fresh = match.events(None)
    toss = GAME.motions(match.stage(None, NAMES, fresh=fresh), len(fresh) - 1)
    sides = [tiles(*motion.stand_ins)["cell-5"].owner for motion in toss]
    assert (set(sides), sides[-1]) == (set(range(seats)), match.deciding[0])


@pytest.mark.slow
def test_a_game_is_played_on_a_terminal_to_its_last_screen(bots_do_not_pause):
    with PtyScreen(*PLAY, "--no-motion") as person:
        person.wait_for("Difficulty")
        person.press("enter")
        person.wait_for("wins the coin toss")
        for card in "abcde":
            if "Game over" in person.wait_for("Pick a card, and|Game over")[0]:
                break
            person.press(card)
            person.wait_for(rf"Pick a cell for card {card}\. On \d: \w+, sum")
            if card == "a":
                person.press("backspace")
                person.wait_for("Pick a card, and")
                person.press("a")
                person.wait_for("Pick a cell")
                person.press("tab")
                person.wait_for(r"Card a on cell \d: \w+, sum")
            person.press("enter")
            person.wait_until(lambda: "Bksp Back" not in person.text)
        person.wait_for("Game over")
        assert sum(map(int, re.findall(r"[●▲] (\d)", person.lines[1]))) == 9
        assert "Final standings" in person.text


def test_a_game_is_played_in_plain_mode(bots_do_not_pause):
    with CardcProcess(*PLAY, "--plain", "-s", "difficulty=easy", "-o", "size=4") as client:
        while "Game over" not in (line := client.read_until("Choices:", "Game over")):
            cells = re.findall(r"cell (\d+): \w+, sum", line)
            client.type(cells[-1].zfill(2) if cells else re.search(r"left \w \((\w)\)", line)[1])
    heard = "\n".join(client.heard)
    assert "Ana (you, easy cards): score 0, 9 in hand." in heard
    assert len(re.findall(r" puts \S+ on \d+: (winning|losing|normal), sum", heard)) == 16
    assert re.search(r"Row 4: 13 .*top \w right \w bottom \w left \w", heard)
