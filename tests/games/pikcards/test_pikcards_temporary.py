"""Effects that last until the end of the round, and flavour text."""

import pytest

from cardd.core.game import RefusalError
from cardd.core.games.pikcards.cards.library import shipped_library
from cardd.core.games.pikcards.cards.wording import card_text
from cardd.core.games.pikcards.formats.reader import FileReader
from cardd.core.games.pikcards.ui.scene import printed
from support.pikcards_position import Position, card, on

ROUND = {"until": "end_of_round"}


def spell(name, do, **keys):
    effect = {"do": do, "target": {"who": "chosen"}, **keys}
    return card(name, "exploration", choose={}, abilities=[on("played", effect)])


CARDS = (
    card("Ant", attack=2, health=3, traits=["swarm"]),
    spell("Rage", "change_stats", attack=3, health=2, defense=1, **ROUND),
    spell("Daze", "change_stats", attack=-5, **ROUND),
    spell("Grow", "change_stats", attack=1),
    spell("Shrink", "change_stats", attack=-9),
    spell("Sting", "damage", amount=4),
    spell("Hop", "give", tags=["up_high"], **ROUND),
    spell("Fly", "give", tags=["up_high"]),
    spell("Scatter", "take", tags=["swarm"], **ROUND),
    spell("Ground", "take", tags=["up_high"], **ROUND),
)


def after(*spells):
    table = Position(*CARDS).put(0, 0, "Ant")
    for name in spells:
        table.play(name, target=(0, 0))
    return table


def stats(table):
    ant = table.minion(0, 0)
    return ant and (ant.attack, ant.health, ant.defense, ant.traits)


@pytest.mark.parametrize(
    ("spells", "today", "tomorrow"),
    [
        (["Rage"], (5, 5, 1, ("swarm",)), (2, 3, 0, ("swarm",))),
        (["Rage", "Grow", "Rage"], (9, 7, 2, ("swarm",)), (3, 3, 0, ("swarm",))),
        (["Daze"], (0, 3, 0, ("swarm",)), (2, 3, 0, ("swarm",))),
        (["Rage", "Shrink"], (0, 5, 1, ("swarm",)), (0, 3, 0, ("swarm",))),
        (["Rage", "Sting"], (5, 2, 1, ("swarm",)), None),
        (["Hop", "Scatter"], (2, 3, 0, ("up_high",)), (2, 3, 0, ("swarm",))),
        (["Hop", "Fly"], (2, 3, 0, ("up_high", "swarm")), (2, 3, 0, ("up_high", "swarm"))),
        (["Fly", "Ground"], (2, 3, 0, ("swarm",)), (2, 3, 0, ("up_high", "swarm"))),
    ],
)
def test_it_counts_in_the_night_and_is_gone_by_morning(spells, today, tomorrow):
    table = after(*spells)
    assert stats(table) == today
    assert stats(table.night()) == tomorrow
    assert table.health == (20, 20 - today[0])
    assert stats(table.night()) == tomorrow


def test_the_end_of_rounds_triggers_still_see_it():
    blast = {"do": "damage", "target": {"who": "me"}, "amount": {"count": "attack"}}
    table = Position(*CARDS, card("Bomb", attack=1, abilities=[on("end_of_round", blast)]))
    assert table.put(0, 0, "Bomb").play("Rage", target=(0, 0)).night().health == (16, 16)


def test_the_text_says_how_long():
    assert card_text(CARDS[6])[1] == "Give the chosen minion Up High until the end of the round."


@pytest.mark.parametrize("key", ["flavour", "Flavor"])
def test_flavour_is_shown_as_one_line_of_plain_text(key):
    def read(text):
        return FileReader(shipped_library()).with_set(
            {"cards": [{"name": "Newt", "health": 1, key: text}]}
        )["Newt"]

    assert printed(read("Damp,\nand\x1b proud.")).detail[-1].text == "“Damp, and proud.”"
    with pytest.raises(RefusalError, match=r'flavour \(card "Newt"\): has more than 200'):
        read("x" * 201)
