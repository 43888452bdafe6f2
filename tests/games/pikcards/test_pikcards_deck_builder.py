"""The deck builder, from the lobby to a table."""

import json

import pytest

from cardd.core.game import Picked, RefusalError
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.ui.deck_builder import MAX_KEPT
from cardd.protocol.scene import Chart, pickables, read_scene, walk
from support.wire import serving

GAME = Pikcards()
DEN = GAME.library.decks[1]


class Builder:
    """The page without a server. A pick is a widget's id, or that and a text."""

    def __init__(self, *picks, kept=b"", state=()):
        self.kept, self.state = kept, dict(state)
        self.pick(*picks)

    def pick(self, *picks):
        for pick in picks:
            picked = Picked(pick) if isinstance(pick, str) else Picked(*pick)
            assert picked.widget == "back" or self.widgets[picked.widget].pick
            self.kept, self.state = GAME.editor.pick(self.kept, self.state, picked)
        return self

    @property
    def widgets(self):
        return {one.id: one for one in walk(GAME.editor.draw(self.kept, self.state).body)}

    @property
    def cards(self):
        return [name.removeprefix("card:") for name in self.widgets if name.startswith("card:")]

    @property
    def offered(self):
        return list(GAME.editor.choices(self.kept)["deck"])


def test_paging_shows_every_card_once_the_cheapest_first():
    page = Builder("new")
    names = page.cards
    while page.widgets["next"].pick:
        names += page.pick("next").cards
    assert sorted(names) == sorted(GAME.library.cards)
    assert sorted(costs := [GAME.library[name].energy for name in names]) == costs


@pytest.mark.parametrize(
    ("picks", "names"),
    [
        ([("find", "SNAGRET first")], ["Burrowing Snagret"]),
        ([("kind", "area"), ("energy", "1")], ["Base Camp", "Hole of Beasts"]),
        (["next", ("energy", "7+"), ("find", "water")], ["Titan Dweevil", "Waterwraith"]),
        ([("card:Bulborb Larva", "2"), ("show", "in the deck")], ["Bulborb Larva"]),
        ([("show", "in the deck"), ("find", "SNAGRET first")], ["Burrowing Snagret"]),
        (
            [("card:Base Camp", "1"), ("show", "in the deck"), ("card:Base Camp", "0")],
            ["Base Camp"],
        ),
    ],
)
def test_filters(picks, names):
    assert Builder("new", *picks).cards == names


def test_the_curve_counts_copies():
    page = Builder("new", ("card:Bulborb Larva", "3"), ("energy", "7+"), ("card:Waterwraith", "2"))
    (chart,) = (w for w in walk(GAME.editor.draw(page.kept, page.state).body) if type(w) is Chart)
    assert chart.series[0].values == [3, 0, 0, 0, 0, 0, 0, 2]


def test_only_a_whole_deck_is_offered_and_deleting_asks_first():
    page = Builder(f"copy:{DEN.name}")
    assert page.offered == ["My Bulborb Den"]
    assert page.pick(("card:Red Pikmin", "3")).offered == []
    assert page.pick(("card:Red Pikmin", "4"), "delete", "back", "delete", "keep").offered
    assert page.pick("delete", "really_delete").kept == b"[]"


@pytest.mark.parametrize(
    ("pick", "reason"),
    [
        (("name", " "), "1 to 40"),
        (("name", "x" * 41), "1 to 40"),
        (("name", "Random"), "taken"),
        (("name", "tide  pool"), "taken"),
        (("name", "my deck"), "taken"),
        (("card:Bulborb Larva", "5"), "Choose 0, 1, 2, 3 or 4"),
        (("kind", "spell"), "Choose any"),
    ],
)
def test_refusals(pick, reason):
    with pytest.raises(RefusalError, match=reason):
        Builder("new", "back", "new", pick)


def test_only_so_many_decks_are_kept():
    kept = json.dumps([{"name": f"Deck {n}", "cards": []} for n in range(MAX_KEPT)]).encode()
    with pytest.raises(RefusalError, match="Delete one first"):
        Builder("new", kept=kept)


def test_a_card_that_the_host_took_away_stays_until_it_is_taken_out():
    kept = json.dumps([{"name": "Old", "cards": [*DEN.cards[1:], "Newt"]}]).encode()
    page = Builder(kept=kept, state={"deck": "old", "page": "²", "kind": "nonsense"})
    assert (page.offered, page.cards[0]) == ([], "Newt")
    assert page.pick(("card:Newt", "0"), ("card:Bulborb Larva", "2")).offered == ["Old"]


def test_a_deck_from_the_players_file_comes_before_a_kept_one():
    setup = {"deck": "my bulborb den", "decks": [{"name": "My Bulborb Den", "cards": []}]}
    assert GAME.editor.complete(Builder(f"copy:{DEN.name}").kept, setup) == setup


def deck_choices(player):
    return next(w.choices for w in pickables(read_scene(player.scene)) if w.id == "setup:deck")


@pytest.mark.parametrize("page", ["new/pikcards", "play/pikcards", "join/{}"])
async def test_a_kept_deck_outlasts_the_server_is_played_and_stays_private(tmp_path, page):
    async with serving(tmp_path, GAME) as server:
        ana = await server.player("ana", scenes=True)
        for line in "deck builder", "copy bulborb den", "name Secret", "red pikmin 0":
            await ana.do("typed", text=line)
        await ana.do("typed", text="show all cards")
        await ana.do("open", page=ana.scene["page"])
        await ana.do("typed", text="blue pikmin 4")
    async with serving(tmp_path, GAME) as server:
        code, _ = await server.table("bo", game="pikcards", seats=2)
        ana, cy = [await server.player(name, scenes=True) for name in ("ana", "cy")]
        for player in ana, cy:
            await player.do("open", page=page.format(code))
        assert deck_choices(ana) == [*deck_choices(cy), "Secret"]
        await cy.do("typed", text="deck Secret")
        assert "unknown deck" in (await cy.refused("typed", text=""))[1]
        for line in "deck secret", "deck builder", "back", "":
            await ana.do("typed", text=line)
        table = await server.service.lobby.store.table(ana.scene["page"].removeprefix("table/"))
        assert "Secret" in str(ana.scene) or table.status == "waiting"
        watcher = await server.player("di", scenes=True)
        await watcher.do("open", page=f"table/{table.code}")
    (deck,) = table.sitter(table.seat_of("ana")).setup["decks"]
    assert sorted(deck["cards"]) == sorted(
        c.replace("Red Pikmin", "Blue Pikmin") for c in DEN.cards
    )
    assert b"Secret" not in watcher.received
