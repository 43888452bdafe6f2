"""Tournaments through the protocol: creating, seating, absence, restarts and what is refused."""

import csv
import json

import pytest
import trio

from cardd.core.games.triad import Triad
from cardd.server.tournaments import report
from support.wire import serving, settle

QUICK = {"game": "holdem", "format": "freezeout", "options": {"stack": 60}, "table_size": 3}
LEVELS = [{"blinds": [5, 10], "seconds": 600}]


async def entered(server, *names, **terms):
    players = [await server.player(name) for name in names]
    code = (await players[0].do("create_tournament", **terms))["code"]
    for player in players[1:]:
        await player.do("register", tournament=code)
    return code, *players


async def play_until_over(player, choose=lambda legal: legal[-1]):
    """Plays at each table that it is given. Returns the final standings and those tables."""
    rooms, answered = [], set()
    while True:
        if not player.inbox:
            assert await player.read()
        message = player.inbox.pop(0)
        if message["type"] == "joined":
            rooms.append(message["room"])
        elif message["type"] == "tournament" and message["status"] == "over":
            return message, rooms
        elif message["type"] == "update" and message["legal"]:
            assert message["room"] == rooms[-1]
            if (turn := (message["room"], message["turn"])) not in answered:
                answered.add(turn)
                await player.send(
                    "act", room=turn[0], turn=turn[1], action=choose(message["legal"])
                )


async def all_play(players, **how):
    results = []

    async def play(player):
        results.append(await play_until_over(player, **how))

    with trio.fail_after(120):
        async with trio.open_nursery() as nursery:
            for player in players:
                nursery.start_soon(play, player)
    assert all(final == results[0][0] for final, _ in results)
    return results[0][0], [rooms for _, rooms in results]


async def ticks(wait, seconds):
    for _ in range(0, seconds, 3):
        await wait(3)


async def make_moves(players, count):
    while count:
        await settle()
        for player in players:
            await player.sync()
            if count and player.update and player.update["legal"]:
                await player.act(**player.update["legal"][0])
                count -= 1


async def test_a_freezeout_goes_from_three_tables_to_a_winner_and_into_its_season(server):
    terms = QUICK | {"levels": LEVELS, "buy_in": 20, "payouts": [50, 30, 20], "season": "Winter"}
    names = ["ana", "bo", "cy", "di", "=ed"]
    code, *players = await entered(server, *names, bots=["easy", "random"], **terms)
    before = await players[1].do("standings", tournament=code.lower())
    assert (before["status"], len(before["standings"]), before["pool"]) == ("registering", 7, 140)
    assert (await players[1].refused("start_tournament", tournament=code))[0] == "not_allowed"
    await players[0].do("start_tournament", tournament=code)
    final, rooms = await all_play(players)
    rows = final["standings"]
    assert (rows[0]["score"], rows[0]["prize"], sum(row["prize"] for row in rows)) == (420, 70, 140)
    assert len({room for own in rooms for room in own}) >= 3

    season = await server.service.lobby.store.tournaments.season("WINTER")
    people = {row["name"]: row for row in rows if not row["bot"]}
    assert {row.name: (row.points, row.net) for row in season} == {
        name: (round(10 * (7 / row["place"]) ** 0.5), row["prize"] - 20)
        for name, row in people.items()
    }
    info = await server.service.tournaments[code].info()
    table = list(csv.reader(report.export(info, "csv").splitlines()))
    assert table[0] == ["place", "name", "score", "prize"] and "'=ed" in [row[1] for row in table]
    assert json.loads(report.export(info, "json"))["standings"] == rows
    await settle()
    assert (await server.player("bo")).welcome["rooms"] == []
    assert (await players[0].do("leaderboard", game="holdem"))["leaders"] == []


@pytest.mark.parametrize("format", ["knockout", "round_robin", "swiss"])
async def test_a_plug_in_for_two_has_every_format(server, format):
    terms = {"game": "guess", "format": format, "options": {"digits": 2}, "bots": ["random"]}
    code, *players = await entered(server, "ana", "bo", "cy", "di", **terms)
    await players[0].do("start_tournament", tournament=code)
    digits = iter(range(10_000))
    final, _ = await all_play(players, choose=lambda legal: legal[next(digits) % 3 % 2])
    played = [game for game in final["games"] if game["room"]]
    assert len(played) == {"knockout": 4, "round_robin": 10, "swiss": 6}[format]
    for game in played:
        result = (await server.service.lobby.store.table(game["room"])).result
        assert (result.players, [2 - rank for rank in result.ranks]) == (
            game["players"],
            game["points"],
        )


@pytest.mark.parametrize(
    ("terms", "reason"),
    [
        ({"payouts": [50, 30]}, "add up to 80"),
        ({"payouts": [110, -10]}, "above 0"),
        ({"payouts": [float("nan")]}, "above 0"),
        ({"game": "guess"}, "needs a game of chips"),
        ({"format": "league"}, "league"),
        ({"levels": [{"blinds": [5, 10], "seconds": 0}]}, "needs a length"),
        ({"levels": [{"blinds": [10, 5], "seconds": 9}]}, "small blind"),
        ({"levels": [{"seconds": 9}]}, "last level needs blinds"),
        ({"levels": []}, "last level needs blinds"),
        ({"reentries": 1}, "needs late entry"),
        ({"table_size": 10}, "2 to 9"),
        ({"format": "swiss", "levels": LEVELS}, "Only a freezeout"),
        ({"format": "swiss", "options": {"rebuy": True}}, "no end of its own"),
        ({"bots": ["genius"]}, "no bot"),
        ({"clock": {"move": 0}}, "needs a clock"),
    ],
)
async def test_settings_that_cannot_work_are_refused_with_the_reason(server, terms, reason):
    ana = await server.player("ana")
    usual = {"game": "holdem", "format": "freezeout"}
    assert reason in (await ana.refused("create_tournament", **usual | terms))[1]


async def test_the_field_has_a_limit_a_password_and_a_way_out(server, monkeypatch):
    monkeypatch.setattr("cardd.core.tournament.director.MAX_ENTRANTS", 3)
    code, ana = await entered(server, "ana", password="sesame", bots=["easy"], **QUICK)
    bo, cy = await server.player("bo"), await server.player("cy")
    for password in None, "wrong":
        assert (await bo.refused("register", tournament=code, password=password))[0] == "password"
    for _ in range(2):
        await bo.do("register", tournament=code, password="sesame")
    assert (await cy.refused("register", tournament=code, password="sesame"))[0] == "limit"
    assert (await bo.refused("withdraw", tournament=code, name="ana"))[0] == "not_allowed"
    await ana.do("withdraw", tournament=code)
    await settle()
    rows = (await cy.do("register", tournament=code, password="sesame"))["standings"]
    assert sorted(row["name"] for row in rows) == ["Easy bot", "bo", "cy"]
    assert (await ana.refused("standings", tournament="TZZZ"))[0] == "no_room"


async def test_an_absent_player_pays_blinds_and_is_folded_at_once(mock_clock, wait, server):
    code, ana, bo = await entered(server, "ana", "bo", levels=LEVELS, **QUICK)
    await bo.close()
    await ana.do("start_tournament", tournament=code)
    room = (await ana.next(type="joined", tournament=code))["room"]
    await ticks(wait, 9)
    for request in "sit_out", "end", "pause", "resign", "claim_win":
        assert (await ana.refused(request, room=room))[0] == "not_allowed"
    await ana.do("join", room=room)
    ana.inbox[:] = [{"type": "joined", "room": room}, ana.update]
    # She only calls, so he could check for nothing.
    final, _ = await play_until_over(ana, lambda legal: legal[1])
    assert not any(b"check" in move for move in await server.service.lobby.store.moves(room, 0))
    assert [(row["name"], row["score"]) for row in final["standings"]] == [("ana", 120), ("bo", 0)]


async def test_the_level_clock_stops_in_a_pause_with_nobody_there_and_while_down(
    mock_clock, wait, tmp_path
):
    async def left(player):
        return (await player.do("standings", tournament=code))["level"]["left"]

    terms = QUICK | {"levels": LEVELS, "clock": {"move": 5000, "bank": 0}}
    async with serving(tmp_path) as server:
        code, ana, bo = await entered(server, "ana", "bo", **terms)
        await ana.do("start_tournament", tournament=code)
        await ticks(wait, 30)
        await ana.do("pause_tournament", tournament=code)
        await ticks(wait, 30)
        assert await left(bo) == 570
        await ana.do("resume_tournament", tournament=code)
        await ana.close(), await bo.close()
        await ticks(wait, 30)
        assert await left(await server.player("spectator")) == 570
    await wait(1000)
    async with serving(tmp_path) as server:
        bo = await server.player("bo")
        assert (await bo.next(type="joined"))["tournament"] == code
        assert await left(bo) == 570
        assert (await bo.next(type="update"))["view"]["hand_number"] == 1


async def test_one_who_does_not_appear_forfeits_after_three_minutes_and_is_then_withdrawn(
    mock_clock, wait, tmp_path
):
    async with serving(tmp_path, Triad()) as server:
        terms = {"game": "triad", "format": "round_robin", "bots": ["random"] * 3}
        host = await server.player("host")
        code = (await host.do("create_tournament", watch=True, **terms))["code"]
        ghost = await server.player("ghost")
        await ghost.do("register", tournament=code)
        await ghost.close()
        await host.do("start_tournament", tournament=code)
        await ticks(wait, 174)
        games = (await host.do("standings", tournament=code))["games"]
        [waiting] = [game for game in games if "ghost" in game["players"]]
        assert waiting["points"] is None
        assert len(await server.service.lobby.store.moves(waiting["room"], 0)) == 1
        await ticks(wait, 210)
        final = await host.next(type="tournament", status="over")
        last = final["standings"][-1]
        assert (last["name"], last["score"], last["out"]) == ("ghost", 0, True)
        assert sum(bool(g["room"]) for g in final["games"] if "ghost" in g["players"]) == 2


async def test_the_host_withdraws_an_entrant_corrects_a_result_and_ends_it(server):
    terms = {"game": "guess", "format": "round_robin", "options": {"endless": True}}
    code, ana, bo, cy, _ = await entered(server, "ana", "bo", "cy", "di", **terms)
    await ana.do("start_tournament", tournament=code)
    await bo.next(type="joined")
    await ana.do("withdraw", tournament=code, name="BO")
    await bo.next(type="update", status="over")
    told = await bo.next(type="tournament")
    assert [row["name"] for row in told["standings"] if row["out"]] == ["bo"]
    assert (await bo.refused("register", tournament=code))[0] == "kicked"
    lost = next(g for g in (await cy.do("standings", tournament=code))["games"] if g["points"])
    assert (await cy.refused("correct", tournament=code, number=lost["number"]))[0] == "not_allowed"
    await ana.do("correct", tournament=code, number=lost["number"], winner="bo")
    await ana.do("end_tournament", tournament=code)
    final = await cy.next(type="tournament", status="over")
    assert (
        "bo wins" in final["notes"][-2]
        and final["games"][0 if final["games"][0]["corrected"] else 1]["corrected"]
    )
    assert next(row for row in final["standings"] if row["name"] == "bo")["score"] == 1
    await cy.next(type="update", status="over")


async def test_a_ladder_goes_on_while_bots_come_and_go(mock_clock, wait, server):
    async def play_one_game(*players):
        for player in players:
            await player.next(type="joined")
            await player.sync()
        while players[0].update["status"] != "over":
            for player in players:
                await player.sync()
                if player.update["legal"]:
                    await player.act(do="guess", digit=player.update["turn"] % 2)
        await settle()

    terms = {"game": "guess", "format": "ladder", "options": {"digits": 2}}
    code, ana = await entered(server, "ana", **terms)
    await ana.do("start_tournament", tournament=code)
    for name in "bo", "cy", "bo":
        other = await server.player(name)
        await other.do("register", tournament=code)
        await wait(2)
        await play_one_game(ana, other)
        await other.close()
        await wait(2)
    info = await ana.do("standings", tournament=code)
    assert [set(game["players"]) - {"ana"} for game in info["games"]] == [{"bo"}, {"cy"}, {"bo"}]
    assert info["status"] == "playing" and len({row["score"] for row in info["standings"]}) == 3


async def test_a_cash_game_counts_towards_its_season(server):
    ana = await server.player("ana")
    assert "cash game" in (await ana.refused("create", game="guess", season="Winter"))[1]
    code, ana, bo = await server.table(
        "ana", "bo", game="holdem", options={"rebuy": True}, season="Winter"
    )
    folder = ana if ana.update["legal"] else bo
    await folder.act(do="fold")
    await ana.do("end", room=code)
    rows = await server.service.lobby.store.tournaments.season("winter")
    assert [(row.points, row.net, row.events) for row in rows] == [(0, 5, 1), (0, -5, 1)]
    assert rows[1].name == folder.welcome["name"]


@pytest.mark.parametrize(
    ("who", "request_type", "fields", "loser"),
    [
        (0, "withdraw", {"name": "bo"}, "ana"),
        (0, "end_tournament", {}, "ana"),
        (0, "correct", {"number": 1, "winner": "ana"}, "ana"),
        (1, "withdraw", {}, "bo"),
    ],
)
async def test_whoever_cuts_a_game_short_loses_the_rated_game(
    tmp_path, who, request_type, fields, loser
):
    async with serving(tmp_path, Triad()) as server:
        code, *players = await entered(server, "ana", "bo", game="triad", format="knockout")
        await players[0].do("start_tournament", tournament=code)
        await make_moves(players, 6)
        await players[who].do(request_type, tournament=code, **fields)
        result = (await players[0].next(type="update", status="over"))["result"]
        assert [result["players"][seat] for seat in result["forfeits"]] == [loser]
        leaders = (await players[0].do("leaderboard", game="triad"))["leaders"]
        assert leaders[-1]["name"] == loser


@pytest.mark.parametrize("first", [0, 1])
async def test_the_first_to_leave_a_table_loses(tmp_path, first):
    async with serving(tmp_path, Triad()) as server:
        code, *players = await entered(server, "ana", "bo", game="triad", format="knockout")
        await players[0].do("start_tournament", tournament=code)
        await make_moves(players, 1)
        for player in players[first], players[1 - first]:
            await player.do("leave", room=player.update["room"])
        final = await players[0].next(type="tournament", status="over")
        assert final["standings"][1]["name"] == ["ana", "bo"][first]


async def test_a_freezeout_that_is_ended_is_paid_by_chips_and_gives_no_points(server):
    terms = {"game": "holdem", "format": "freezeout", "buy_in": 1000, "season": "Winter"}
    code, ana, bo = await entered(server, "ana", "bo", levels=LEVELS, **terms)
    await ana.do("start_tournament", tournament=code)
    await make_moves([ana, bo], 1)
    await settle()
    await ana.do("end_tournament", tournament=code)
    rows = (await ana.do("standings", tournament=code))["standings"]
    assert [(row["score"], row["prize"]) for row in rows] == [(1005, 1005), (995, 995)]
    season = await server.service.lobby.store.tournaments.season("Winter")
    assert [(row.points, row.net) for row in season] == [(0, 5), (0, -5)]
    assert "is over" in (await bo.refused("withdraw", tournament=code))[1]


async def test_a_host_who_plays_cannot_keep_it_paused(mock_clock, wait, server):
    code, ana, bo = await entered(server, "ana", "bo", levels=LEVELS, **QUICK)
    await ana.do("start_tournament", tournament=code)
    await ana.do("pause_tournament", tournament=code)
    await ticks(wait, 291)
    assert (await bo.refused("resume_tournament", tournament=code))[0] == "not_allowed"
    await ticks(wait, 15)
    await bo.do("resume_tournament", tournament=code)
    assert "play must come first" in (await ana.refused("pause_tournament", tournament=code))[1]


async def test_a_ladder_leaves_alone_one_who_came_for_something_else(mock_clock, wait, server):
    terms = {"game": "guess", "format": "ladder", "options": {"digits": 2}}
    code, ana, bo = await entered(server, "ana", "bo", **terms)
    await bo.close()
    await ana.do("start_tournament", tournament=code)
    bo = await server.player("bo")
    await bo.do("create", game="guess")
    await ticks(wait, 9)
    assert (await ana.do("standings", tournament=code))["games"] == []
    await bo.close()
    bo = await server.player("bo")
    await ticks(wait, 9)
    assert (await bo.next(type="joined"))["tournament"] == code


async def test_bots_play_on_when_the_last_person_is_knocked_out_and_gone(
    mock_clock, wait, tmp_path
):
    async with serving(tmp_path, Triad()) as server:
        terms = {"game": "triad", "format": "knockout", "bots": ["random"] * 3}
        code, ana = await entered(server, "ana", **terms)
        await ana.do("start_tournament", tournament=code)
        await ana.do("leave", room=(await ana.next(type="joined"))["room"])
        await ana.close()
        for _ in range(100):
            await ticks(wait, 3)
        assert (await server.service.tournaments[code].info()).status == "over"


async def test_a_table_that_is_closed_as_it_is_made_is_not_left_waiting(mock_clock, wait, server):
    code, ana, _ = await entered(server, "ana", "bo", game="guess", format="knockout")
    await ana.send("start_tournament", tournament=code)
    await ana.send("withdraw", tournament=code)
    await ticks(wait, 9)
    assert await server.service.lobby.store.waiting_codes() == []


async def test_a_freezeout_ends_when_all_have_withdrawn(mock_clock, wait, server):
    code, ana, bo = await entered(server, "ana", "bo", levels=LEVELS, **QUICK)
    await ana.do("start_tournament", tournament=code)
    for player in ana, bo:
        await player.do("withdraw", tournament=code)
    assert "have withdrawn" in (await ana.next(type="tournament", status="over"))["notes"][-1]


async def test_asking_twice_to_end_a_game_is_not_the_consent_of_one_who_dropped(server):
    code, ana, bo = await server.table("ana", "bo", game="guess", options={"endless": True})
    await ana.do("end", room=code, ask=True)
    await bo.close()
    await settle()
    assert "nobody here" in (await ana.refused("end", room=code, ask=True))[1]
