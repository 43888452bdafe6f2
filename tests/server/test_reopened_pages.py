"""A client that lost its link opens its last scene's `page`, and finds the page as it left it."""

import pytest

from cardd.core.games.pikcards import Pikcards
from cardd.protocol.scene import pickables, read_scene
from cardd.server.pages import forms
from support.wire import serving


async def say(client, *lines):
    for line in lines:
        await client.do("typed", text=line)


async def reopen(server, left):
    client = await server.player("ana", scenes=True)
    await client.do("open", page=left["page"])
    return client


def values(client):
    return {w.id: getattr(w, "value", None) for w in pickables(read_scene(client.scene))}


async def finish_game(server, guesses=4):
    code, *players = await server.table("ana", "bo", options={"endless": True})
    for number in range(guesses):
        await players[number % 2].act(do="guess", digit=number % 3)
    await players[0].do("end", room=code)
    return code


@pytest.mark.parametrize(
    ("page", "lines"),
    [
        ("new/holdem", ["seats 4", "bots 2", "stack 300", "invite Zoë & co?, b/o", "move time 9"]),
        ("new/holdem", ["seats 4", "rules"]),
        ("new/pikcards", ["lanes 3", "deck One of my own"]),
        ("lobby", ["help"]),
        ("leaderboard/guess", ["help"]),
        ("history", ["help"]),
        ("replay/{}", ["next", "next"]),
        ("replay/{}", ["end", "menu"]),
        ("replay/{}", ["next", "rules"]),
    ],
)
async def test_a_page_comes_back_after_a_restart(tmp_path, page, lines):
    async with serving(tmp_path, Pikcards()) as server:
        code = await finish_game(server)
        ana = await reopen(server, {"page": page.format(code)})
        first = ana.scene
        await say(ana, *lines)
        left = ana.scene
    assert left["page"] != first["page"]
    async with serving(tmp_path, Pikcards()) as server:
        back = (await reopen(server, left)).scene
    assert all(back.get(part) == left.get(part) for part in ("page", "body", "prompt", "menu"))


async def test_an_older_page_of_the_history_comes_back(server):
    codes = [await finish_game(server, 0) for _ in range(14)]
    ana = await reopen(server, {"page": "history"})
    await say(ana, "older")
    back = await reopen(server, ana.scene)
    assert values(back) == values(ana) and "newer" in values(back)
    assert sum(f"replay/{code}" in values(back) for code in codes) == 1


async def test_the_setup_form_keeps_what_play_asked_for(tmp_path):
    async with serving(tmp_path, Pikcards()) as server:
        ana = await server.player("ana", scenes=True)
        await ana.do("open", page="play/pikcards", options={"num-lanes": "2"}, bots=["easy"])
        deck = Pikcards().library.decks[1].name
        await say(ana, f"deck {deck}")
        ana = await reopen(server, ana.scene)
        await say(ana, "sit down")
        table = await server.service.lobby.store.table(ana.scene["page"].removeprefix("table/"))
        assert table.options["num_lanes"] == 2 and table.sitters[1].level == "easy"
        assert table.sitters[0].setup["deck"] == deck


@pytest.mark.parametrize("restarted", [False, True])
async def test_no_table_is_made_without_the_password_that_was_typed(server, restarted):
    ana = await reopen(server, {"page": "new/guess"})
    await say(ana, "password swordfish")
    assert b"swordfish" not in ana.received
    if restarted:
        forms._kept_passwords.clear()
    ana = await reopen(server, ana.scene)
    if restarted:
        ana = await reopen(server, ana.scene)
        assert "password again" in (await ana.refused("typed", text="create"))[1]
        await say(ana, "password swordfish")
    await say(ana, "create")
    bo, code = await server.player("bo"), ana.scene["page"].removeprefix("table/")
    assert (await bo.refused("join", room=code))[0] == "password"
    await bo.do("join", room=code, password="swordfish")


@pytest.mark.parametrize(
    "page", ["new/holdem?table:seats=99", "play/holdem?people=x", "replay/{}?step=0"]
)
async def test_a_bad_address_is_refused(server, page):
    page, ana = page.format(await finish_game(server)), await server.player("ana", scenes=True)
    assert (await ana.refused("open", page=page))[0] in ("bad_options", "bad_request", "unreadable")
