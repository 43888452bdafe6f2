"""Making, joining and playing at tables, by updates."""

import random
import threading

import pytest
import trio

from support.guess import Guess, GuessGame
from support.wire import serving, settle

ENDLESS = {"endless": True}


def names(update):
    return [seat["name"] for seat in update["seats"]]


async def test_a_bot_that_picks_from_legal_finishes_a_game(server):
    ana, picker = await server.player("ana"), random.Random(1)
    joined = await ana.do("create", game="holdem", options={"hands": 10}, seats=2, bots=["easy"])
    assert joined["seat"] == 0
    while (update := await ana.my_turn())["status"] != "over":
        await ana.act(**picker.choice(update["legal"]))

    assert update["result"]["players"] == ["ana", "Easy bot"]
    assert sum(update["result"]["scores"]) == 0 and min(update["result"]["ranks"]) == 1
    seq = 0
    for each in ana.take("update"):
        seq += len(each["events"])
        assert each["seq"] == seq
    assert (await server.player("ana")).welcome["rooms"] == []


async def test_people_sit_from_the_first_seat_and_bots_from_the_last(server):
    code, ana = await server.table("ana", seats=4, bots=["random"])
    assert (ana.update["status"], ana.update["view"]) == ("waiting", None)
    assert names(ana.update) == ["ana", None, None, "Random bot"]
    bo = await server.player("bo")
    assert (await bo.do("list"))["rooms"] == [
        {"room": code, "game": "guess", "status": "waiting", "host": "ana"}
        | {"players": ["ana", "Random bot"], "free_seats": 2, "locked": False}
        | {"commitment": ana.update["fairness"]["commitment"]}
    ]
    assert (await bo.do("join", room=code))["seat"] == 1
    assert await bo.refused("start", room=code) == (
        "not_allowed",
        "Only the host, ana, may start the game.",
    )
    await ana.do("add_bot", room=code, level="random")
    assert ana.update["status"] == "playing"
    assert names(ana.update) == ["ana", "bo", "Random bot 2", "Random bot"]


async def test_the_host_starts_with_those_who_are_there(server):
    code, ana = await server.table("ana", seats=4)
    assert "needs 2 players" in (await ana.refused("start", room=code))[1]
    await ana.do("add_bot", room=code)
    await ana.do("start", room=code)
    assert (ana.update["status"], names(ana.update)) == ("playing", ["ana", "Random bot"])
    assert (await (await server.player("bo")).refused("join", room=code))[0] == "room_full"


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"game": "holdum"}, "no_game", 'Did you mean "holdem"?'),
        ({"seats": 10}, "bad_options", "2 to 9 players, not 10"),
        ({"seats": 2, "bots": ["easy", "easy"]}, "bad_options", "3 players do not fit in 2"),
        ({"bots": ["genius"]}, "bad_options", "random, easy, medium, hard"),
        ({"options": {"hand": 3}}, "bad_options", 'Did you mean "hands"?'),
        ({"options": {"stack": -1}}, "bad_options", "`stack`"),
        ({"options": {"blinds": [10, 5]}}, "bad_options", "small blind"),
        ({"setup": {"deck": 1}}, "bad_options", 'no setup field "deck"'),
    ],
)
async def test_a_table_that_cannot_be_made_says_why(server, fields, code, words):
    ana = await server.player("ana")
    refusal = await ana.refused("create", **{"game": "holdem"} | fields)
    assert refusal[0] == code and words in refusal[1]
    assert (await ana.do("list"))["rooms"] == []


async def test_a_repeated_key_makes_one_room(server):
    ana, bo = await server.player("ana"), await server.player("bo")
    rooms = [(await who.do("create", game="guess", key="k"))["room"] for who in (ana, ana, bo)]
    assert rooms[0] == rooms[1] != rooms[2]


async def test_a_code_is_never_used_again(server, monkeypatch):
    monkeypatch.setattr("cardd.server.rooms.lobby.new_code", lambda length: "B" * length)
    first, ana = await server.table("ana", seats=2)
    await ana.do("end", room=first)
    assert (first, (await ana.do("create", game="guess"))["room"]) == ("BBBB", "BBBBB")
    assert await ana.refused("join", room=first) == ("no_room", "Table BBBB has closed.")


async def test_open_rooms_per_player_are_limited(tmp_path):
    async with serving(tmp_path, max_rooms=2) as server:
        theirs, _ = await server.table("bo", seats=2)
        code, ana = await server.table("ana", seats=2)
        await ana.do("create", game="guess")
        assert (await ana.refused("create", game="guess"))[0] == "limit"
        assert (await ana.refused("join", room=theirs))[0] == "limit"
        await ana.do("leave", room=code)
        await ana.do("join", room=theirs)


async def test_wrong_moves_are_refused_and_the_turn_stays(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)

    async def refusal(player, turn=1, **action):
        return await player.refused("act", room=code, turn=turn, action=action)

    assert await refusal(bo, do="guess", digit=1) == ("not_your_turn", "It is not your turn.")
    assert await refusal(ana, do="guess", digit=7) == ("illegal", "You cannot do that now.")
    assert "`digit`" in (await refusal(ana, do="guess", digit="one"))[1]
    assert 'no action "fly"' in (await refusal(ana, do="fly"))[1]
    assert (await refusal(ana, turn=2, do="ponder"))[0] == "stale"
    assert (await refusal(await server.player("cy"), do="ponder"))[0] == "not_allowed"
    assert (await ana.refused("act", room="NONE", turn=1, action={}))[0] == "no_room"
    await ana.act(do="guess", digit=1)
    assert ana.update["turn"] == 2


async def test_the_last_move_sent_again_counts_once(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    move = {"room": code, "turn": 1, "action": {"do": "guess", "digit": 1}}
    await ana.do("act", **move)
    await bo.act(do="guess", digit=2)
    await ana.do("act", **move)
    assert (ana.update["turn"], ana.update["seq"]) == (2, 3)
    assert (await ana.refused("act", **move | {"action": {"do": "ponder"}}))[0] == "stale"
    await ana.act(do="ponder")
    assert (await ana.refused("act", **move))[0] == "stale"


async def test_ok_comes_before_the_update(server):
    code, ana, _ = await server.table("ana", "bo")
    ana.inbox.clear()
    await ana.send("act", room=code, turn=1, action={"do": "ponder"})
    await ana.sync()
    assert [message["type"] for message in ana.inbox] == ["ok", "update"]


async def test_two_seats_press_ready_together(server):
    code, *players = await server.table("ana", "bo", game="holdem")
    await next(player for player in players if player.update["legal"]).act(do="fold")
    turns = [(await player.my_turn())["turn"] for player in players]
    async with trio.open_nursery() as nursery:
        for player, turn in zip(players, turns, strict=True):
            nursery.start_soon(
                lambda p=player, t=turn: p.do("act", room=code, turn=t, action={"do": "ready"})
            )
    await players[0].sync()
    assert players[0].update["view"]["phase"].lower() == "preflop"


async def test_a_decision_that_another_players_leaving_replaces_is_a_new_turn(server):
    code, *players = await server.table("ana", "bo", "cy", game="holdem")
    first = next(player for player in players if player.update["legal"])
    await first.act(do="fold")
    for player in players:
        await player.sync()
    deciding = next(player for player in players if player.update["legal"])
    await next(player for player in players if player not in (first, deciding)).do(
        "leave", room=code
    )
    assert ((await deciding.my_turn())["legal"], deciding.update["turn"]) == ([{"do": "ready"}], 2)
    assert (await deciding.refused("act", room=code, turn=1, action={"do": "call"}))[0] == "stale"


async def test_finished_rooms_do_not_pile_up_on_one_connection(server):
    ana = await server.player("ana")
    for _ in range(30):
        await ana.do(
            "end", room=(await ana.do("create", game="guess", bots=["random"], watch=None))["room"]
        )
    await settle()
    assert len(server.service.rooms.tasks) == 9


class Undrawable(GuessGame):
    name = "undrawable"

    def scene(self, stage):
        assert stage.view.to_move == 0, "a bug in the picture"
        return super().scene(stage)


async def test_a_fault_in_one_watchers_scene_does_not_end_the_game(tmp_path):
    async with serving(tmp_path, Undrawable()) as server:
        code, ana, bo = await server.table("ana", "bo", game="undrawable", options=ENDLESS)
        cy = await server.player("cy", scenes=True)
        await cy.do("join", room=code, watch=True)
        await ana.act(do="guess", digit=1)
        await bo.act(do="guess", digit=1)
        await cy.sync()
        assert "The game is kept" in cy.scene["body"]["text"]


async def test_a_secret_move_sends_the_others_nothing(server):
    code, ana, bo = await server.table("ana", "bo")
    cy = await server.player("cy")
    assert (await cy.do("join", room=code, watch=True))["seat"] is None
    assert (cy.update["view"]["own"], cy.update["seq"], cy.update["legal"]) == (None, 0, [])
    await bo.sync()
    bo.inbox.clear(), cy.inbox.clear()
    await ana.act(do="ponder")
    await bo.sync(), await cy.sync()
    assert bo.inbox == cy.inbox == []


async def test_a_rejoin_holds_the_events_since(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await ana.act(do="guess", digit=3)
    await bo.act(do="guess", digit=4)
    await bo.close()
    await ana.act(do="ponder")
    assert [seat["connected"] for seat in ana.update["seats"]] == [True, False]
    await ana.act(do="guess", digit=2)

    bo = await server.player("bo")
    for since, digits in ((2, [4, 2]), (4, []), (99, [])):
        await bo.do("join", room=code, since=since)
        assert [event["digit"] for event in bo.update["events"]] == digits
    await bo.do("join", room=code)
    assert [event["type"] for event in bo.update["events"]] == ["dealt", *["guessed"] * 3]
    assert (bo.update["seq"], bo.update["turn"]) == (4, 2)


async def test_fifty_race_for_the_last_seat(server):
    code, _ = await server.table("host", seats=2)
    racers, answers = [await server.player(f"racer {n}") for n in range(50)], []

    async def race(racer):
        answer = await racer.ask("join", room=code)
        answers.append(answer.get("code", answer["type"]))

    async with trio.open_nursery() as nursery:
        for racer in racers:
            nursery.start_soon(race, racer)
    assert sorted(answers) == ["joined"] + ["room_full"] * 49


async def test_a_bot_plays_on_for_one_who_leaves_until_they_return(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await ana.do("leave", room=code)
    update = await bo.my_turn()
    assert update["host"] == "bo"
    assert (update["seats"][0]["bot"], update["seats"][0]["left"]) == (True, True)
    assert (await ana.do("join", room=code))["seat"] == 0
    assert ana.update["seats"][0]["bot"] is False
    await ana.do("leave", room=code)
    await bo.do("leave", room=code)
    await bo.do("join", room=code, watch=True)
    assert bo.update["status"] == "over"


async def test_those_who_resign_rank_last_and_the_last_one_left_wins(server):
    code, ana, bo, cy = await server.table("ana", "bo", "cy", options=ENDLESS)
    await ana.do("resign", room=code)
    assert (await bo.my_turn())["seats"][0]["bot"]
    assert (await ana.refused("act", room=code, turn=2, action={"do": "ponder"}))[
        0
    ] == "not_allowed"
    await cy.do("resign", room=code)
    assert cy.update["result"]["ranks"] == [3, 1, 2]


async def test_a_late_joiner_gets_a_new_seat_and_is_in_the_result(server):
    code, ana, bo, _ = await server.table("ana", "bo", "cy", game="holdem")
    di = await server.player("di")
    assert (await di.refused("join", room=code))[0] == "room_full"
    await ana.do("leave", room=code)
    assert (await di.do("join", room=code))["seat"] == 3
    await di.do("sit_out", room=code)
    await bo.do("end", room=code)
    assert bo.update["result"]["players"] == ["ana", "bo", "cy", "di"]
    assert sum(bo.update["result"]["scores"]) == 0 and bo.update["legal"] == []


async def test_a_table_of_bots_plays_for_a_watcher(server):
    ana = await server.player("ana")
    await ana.do("create", game="holdem", options={"hands": 2}, bots=["hard", "medium"], watch=True)
    assert (await ana.my_turn())["result"]["players"] == ["Hard bot", "Medium bot"]


class Brittle(GuessGame):
    name = "brittle"
    bots = {  # noqa: RUF012
        "easy": lambda sight, chance: Guess(0),
        "medium": lambda *_: 1 / 0,
        "hard": lambda *_: Guess(99),
    }

    def apply(self, state, seat, action, chance):
        assert action != Guess(4), "a bug in the rules"
        return super().apply(state, seat, action, chance)


async def test_a_fault_in_the_rules_ends_that_room_alone(tmp_path, caplog):
    async with serving(tmp_path, Brittle()) as server:
        code, ana, bo = await server.table("ana", "bo", game="brittle")
        _, cy, _ = await server.table("cy", "di")
        move = {"turn": 1, "action": {"do": "guess", "digit": 4}}
        assert (await ana.refused("act", room=code, **move))[0] == "fault"
        assert (await bo.next(type="error"))["room"] == code
        await bo.next(status="over")
        await cy.act(do="ponder")
        assert (await bo.refused("join", room=code))[0] == "no_room"
    assert f"Room {code} failed" in caplog.text and "a bug in the rules" in caplog.text


@pytest.mark.parametrize("level", ["medium", "hard"])
async def test_a_bot_that_fails_gets_the_default_move(tmp_path, caplog, level):
    async with serving(tmp_path, Brittle()) as server:
        code, ana = await server.table("ana", game="brittle", bots=[level], options=ENDLESS)
        await ana.act(do="guess", digit=1)
        assert (await ana.my_turn())["events"] == [{"type": "guessed", "seat": 1, "digit": 0}]
    assert code in caplog.text


async def test_one_names_many_tables_push_no_friends_down_the_list(server):
    ana, bo = await server.player("ana"), await server.player("bo")
    await bo.do("create", game="guess")
    for _ in range(31):
        await ana.do("create", game="guess")
    assert [room["host"] for room in (await bo.do("list"))["rooms"][:3]] == ["ana", "bo", "ana"]


@pytest.mark.parametrize("way", ["create", "join", "add_bot", "start"])
async def test_a_game_that_starts_slowly_starts_beside_the_event_loop(server, monkeypatch, way):
    threads, start = [], GuessGame.start

    def noting_its_thread(*given):
        threads.append(threading.current_thread())
        return start(*given)

    monkeypatch.setattr(GuessGame, "start", noting_its_thread)
    monkeypatch.setattr(GuessGame, "starts_slowly", lambda *_: True)
    ana, bots = await server.player("ana"), ["random"] * (way in ("create", "start"))
    made = await ana.do("create", game="guess", seats=2 + (way == "start"), bots=bots)
    if way != "create":
        asker = await server.player("bo") if way == "join" else ana
        await asker.do(way, room=made["room"])
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()
