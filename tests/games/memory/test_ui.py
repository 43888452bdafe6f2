"""What a person sees and hears, and how they pick a card."""

import re

import pytest

from cardd.client.plain.describe import describe
from cardd.client.plain.narrator import Narrator
from cardd.core.conformance import stage_of
from cardd.core.game import Picked, RefusalError
from cardd.core.games.memory.rules import Flip
from cardd.protocol.cells import to_text
from cardd.protocol.scene import Card, Log, Scene, walk
from support.rigged_memory import GAME, RiggedGame, dealt

FACE = r"(?:10|[2-9JQKA])[♣♦♥♠]"


def faces(*widgets):
    cards = (each for widget in widgets for each in walk(widget) if isinstance(each, Card))
    return [card.rank + card.suit for card in cards if card.face == "up"]


def test_a_miss_is_held_by_a_motion_and_is_on_neither_screen_nor_log():
    table = RiggedGame().flip(1)
    assert re.findall(FACE, to_text(table.scene(), 80, 24))[0] == "7♥"
    scene = table.flip(5).scene()
    assert [motion.kind for motion in scene.motions] == ["flip", "hold", "flip", "flip"]
    assert faces(*scene.motions[1].stand_ins) == ["7h", "Kh"]
    assert not re.search(f"{FACE}|hearts", to_text(scene, 80, 24))
    assert "hearts" not in str(table.flip().scene())


def test_a_pair_flies_to_its_taker_and_is_named_in_the_log():
    scene = RiggedGame().flip(1, 3, 5).flip(6).scene()
    flights = [(each.source, each.target) for each in scene.motions if each.kind == "move"]
    assert flights == [("card-5", "pairs-1"), ("card-6", "pairs-1")]
    assert describe(scene.motions[-1].stand_ins[-1]) == ["Pairs: Ana has 0, Ben has 0."]
    assert scene.log.lines[-1].text == "Ben takes a pair: K♥ (card 5) and K♦ (card 6)."


@pytest.mark.parametrize("seat", [0, 1, 2, None])
def test_in_plain_mode_everyone_hears_the_second_card_once(seat):
    table, narrator, heard = RiggedGame(seats=3), Narrator(), []
    for places in ((), (1,), (5,), (3,), (7,), (8,)):
        scene = table.flip(*places).scene(seat)
        stage = table.stage(seat)
        scene.page, scene.stamp = "table/ABCD", table.match.turn(seat)
        scene.your_turn = bool(stage.legal)
        scene.log.fresh = sum(len(GAME.narrate(e, stage.names, seat)) for e in stage.fresh)
        heard += narrator.tell(scene)
    for card in ("card 5, the king of hearts", "card 7, the 2 of clubs"):
        assert sum(card in line for line in heard) == 1


def test_cards_keep_their_places():
    def numbers(table):
        lines = to_text(table.scene(), 80, 24).split("\n")
        return [(y, line) for y, line in enumerate(lines) if re.fullmatch(r"[ \d]+", line)]

    table = RiggedGame()
    before = numbers(table)
    assert [line.split() for _, line in before] == [list("1234"), list("5678")]
    assert all(numbers(table.flip(place)) == before for place in (1, 2, 5, 7, 3, 4))


@pytest.mark.parametrize("pairs", range(2, 27))
def test_each_size_is_drawn_as_whole_cards_beside_four_long_names(pairs):
    match = dealt(pairs, seats=4)
    body, prompt = GAME.scene(stage_of(match, match.deciding[0]))
    text = to_text(Scene(page="", stamp=0, title="", body=body, prompt=prompt, log=Log([])), 80, 24)
    assert (text.count("╮"), text.count("Player")) == (2 * pairs, 4)


def test_the_end_by_idle_turns_is_announced():
    table = RiggedGame().flip(*[1, 3] * 18)
    assert table.scene().prompt.endswith("find a pair or a new card: 3.")
    assert "20 turns" in table.flip(*[1, 3] * 3).scene().log.lines[-1].text


@pytest.mark.parametrize(
    ("pairs", "entry", "place"),
    [
        (26, "12", 12),
        (26, " Flip  card 07 ", 7),
        (26, "c", 3),
        (26, "C", 29),
        (12, "C", 3),
        (12, Picked("card-20"), 20),
        (12, Picked("cards", "b"), 2),
    ],
)
def test_a_card_is_named_by_number_letter_or_pick(pairs, entry, place):
    assert GAME.parse(stage_of(dealt(pairs), 0), entry) == Flip(place)


def test_what_names_no_card_turns_none():
    stage = RiggedGame().stage()
    assert [GAME.parse(stage, text) for text in ("", "rules", "²", "9" * 5000)] == [None] * 4
    for entry, reason in (("z", "letter z"), (Picked("cards", "1"), "/"), (Picked("cards"), "/")):
        with pytest.raises(RefusalError, match=reason):
            GAME.parse(stage, entry)
