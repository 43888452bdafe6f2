"""A tournament as its host and guests meet it on their screens."""

import pytest

from cardd.core.games.pikcards import Pikcards
from cardd.protocol.scene import read_scene, walk
from cardd.server.net.site import Site
from cardd.server.pages import forms
from support.screens import choices, pick, say, screen
from support.wire import serving, settle


@pytest.fixture
async def server(tmp_path):
    async with serving(tmp_path, site=Site("http://127.0.0.1:7000")) as running:
        yield running


async def until(player, condition):
    await player.sync()
    while not condition(player.scene):
        assert await player.read()


async def at_a_table(player):
    await until(player, lambda scene: any(item["id"] == "tournament" for item in scene["menu"]))
    return player.scene["page"].split("/")[1]


async def hosted(server, *lines, guests=("bo",)):
    ana = await server.player("ana", scenes=True)
    await say(ana, "tournaments", *lines, "create")
    code = ana.scene["page"].removeprefix("tournament/")
    others = [await server.player(name, scenes=True) for name in guests]
    for guest in others:
        await guest.do("open", page=f"join/{code}")
    return code, ana, *others


async def test_a_poker_night_takes_four_choices_and_ends_in_a_deal(server):
    code, ana, bo = await hosted(server, "poker night", "texas", "buy-in 20", "season Winter")
    assert "You will be taken to your table" in screen(bo)
    await say(ana, "link")
    assert f"http://127.0.0.1:7000/t/{code}" in screen(ana)
    await say(ana, "back", "structure")
    assert "5/10" in screen(ana) and "1,000 chips" in screen(ana)
    await say(ana, "back", "start")
    assert await at_a_table(ana) == await at_a_table(bo)
    assert "Level 1" in [timer["name"] for timer in bo.scene["timers"]]

    await pick(ana, "tournament")
    assert "Level 1: 5/10" in screen(ana) and "prize pool 40" in screen(ana)
    await say(ana, "deal", "offer this deal")
    await say(ana if ana.scene.get("your_turn") else bo, "fold")
    for player in ana, bo:
        await until(player, lambda scene: "A deal is on offer" in scene["prompt"])
        await pick(player, "deal")
        await say(player, "agree")
    await until(bo, lambda scene: "The tournament is over. You finished" in scene["prompt"])
    await bo.do("open", page="tournaments")
    await say(bo, "winter")
    assert "√(entrants ÷ place)" in screen(bo) and "ana" in screen(bo)


async def test_one_who_comes_back_to_an_old_page_is_taken_to_their_table(server):
    code, ana, bo = await hosted(server, "knockout", "guess")
    await bo.close()
    await say(ana, "start")
    room = await at_a_table(ana)
    bo = await server.player("bo", scenes=True)
    await bo.do("open", page=f"tournament/{code}")
    await settle()
    assert await at_a_table(bo) == room


async def test_the_host_corrects_a_result_which_the_cross_table_shows(server):
    code, ana, bo = await hosted(server, "round robin", "guess")
    await say(ana, "start")
    await at_a_table(bo)
    await say(bo, "resign", "yes")
    await until(ana, lambda scene: "You finished 1st of 2" in scene["prompt"])
    assert "room:rematch" not in choices(ana)
    await say(ana, "standings", "tournament page", "correct a result")
    await pick(ana, "game/1")
    await say(ana, "bo wins")
    await bo.do("open", page=f"tournament/{code}")
    await bo.sync()
    assert "The host corrected game 1" in screen(bo) and "You finished 1st of 2" in screen(bo)
    await say(bo, "games")
    rows = [line.split() for line in screen(bo).splitlines()]
    assert ["1", "bo", "·", "1"] in rows and ["2", "ana", "0", "·"] in rows
    await say(bo, "back", "export", "csv")
    assert (await bo.next(type="file"))["text"].splitlines()[1] == "1,bo,1,0"


async def test_a_password_guards_entry_and_the_tables_but_an_entrant_gives_it_once(server):
    lines = "knockout", "guess", "password sesame", "bots 2", "endless on", "i play off"
    _, ana, bo = await hosted(server, *lines)
    await bo.sync()
    await say(bo, "sesame")
    await say(ana, "start")
    await until(ana, lambda scene: "Watch" in str(scene["body"]))
    watch = next(choice for choice in choices(ana) if choice.startswith("watch/"))
    await pick(ana, watch)
    assert "watching" in ana.scene["title"]
    cy = await server.player("cy")
    assert (await cy.refused("join", room=watch[6:], watch=True))[0] == "password"


@pytest.mark.parametrize(
    ("line", "reason"),
    [("payouts 60 30", "add up to 90"), ("payouts half", "per cents"), ("levels 5-10", "25/50")],
)
async def test_the_form_says_what_cannot_work(server, line, reason):
    ana = await server.player("ana", scenes=True)
    await say(ana, "tournaments", "poker night", "texas", line)
    assert reason in (await ana.refused("typed", text="create"))[1]


async def test_a_form_comes_back_as_it_was_but_asks_for_a_forgotten_password(server):
    ana = await server.player("ana", scenes=True)
    await say(
        ana, "tournaments", "poker night", "texas", "levels 5/10, break, 10/20/2", "password x"
    )
    address, ana = ana.scene["page"], await server.player("ana", scenes=True)
    forms._kept_passwords.clear()  # As after a restart.
    await ana.do("open", page=address)
    assert "password again" in (await ana.refused("typed", text="create"))[1]
    await say(ana, "password x", "create", "structure")
    assert "a break" in screen(ana) and "10/20, ante 2" in screen(ana)


async def test_a_tournament_gives_no_hints(server):
    _, ana, bo = await hosted(server, "poker night", "texas")
    await say(ana, "start")
    assert await at_a_table(ana) == await at_a_table(bo)
    mover = ana if ana.scene.get("your_turn") else bo
    assert "room:hint" not in choices(mover)
    assert (await mover.ask("typed", text="hint"))["type"] == "error"


async def test_the_form_offers_the_servers_clock_and_the_hosts_own_decks(tmp_path):
    game = Pikcards()
    async with serving(tmp_path, game, move_time=17) as server:
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page="edit/pikcards")
        await say(ana, "copy tide pool")
        await ana.do("open", page="new/pikcards")
        decks = field(ana, "setup:deck")["choices"]
        await ana.do("open", page="lobby")
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page="host/knockout/pikcards")
        assert field(ana, "more:move_time")["value"] == "17"
        assert field(ana, "setup:deck")["choices"] == decks
        [own] = set(decks) - set(game.setup_choices({})["deck"])
        await pick(ana, "setup:deck", own)
        await say(ana, "create")
        assert ana.scene["page"].startswith("tournament/")


def field(player, name):
    found = next(w for w in walk(read_scene(player.scene).body) if w.id == name)
    return {"value": found.value, "choices": list(found.choices)}


async def test_a_freezeout_refuses_an_option_that_it_would_not_use(server):
    ana, terms = await server.player("ana"), {"game": "holdem", "format": "freezeout"}
    _, reason = await ana.refused("create_tournament", options={"straddle": True}, **terms)
    assert "straddle" in reason
    await ana.do("create_tournament", options={"straddle": False, "stack": 500}, **terms)


async def test_the_lobby_lists_a_tournament_as_soon_as_it_is_made(server):
    bo = await server.player("bo", scenes=True)
    code, _ = await hosted(server, "swiss", "guess", guests=())
    await until(bo, lambda scene: code in str(scene["body"]))
    await say(bo, code.lower())
    assert "You will be taken to your table" in screen(bo)


async def test_one_who_steps_away_is_told_that_play_goes_on(server):
    _, ana, _ = await hosted(server, "poker night", "texas")
    await say(ana, "start")
    await at_a_table(ana)
    await say(ana, "lobby")
    assert "goes on without you" in screen(ana)


async def test_one_who_withdraws_from_the_table_has_no_place_while_they_have_chips(server):
    _, ana, bo, _ = await hosted(server, "poker night", "texas", guests=("bo", "cy"))
    await say(ana, "start")
    await at_a_table(bo)
    await say(bo, "withdraw", "yes")
    assert "You have withdrawn" in bo.scene["prompt"] and "3 entrants" in screen(bo)


async def test_a_form_names_its_format_and_the_option_that_has_no_end(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "tournaments", "knockout", "texas", "rebuy on")
    assert "hold'em knockout" in ana.scene["title"]
    assert "With Rebuy a game has no end" in (await ana.refused("typed", text="create"))[1]
