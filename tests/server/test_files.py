"""Files that players and hosts give a game, through a frame that knows no game."""

import json
from pathlib import Path
from typing import Annotated, Any

import pytest
from msgspec import Meta

from cardd.client.errors import ClientError, UsageError
from cardd.client.session.player_files import PlayerFiles
from cardd.core.game import LocalFile, Record
from cardd.server.catalog import HostedGame
from support.guess import GuessGame, View
from support.wire import serving


class Setup(Record, frozen=True):
    deck: Annotated[str, Meta(description="Which.")] = "any"
    decks: Any = ()


class Stocked(GuessGame):
    """Its view shows the material that it runs on."""

    name, setup_type = "stocked", Setup
    local_files = (
        LocalFile("decks", "decks.json", "setup", "decks", "", automatic=True, chosen_by="deck"),
        LocalFile("debug", "debug.json", "options", "digits", "", player_name="debug"),
        LocalFile("keys", "passwords.json", "options", "endless", "", automatic=True),
    )

    def __init__(self, stock=b"1"):
        self.stock = stock

    def material(self):
        return self.stock

    def with_material(self, material):
        return Stocked(material)

    def setup_choices(self, setup):
        return {"deck": ["any", *(deck["name"] for deck in setup.get("decks", ()))]}

    def view(self, state, seat):
        return View(int(self.stock), state.to_move, state.winner)


async def test_a_table_keeps_the_material_that_it_began_with(tmp_path):
    async with serving(tmp_path, Stocked(b"1")) as server:
        code, *_ = await server.table("ana", "bo", game="stocked")
    async with serving(tmp_path, Stocked(b"2")) as server:
        _, ana, _ = await server.table("ana", "bo", game="stocked")
        assert ana.update["view"]["own"] == 2
        await ana.do("join", room=code)
        assert ana.update["view"]["own"] == 1


async def test_what_is_brought_fills_the_form_and_has_a_limit(tmp_path):
    async with serving(tmp_path, Stocked()) as server:
        ana = await server.player("ana", scenes=True)
        await ana.do("bring", game="stocked", setup={"decks": [{"name": "Mine"}]})
        await ana.do("open", page="play/stocked")
        assert '"choices": ["any", "Mine"]' in json.dumps(ana.scene)
        for request in ("bring", "create"):
            refusal = await ana.refused(request, game="stocked", setup={"decks": "x" * 50_000})
            assert refusal[0] == "limit" and "48 KiB" in refusal[1]


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def packed(*words, player="", game="stocked", **chosen):
        files = PlayerFiles(words, game, chosen)
        files.player = player
        brought = files.pack([HostedGame(Stocked()).info])
        return [bring.options | bring.setup for bring in brought] or files.complaint

    return packed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_deck_list_is_brought_however_it_was_saved(pack, encoding):
    Path("decks.json").write_bytes('\r\n[{"name": "Zoë"}]\r\n'.encode(encoding))
    assert pack(deck="zoë") == [{"decks": [{"name": "Zoë"}]}]


def test_a_flag_or_a_name_brings_a_file(pack):
    Path("debug.json").write_text("3")
    Path("other.json").write_text("4")
    assert not pack()
    assert pack("--debug") == pack(player="Debug") == [{"digits": 3}]
    assert pack("--debug", "other.json") == pack("--debug=other.json") == [{"digits": 4}]


def test_a_server_cannot_help_itself_to_a_file(pack):
    Path("passwords.json").write_text("true")
    assert not pack()
    with pytest.raises(UsageError, match="needs a file"):
        pack("--keys")


def test_only_the_chosen_entry_of_a_list_is_sent(pack):
    decks = [{"Name": f"Deck {n}", "cards": ["x" * 20] * 40} for n in range(100)]
    Path("decks.json").write_text(json.dumps(decks))
    assert pack(deck=" deck 7") == [{"decks": [decks[7]]}]
    assert not pack() and not pack(deck="Another")
    (drawn,) = pack(deck="any")[0]["decks"]
    assert drawn in decks
    Path("decks.json").write_text(json.dumps({"name": "Huge", "cards": ["x" * 50_000]}))
    with pytest.raises(ClientError, match="48 KiB"):
        pack()


def test_faults_are_named(pack):
    with pytest.raises(ClientError, match=r"debug\.json: cannot be read: No such file"):
        pack("--debug")
    with pytest.raises(UsageError, match=r"No such option: --debgu\. .* --debug"):
        pack("--debgu")
    Path("decks.json").write_text('[\n"a",\n]')
    with pytest.raises(ClientError, match="no comma before a closing bracket"):
        pack()
    assert "was not brought: line" in pack(game=None)
