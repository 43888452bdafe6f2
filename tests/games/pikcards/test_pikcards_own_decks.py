"""A player's decks.json, from their folder to the table: only the chosen deck leaves the client."""

import json
from pathlib import Path

import msgspec
import pytest

from cardd.client.errors import ClientError
from cardd.client.session.player_files import PlayerFiles
from cardd.core.games.pikcards import Pikcards
from cardd.protocol.messages import Pick, Typed
from cardd.protocol.scene import pickables, read_scene
from cardd.server.catalog import HostedGame
from support.wire import serving

GAME = Pikcards()
NAMES = list(GAME.library.cards)
OWN = [{"Name": f"Secret {n}", "cards": NAMES[n : n + 10] * 4} for n in range(4)]
SHIPPED = [deck.name for deck in GAME.library.decks]
INFO = [HostedGame(GAME).info]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("decks.json").write_text(json.dumps({"decks": OWN}))


def decks_in(sent):
    return [deck for deck in OWN if deck["Name"] in json.dumps(msgspec.to_builtins(sent))]


@pytest.mark.parametrize("page", ["new/pikcards", "play/pikcards", "join/{}"])
@pytest.mark.parametrize(
    ("choice", "sent_decks"), [("secret_2", [OWN[2]]), (SHIPPED[0], []), ("random", None)]
)
async def test_a_form_offers_all_and_is_sent_one(tmp_path, page, choice, sent_decks):
    files, sent = PlayerFiles(()), []
    assert files.pack(INFO) == []
    async with serving(tmp_path / "data", GAME) as server:
        code, _ = await server.table("bo", game="pikcards", seats=2)
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page=page.format(code))
        shown = files.add_choices(read_scene(ana.scene))
        (field,) = (widget for widget in pickables(shown) if widget.id == "setup:deck")
        assert field.choices == ["random", *(deck["Name"] for deck in OWN), *SHIPPED]
        for line in "deck Secret 1", f"deck {choice}", "":
            if bring := files.needed_for(Typed(text=line), read_scene(ana.scene)):
                sent.append(bring)
                await ana.do("bring", game=bring.game, setup=bring.setup)
            await ana.do("typed", text=line)
        table = await server.service.lobby.store.table(ana.scene["page"].removeprefix("table/"))
    assert decks_in(sent) == sent_decks or (sent_decks is None and len(decks_in(sent)) == 1)
    assert decks_in(table.sitter(table.seat_of("ana")).setup) == decks_in(sent)


async def test_a_choice_counts_before_its_scene_has_come(tmp_path):
    files = PlayerFiles(())
    files.pack(INFO)
    async with serving(tmp_path / "data", GAME) as server:
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page="new/pikcards")
    scene = read_scene(ana.scene)
    assert not files.needed_for(Pick(widget="setup:deck", stamp=0, text="Secret 3"), scene)
    assert decks_in(files.needed_for(Pick(widget="submit", stamp=0), scene)) == [OWN[3]]


def brought_with(scenario):
    Path("debug.json").write_text(json.dumps(scenario))
    (bring,) = PlayerFiles(["--debug"]).pack(INFO)
    assert not bring.setup
    return bring.options["scenario"], bring.options["scenario_decks"]


def test_a_scenario_is_sent_only_the_decks_that_it_counts_to():
    own_cards = {"deck_index": -1, "Deck Override": NAMES[:3]}
    assert brought_with({"player": {"Deck Index": "3"}, "cpu": own_cards}) == (
        {"player": {"Deck Index": 0}, "cpu": own_cards},
        [OWN[3]],
    )
    scenario, decks = brought_with({"player": {"deck_index": -1}, "cpu": {"deck_index": 2}})
    assert scenario == {"player": {"deck_index": 0}, "cpu": {"deck_index": 1}}
    assert decks[0] in OWN and decks[1:] == [OWN[2]]
    assert brought_with({"current_day": 3})[1] == []
    with pytest.raises(ClientError, match="no deck_index 4: the list has 4"):
        brought_with({"cpu": {"deck_index": 4}})


async def test_an_export_holds_one_deck_of_a_client_that_sent_all(tmp_path):
    async with serving(tmp_path / "data", GAME) as server:
        setup = {"deck": "random", "decks": OWN}
        code, ana = await server.table("ana", game="pikcards", bots=["easy"], setup=setup)
        await ana.do("resign", room=code)
        export = await (await server.player("cy")).do("export", room=code, format="jsonl")
    assert len(decks_in(export["text"])) == 1
