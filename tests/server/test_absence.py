"""Nobody is charged for time that they could not use, and the server makes up no result."""

import shutil

import trio

from cardd.core.games.backgammon import Backgammon
from cardd.core.games.triad import Triad
from support.screens import choices, log, pick, say, screen
from support.wire import serving, settle

ENDLESS = {"endless": True}
QUICK = {"move": 10, "bank": 0}


async def look(server, code):
    """The table as a spectator finds it."""
    spectator = await server.player("spectator")
    await spectator.do("join", room=code, watch=True)
    return spectator.update


async def play(players, count):
    for _ in range(count):
        for player in players:
            await player.sync()
        mover = next(player for player in players if player.update["legal"])
        await mover.act(**mover.update["legal"][0])
    for player in players:
        await player.sync()


async def test_a_game_that_everyone_has_left_waits_for_them(mock_clock, wait, tmp_path):
    async with serving(tmp_path, Triad(), Backgammon()) as server:
        for game, options in ("triad", {}), ("backgammon", {"match": 3, "cube": True}):
            code, ana, bo = await server.table("ana", "bo", game=game, options=options)
            await play([ana, bo], 4)
            before = await look(server, code)
            await ana.close(), await bo.close()
            for _ in range(20):
                await wait(200)
            after = await look(server, code)
            assert after["adjourned"] and "adjourned" not in before
            assert (after["status"], after["seq"]) == ("playing", before["seq"])
            assert not any(seat["away"] for seat in after["seats"])


async def test_a_clock_stops_with_the_last_one_out_and_goes_on_from_there(mock_clock, wait, server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await wait(20)
    await ana.close(), await bo.close()
    await wait(500)
    bo = await server.player("bo")
    await bo.do("join", room=code)
    assert bo.update["clock"]["seats"][0] == {"running": True, "move": 40, "bank": 120}


async def test_after_a_restart_only_a_player_wakes_the_game(mock_clock, wait, tmp_path):
    async with serving(tmp_path) as server:
        code, *_ = await server.table("ana", "bo", options=ENDLESS, clock=QUICK)
        ana = await server.player("ana")
        await ana.do("join", room=code)
        await ana.do("lock", room=code, password="sesame")
    async with serving(tmp_path) as server:
        cy, di = await server.player("cy"), await server.player("di")
        assert (await cy.refused("join", room=code, password="wrong"))[0] == "password"
        await wait(11)
        await di.do("join", room=code, watch=True, password="sesame")
        await wait(11)
        await di.sync()
        assert (di.update["seq"], di.update["adjourned"]) == (0, True)
        await (await server.player("bo")).do("join", room=code)
        await wait(11)
        await di.sync()
        assert di.update["seq"] == 1


async def test_house_bots_wait_for_their_person_or_for_a_spectator(mock_clock, wait, tmp_path):
    async with serving(tmp_path, bot_pause=5) as server:
        for watch in (False, True):
            ana = await server.player("ana", scenes=True)
            table = {"game": "guess", "options": ENDLESS, "bots": ["random"] * 2, "watch": watch}
            code = (await ana.do("create", **table))["room"]
            if not watch:
                await say(ana, "0")
            await ana.close()
            moves = len(await server.service.lobby.store.moves(code, 0))
            for _ in range(3):
                await wait(6)
            assert len(await server.service.lobby.store.moves(code, 0)) == moves
            ana = await server.player("ana", scenes=True)
            await ana.do("open", page=f"table/{code}")
            await wait(6)
            assert len(await server.service.lobby.store.moves(code, 0)) > moves


async def test_the_last_one_present_is_not_timed_out_again_and_again(mock_clock, wait, server):
    _, ana = await server.table("ana", bots=["random"], options=ENDLESS, clock=QUICK)
    await ana.act(do="ponder")
    for _ in range(6):
        await wait(11)
    await ana.sync()
    assert (ana.update["turn"], ana.update["adjourned"]) == (3, True)
    assert not ana.update["seats"][0]["away"]
    await ana.act(do="guess", digit=0)
    await ana.my_turn()
    assert ana.update["turn"] == 4 and ana.update["clock"]["seats"][0]["running"]


async def test_two_who_walk_away_from_their_screens_get_no_result(mock_clock, wait, tmp_path):
    async with serving(tmp_path, Triad()) as server:
        _, ana, bo = await server.table("ana", "bo", game="triad", clock=QUICK)
        await play([ana, bo], 4)
        for _ in range(30):
            await wait(11)
        await ana.sync()
        assert (ana.update["status"], ana.update["adjourned"]) == ("playing", True)


async def test_a_freeze_is_charged_to_nobody(mock_clock, wait, server):
    async with trio.open_nursery() as nursery:
        nursery.start_soon(server.service.lobby.uptime.run)
        code, ana, bo = await server.table("ana", "bo", options=ENDLESS, clock=QUICK)
        for _ in range(19):
            await wait(0.5)
        await wait(180)
        await ana.do("act", room=code, turn=1, action={"do": "guess", "digit": 3})
        assert ana.update["events"] == [{"type": "guessed", "seat": 0, "digit": 3}]
        for _ in range(21):
            await wait(0.5)
        await bo.sync()
        assert bo.update["turn"] == 2
        nursery.cancel_scope.cancel()


async def at_screens(server, **table):
    ana, cleo = [await server.player(name, scenes=True) for name in ("ana", "Cleo")]
    code = (await ana.do("create", game="guess", seats=2, options=ENDLESS, **table))["room"]
    await cleo.do("join", room=code)
    for player in ana, cleo, ana, cleo:
        await say(player, "1")
    return code, ana, cleo


async def test_whoever_is_left_alone_claims_the_win_or_waits(mock_clock, wait, server):
    code, ana, cleo = await at_screens(server)
    assert (await ana.refused("claim_win", room=code))[0] == "not_allowed"
    await say(cleo, "leave table")
    assert "This counts as a loss." in screen(cleo)
    await say(cleo, "yes")
    await say(ana, "1")
    await wait(1000)
    await ana.sync()
    assert "Cleo has left. Claim the win, play on against a bot, or wait." in screen(ana)
    assert not ana.scene.get("your_turn")
    await pick(ana, "room:claim_win")
    assert "you win, since Cleo forfeited" in screen(ana)
    [won], [lost] = [(await one.do("history"))["games"] for one in (ana, cleo)]
    assert won["rating_change"] > 0 > lost["rating_change"]


async def test_a_stand_in_is_named_as_one_for_its_own_moves_alone(server):
    code, ana, cleo = await at_screens(server)
    await cleo.do("leave", room=code)
    await say(ana, "1", "play on")
    while not ana.scene.get("your_turn"):
        await ana.read()
    await cleo.do("join", room=code)
    await say(ana, "1")
    await say(cleo, "1")
    await ana.sync()
    heard = log(ana)
    await ana.do("open", page=f"table/{code}")
    await ana.sync()
    for lines in heard, log(ana):
        movers = [line.split(":")[0] for line in lines if ":" in line]
        assert movers[1::2] == ["Cleo", "Cleo", "bot for Cleo", "Cleo"]


async def test_a_long_pause_is_anyones_to_end_and_cannot_be_renewed(mock_clock, wait, server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await ana.do("pause", room=code)
    await wait(299)
    assert (await bo.refused("resume", room=code))[0] == "not_allowed"
    await ana.do("resume", room=code)
    await ana.do("pause", room=code)
    await wait(2)
    await bo.do("resume", room=code)
    assert (await ana.refused("pause", room=code))[0] == "not_allowed"
    await ana.act(do="guess", digit=0)
    await ana.do("pause", room=code)


async def test_a_player_may_host_once_the_host_has_been_gone_two_minutes(mock_clock, wait, server):
    ana, bo = await server.player("ana"), await server.player("bo", scenes=True)
    table = {"game": "holdem", "options": {"rebuy": True}, "seats": 3, "bots": ["easy"]}
    code = (await ana.do("create", clock=False, **table))["room"]
    await bo.do("join", room=code)
    await say(bo, "menu")
    await ana.close()
    await wait(119)
    assert (await bo.refused("end", room=code))[0] == "not_allowed"
    assert "room:end" not in choices(bo)
    await wait(2)
    await bo.sync()
    await pick(bo, "room:end")
    assert "This ends the game for everyone, unrated." in screen(bo)
    await pick(bo, "room:yes")
    assert bo.scene["over"]


async def test_one_who_sits_out_for_good_has_forfeited(mock_clock, wait, server):
    code, ana, bo = await server.table("ana", "bo", game="holdem")
    await ana.do("sit_out", room=code)
    while movers := [one for one in (ana, bo) if await one.sync() or one.update["legal"]]:
        await movers[0].act(**movers[0].update["legal"][0])
    await wait(299)
    assert (await bo.refused("claim_win", room=code))[0] == "not_allowed"
    await wait(2)
    assert (await ana.refused("claim_win", room=code))[0] == "not_allowed"
    await bo.do("claim_win", room=code)
    assert bo.update["result"]["ranks"] == [2, 1]


async def test_chat_outlives_a_crash(tmp_path):
    async with serving(tmp_path / "data") as server:
        code, ana, _ = await server.table("ana", "bo")
        await ana.do("chat", room=code, text="Back in five")
        await settle()
        shutil.copytree(tmp_path / "data", tmp_path / "crashed")
    async with serving(tmp_path / "crashed") as server:
        bo = await server.player("bo", scenes=True)
        await bo.do("join", room=code)
        assert "» ana: Back in five" in log(bo)
