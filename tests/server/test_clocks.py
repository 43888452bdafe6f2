"""Turn clocks, on a mock clock that jumps only when it is told to."""

import time

from cardd.server.store.sqlite import Sqlite
from support.wire import serving

ENDLESS = {"endless": True}


def times(client, seat):
    clock = client.update["clock"]["seats"][seat]
    return clock["running"], clock["move"], clock["bank"]


async def test_there_is_a_clock_among_people_and_none_against_bots_or_on_request(server):
    _, ana, _ = await server.table("ana", "bo")
    assert (ana.update["clock"]["move"], ana.update["clock"]["bank"]) == (60, 120)
    assert (await server.table("cy", bots=["random"]))[1].update["clock"] is None
    assert (await server.table("cy", "di", clock=False))[1].update["clock"] is None
    _, cy = await server.table("cy", bots=["random"], clock={"move": 5, "bank": 0})
    assert cy.update["clock"]["seats"][1] is None and cy.update["clock"]["move"] == 5


async def test_the_bank_pays_for_slow_moves_and_a_reconnect_resets_nothing(
    mock_clock, wait, server
):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await wait(100)
    await ana.close()
    ana = await server.player("ana")
    await ana.do("join", room=code)
    assert (times(ana, 0), times(ana, 1)) == ((True, 0, 80), (False, 60, 120))
    await ana.act(do="guess", digit=0)
    await wait(59)
    await bo.act(do="guess", digit=0)
    assert (times(bo, 0), times(bo, 1)) == ((True, 60, 80), (False, 60, 120))


async def test_the_clock_of_one_who_is_gone_runs_and_three_timeouts_seat_a_bot(
    mock_clock, wait, server
):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS, clock={"move": 10, "bank": 5})
    await ana.close()
    await wait(14)
    await wait(1)
    await bo.sync()
    assert (bo.update["clock"]["seats"][0]["bank"], times(bo, 1)[2]) == (0, 5)
    while not bo.update["seats"][0]["away"]:
        await (bo.act(do="guess", digit=0) if bo.update["legal"] else wait(10))
        await bo.sync()
    assert bo.update["seats"][0]["bot"]
    await bo.my_turn()
    await bo.act(do="guess", digit=0)
    await bo.my_turn()

    ana = await server.player("ana")
    await ana.do("join", room=code)
    assert ana.update["turn"] >= 5
    assert (ana.update["seats"][0]["bot"], ana.update["seats"][0]["away"]) == (False, False)


async def test_a_move_of_ones_own_ends_a_run_of_timeouts(mock_clock, wait, server):
    _, ana, bo = await server.table("ana", "bo", options=ENDLESS, clock={"move": 10, "bank": 0})
    await ana.act(do="ponder")
    for in_person in (False, False, True, False, False):
        await (ana.act(do="guess", digit=0) if in_person else wait(10))
        await bo.act(do="guess", digit=0)
    assert not bo.update["seats"][0]["away"]


async def test_in_holdem_time_checks_or_folds_and_then_sits_the_player_out(
    mock_clock, wait, server
):
    clock = {"move": 10, "bank": 0}
    code, ana, *others = await server.table("ana", "bo", "cy", game="holdem", clock=clock)
    events = []
    while ana.update["view"]["players"][0]["status"] != "not_dealt":
        for player in others:
            await player.sync()
        mover = next((player for player in others if player.update["legal"]), None)
        if mover:
            await mover.act(**next(a for a in mover.update["legal"] if a["do"] != "fold"))
        else:
            # Once she is away her turn passes by itself, and a jump would be charged to the next.
            await wait(0 if ana.update["seats"][0]["away"] else 10)
        await ana.sync()
        events += [event for update in ana.take("update") for event in update["events"]]
    done = {event["type"] for event in events if event.get("seat") == 0}
    assert "sat_out" in done and not done & {"called", "raised"}
    await ana.do("sit_in", room=code)
    assert ana.update["view"]["players"][0]["presence"] == "sitting_in"
    assert not ana.update["seats"][0]["away"]


async def test_a_pause_stops_the_clock_and_asks_again_afterwards(mock_clock, wait, server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await wait(20)
    assert (await bo.refused("pause", room=code))[0] == "not_allowed"
    await ana.do("pause", room=code)
    await wait(290)
    assert (ana.update["status"], ana.update["legal"]) == ("paused", [])
    assert (await ana.refused("act", room=code, turn=1, action={"do": "ponder"}))[0] == "stale"
    assert (await bo.refused("resume", room=code))[0] == "not_allowed"
    await ana.do("resume", room=code)
    assert (ana.update["turn"], times(ana, 0)) == (2, (True, 40, 120))

    await ana.do("pause", room=code)
    await ana.close()
    await bo.do("resume", room=code)


async def test_downtime_is_charged_to_nobody(mock_clock, wait, tmp_path):
    async with serving(tmp_path) as server:
        code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
        await wait(90)
        await ana.act(do="guess", digit=0)
        await ana.do("pause", room=code)
        await ana.do("resume", room=code)
    await wait(10_000)
    async with serving(tmp_path) as server:
        bo = await server.player("bo")
        await bo.do("join", room=code)
        assert (times(bo, 0), times(bo, 1)) == ((False, 60, 90), (True, 60, 120))
        assert bo.update["turn"] == 2


async def test_a_broke_player_whose_time_runs_out_sits_out_and_buys_nothing(
    mock_clock, wait, server, monkeypatch
):
    table = {"game": "holdem", "options": {"rebuy": True}, "clock": {"move": 10, "bank": 0}}
    code, *players = await server.table("ana", "bo", **table)
    while not (broke := [p for p in players if p.update["legal"] == [{"do": "rebuy"}]]):
        mover = next(player for player in players if player.update["legal"])
        await mover.act(**mover.update["legal"][-1])
        for player in players:
            await player.sync()
    [broke], seat = broke, broke[0].update["seat"]
    # The outcome must not depend on how quick the disk is.
    transact = Sqlite._transact
    monkeypatch.setattr(Sqlite, "_transact", lambda *given: time.sleep(0.1) or transact(*given))
    await wait(11)
    await broke.sync()
    own = broke.update["view"]["players"][seat]
    assert (own["stack"], own["presence"]) == (0, "sitting_out")
    assert broke.update["seats"][seat]["away"]
    await broke.do("sit_in", room=code)
    assert broke.update["legal"] == [{"do": "rebuy"}]
