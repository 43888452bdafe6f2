"""The history, the leaderboard and the replay viewer, as a person meets them."""

import random

import pytest

from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import read_scene
from cardd.server.catalog import Catalog
from support.guess import GuessGame
from support.wire import serving

GAMES = {hosted.game.name: hosted.game for hosted in Catalog.installed()}


def screen(client):
    scene = read_scene(client.scene)
    assert fits(scene, 80, 24)
    return to_text(scene, 80, 24)


def log(client):
    return [line.text for line in read_scene(client.scene).log.lines]


async def say(client, *lines):
    for line in lines:
        await client.do("typed", text=line)


async def viewer(server, name, code):
    client = await server.player(name, scenes=True)
    await client.do("open", page=f"replay/{code}")
    await client.next(type="scene")
    while "Looking for the worst" in client.scene["prompt"]:
        await client.next(type="scene")
    return client


async def guesses(server, count):
    """Ana ponders in secret, and then they guess in turn."""
    code, *players = await server.table("ana", "bo", options={"endless": True})
    await players[0].act(do="ponder")
    for number in range(count):
        await players[number % 2].act(do="guess", digit=number % 3)
    await players[0].do("end", room=code)
    return code, *players


async def test_each_sees_their_own_view_and_no_trace_of_a_secret_move(server):
    code, *players = await guesses(server, 2)
    own = [player.update["view"]["own"] for player in players]
    for name, digit, steps in ("ana", own[0], 4), ("bo", own[1], 3), ("cy", None, 3):
        client = await viewer(server, name, code)
        assert f"Yours: {digit}" in screen(client) and f"Step 1 of {steps}" in screen(client)
        assert "start of the game" in (await client.refused("typed", text="p"))[1]
        await say(client, "end", "prev")
        assert log(client) == ["ana: 0"] and not read_scene(client.scene).log.fresh
        assert f"1 to {steps}" in (await client.refused("typed", text="9"))[1]


@pytest.mark.parametrize(
    "game", [one if one == "holdem" else pytest.param(one, marks=pytest.mark.slow) for one in GAMES]
)
async def test_every_game_fits_and_looks_the_same_in_both_directions(tmp_path, game):
    dice = random.Random(1)
    async with serving(tmp_path, *GAMES.values(), request_rate=10_000) as server:
        bots = ["random"] * max(1, GAMES[game].min_seats - 1)
        code, ana = await server.table("ana", game=game, bots=bots)
        for _ in range(20):
            if legal := (await ana.my_turn())["legal"]:
                await ana.ask("act", room=code, turn=ana.update["turn"], action=dice.choice(legal))
        await ana.ask("end", room=code)
        for name in "ana", "cy":
            client, seen = await viewer(server, name, code), []
            while True:
                shown = screen(client)
                assert "rules have changed" not in shown
                assert "…" not in shown.splitlines()[-1]
                seen.append((client.scene["prompt"], log(client)[-10:]))
                if (await client.ask("typed", text="n"))["type"] == "error":
                    break
            assert len(seen) > 2 and "Final standings" in log(client)[-1]
            for expected in seen[-2::-1]:
                await say(client, "p")
                assert (client.scene["prompt"], log(client)[-10:]) == expected


async def test_stepping_by_deal(server, monkeypatch):
    # Before a mistake, the prompt tells of that instead.
    monkeypatch.setattr(type(GAMES["holdem"]), "review", lambda *_: ())
    code, *players = await server.table("ana", "bo", game="holdem", options={"hands": 3})
    while players[0].update["status"] != "over":
        for player in players:
            await player.sync()
            if legal := player.update["legal"]:
                await player.act(**legal[0])
    ana = await viewer(server, "ana", code)
    for key, deal in zip("]]n[[[", (2, 3, 3, 3, 2, 1), strict=True):
        await say(ana, key)
        assert f"hand {deal} of 3" in ana.scene["prompt"]
    await say(ana, "next hand", "export")
    assert (await ana.next(type="file"))["name"] == f"holdem-{code}.phhs"


async def test_a_long_game_is_gone_through_from_bookmarks(server, monkeypatch):
    code, *_ = await guesses(server, 130)
    bo = await viewer(server, "bo", code)
    await say(bo, "end")
    applied, apply = [], GuessGame.apply
    monkeypatch.setattr(GuessGame, "apply", lambda *given: applied.append(1) or apply(*given))
    await say(bo, "121")
    assert 0 < len(applied) < 25
    assert log(bo)[-1] == "bo: 2" and len(log(bo)) == 100


async def test_the_log_goes_on_alone_where_the_rules_have_changed(server, monkeypatch):
    code, *_ = await guesses(server, 3)
    apply = GuessGame.apply

    def changed(game, state, seat, action, chance):
        after, told = apply(game, state, seat, action, chance)
        return after, told if seat == 0 else []

    monkeypatch.setattr(GuessGame, "apply", changed)
    bo = await viewer(server, "bo", code)
    await say(bo, "n", "n", "n")
    assert "rules have changed" in screen(bo) and "Yours" not in screen(bo)
    assert log(bo)[:3] == ["ana: 0", "bo: 1", "ana: 2"]
    await say(bo, "2")
    assert "Yours" in screen(bo)


async def test_a_running_game_is_not_replayed_and_a_password_is_asked_for(server):
    code, ana = await server.table("ana", bots=["random"], password="sesame")
    cy = await server.player("cy", scenes=True)
    assert "not over" in (await cy.refused("open", page=f"replay/{code}"))[1]
    await ana.do("end", room=code)
    await cy.do("open", page=f"replay/{code}")
    assert (await cy.refused("typed", text="guess"))[0] == "password"
    await say(cy, "sesame")
    assert "Step 1" in screen(cy)


async def test_from_the_lobby_to_the_leaderboard_the_history_and_an_export(server):
    for _ in range(14):
        code, _, other = await server.table("ana", "名" * 24)
        await other.do("resign", room=code)
    ana = await server.player("ana", scenes=True)
    await say(ana, "leaderboard")
    assert "You are number 1" in screen(ana)
    await say(ana, "holdem")
    assert "No rated game" in screen(ana)
    await say(ana, "back", "history", "lobby", "history", "older")
    assert screen(ana).count("won 0–0") == 1
    assert all(words in screen(ana) for words in ("vs 名", "rated ", "just now"))
    await say(ana, "newer", "a", "export jsonl")
    assert (await ana.next(type="file"))["name"] == f"guess-{code}.jsonl"


async def test_a_stand_in_is_named_as_one_from_its_first_move(server):
    code, ana, bo, cy = await server.table("ana", "bo", "cy", options={"endless": True})
    for player in ana, bo, cy:
        await player.act(do="guess", digit=0)
    await bo.do("leave", room=code)
    await ana.act(do="guess", digit=1)
    await cy.my_turn()
    await ana.do("end", room=code)
    client = await viewer(server, "ana", code)
    await say(client, "next", "next")
    assert log(client) == ["ana: 0", "bo: 0"]
    while "bot for" not in str(log(client)):
        await say(client, "next")
    forwards = log(client)
    await say(client, "prev", "next", "end")
    for lines in forwards, log(client):
        assert lines[:4] == ["ana: 0", "bo: 0", "cy: 0", "ana: 1"]
        assert lines[4].startswith("bot for bo: ")


async def test_the_buy_ins_are_no_hand_of_their_own(tmp_path):
    async with serving(tmp_path, GAMES["holdem"]) as server:
        options = {"buy_in": [200, 1000], "hands": 2}
        code, ana = await server.table("ana", game="holdem", bots=["easy"], options=options)
        while legal := (await ana.my_turn())["legal"]:
            await ana.act(**legal[0])
        assert "hand 1 of 2" in screen(await viewer(server, "ana", code))
