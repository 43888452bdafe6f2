"""What a form shows first and remembers, and whom each part of the rules is for."""

from cardd.core.games.pikcards import Pikcards
from cardd.protocol.scene import Column, Field, Text, read_scene, walk
from cardd.server.pages.help import help_scene
from support.screens import say
from support.wire import serving


def fields(client):
    """The form's fields by id, and the ids of those that are folded away."""
    widgets = list(walk(read_scene(client.scene).body))
    folds = [each for each in widgets if isinstance(each, Column) and each.folded]
    found = {each.id: each for each in widgets if isinstance(each, Field)}
    return found, {field.id for fold in folds for field in fold.children}


async def test_a_form_holds_the_last_tables_choices_in_sight_but_not_its_password(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "holdem")
    found, folded = fields(ana)
    assert len(found.keys() - folded) == 5 and "option:hands" in folded
    await say(ana, "hands 7", "password sesame", "invite Bo", "create")
    ana = await server.player("ana", scenes=True)
    await say(ana, "holdem")
    found, folded = fields(ana)
    values = [found[id].value for id in ("option:hands", "table:password", "table:invite")]
    assert values == ["7", "", ""] and "option:hands" not in folded
    await ana.do("open", page="new/holdem", seats=3)
    await ana.sync()
    assert fields(ana)[0]["option:hands"].value != "7"


async def test_each_deck_is_described_before_it_is_chosen(tmp_path):
    async with serving(tmp_path, Pikcards()) as server:
        ana = await server.player("ana", scenes=True)
        await say(ana, "pikcards")
        deck = fields(ana)[0]["setup:deck"]
        assert len(deck.about) == len(deck.choices) > 2 and all(deck.about)


def test_the_rules_speak_of_keys_in_a_terminal_and_of_taps_in_a_browser():
    texts = [each for each in walk(help_scene("", Pikcards()).body) if isinstance(each, Text)]
    terminal = " ".join(each.text for each in texts)
    browser = " ".join(each.text if each.touch is None else each.touch for each in texts)
    assert "Tap " in browser and "Tap " not in terminal
    assert [word for word in ("Backspace", "Ctrl", "cardc") if word in browser] == []
    assert "Ctrl-R" in terminal and "With keys" not in terminal
