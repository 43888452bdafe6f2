"""A poker table in the server: the time between hands, moves that need no turn, and the sheets."""

import re

import pytest

from support.screens import choices, pick, say, screen

CLOCK = {"move": 60, "bank": 120}


async def after_one_hand(server, *names, clock=CLOCK, **options):
    code, *players = await server.table(*names, game="holdem", clock=clock, options=options)
    while (seat := players[0].update["view"]["to_move"]) is not None:
        await players[seat].act(do="fold")
        await players[0].sync()
    return code, *players


async def hand_number(client):
    await client.sync()
    return client.update["view"]["hand_number"]


@pytest.mark.parametrize(("people", "most"), [(2, 1), (3, 2), (4, 3)])
async def test_the_next_hand_comes_15_seconds_after_most_are_ready(
    mock_clock, wait, server, people, most
):
    _, *players = await after_one_hand(server, *["ana", "bo", "cy", "di"][:people])
    for player in players[:most]:
        await wait(12)
        await player.act(do="ready")
    assert players[most - 1].update["clock"]["seats"][-1]["move"] == 15
    await wait(14)
    assert await hand_number(players[0]) == 1
    await wait(1)
    assert await hand_number(players[0]) == 2
    assert players[0].update["view"]["players"][-1]["status"] == "playing"
    assert [seat["bank"] for seat in players[0].update["clock"]["seats"]] == [120] * people


async def test_half_are_not_most_and_ready_draws_on_no_bank(mock_clock, wait, server):
    _, ana, bo, _, _ = await after_one_hand(server, "ana", "bo", "cy", "di")
    await ana.act(do="ready")
    await bo.act(do="ready")
    await wait(59)
    assert await hand_number(ana) == 1
    await wait(1)
    assert await hand_number(ana) == 2
    assert [seat["bank"] for seat in ana.update["clock"]["seats"]] == [120] * 4


async def test_without_a_clock_the_table_waits(mock_clock, wait, server):
    _, ana, _ = await after_one_hand(server, "ana", "bo", clock=False)
    await ana.act(do="ready")
    await wait(1000)
    assert await hand_number(ana) == 1


@pytest.mark.parametrize("clock", [False, CLOCK, {"move": 2, "bank": 0}])
async def test_auto_deal_needs_no_ready_but_stops_in_a_pause(mock_clock, wait, server, clock):
    code, ana, _ = await after_one_hand(server, "ana", "bo", clock=clock, auto_deal=True)
    await ana.do("pause", room=code)
    await wait(30)
    await ana.do("resume", room=code)
    await wait(3)
    assert await hand_number(ana) == 1
    await wait(1)
    assert await hand_number(ana) == 2


async def test_a_move_that_needs_no_turn_uses_none_and_leaves_the_clock(mock_clock, wait, server):
    options = {"straddle": True}
    code, *players = await server.table("ana", "bo", game="holdem", clock=CLOCK, options=options)
    seat = players[0].update["view"]["to_move"]
    turn = players[seat].update["turn"]
    await wait(70)
    for player in players:
        await player.do("act", room=code, turn=0, action={"do": "straddle"})
    update = await players[seat].my_turn()
    assert (update["turn"], update["clock"]["seats"][seat]["bank"]) == (turn, 110)
    assert all(player["straddles"] for player in update["view"]["players"])


async def test_the_ledger_is_exported_during_play_but_hands_are_not(server):
    code, ana, _ = await after_one_hand(server, "ana", "bo", chip_worth="0.1")
    assert ",5,0.50,," in (await ana.do("export", room=code, format="CSV"))["text"]
    assert "is not over" in (await ana.refused("export", room=code, format="phhs"))[1]


async def test_a_screen_buys_in_tops_up_shows_and_reads_the_sheets(server):
    options = {"buy_in": [100, 500], "chip_worth": "0.01"}
    code, bo = await server.table("bo", game="holdem", seats=2, options=options)
    ana, cy = [await server.player(name, scenes=True) for name in ("ana", "cy")]
    await ana.do("open", page=f"join/{code}")
    await cy.do("open", page=f"table/{code}")
    await say(ana, "buy in 200")
    await bo.act(do="rebuy")
    await say(ana, "top up 400")
    await bo.sync()
    await (bo.act(do="fold") if bo.update["legal"] else say(ana, "fold"))
    await say(ana, "show")
    await bo.sync()
    assert bo.update["view"]["players"][1]["stack"] == 400
    assert bo.update["view"]["players"][1]["cards"]
    assert "room:extra:show" not in choices(ana)
    for viewer in (ana, cy):
        await say(viewer, "ledger")
        assert "pays 0.05 to" in screen(viewer)
        await pick(viewer, "room:file:csv")
        assert (await viewer.next(type="file"))["name"] == f"holdem-{code}.csv"
        await say(viewer, "back", "last hand")
        assert "ana showed" in screen(viewer)
        assert ("You were dealt" in screen(viewer)) == (viewer is ana)
    await say(ana, "back")
    await bo.do("end", room=code)
    await ana.sync()
    assert "pays" in screen(ana)
    await say(ana, "figures")
    assert "Biggest pots" in screen(ana)


@pytest.mark.parametrize("unrated", [False, True])
async def test_only_an_unrated_table_gives_hints(server, unrated):
    code, ana, _ = await server.table("ana", "bo", game="holdem", options={"rebuy": unrated})
    mover = await server.player(("ana", "bo")[ana.update["view"]["to_move"]], scenes=True)
    await mover.do("open", page=f"table/{code}")
    assert ("* Hint" in screen(mover)) == unrated
    if unrated:
        await mover.do("typed", text="hint")
        assert "Pot odds: a call needs 25%." in str(mover.scene["log"])
    else:
        assert "rated" in (await mover.refused("typed", text="hint"))[1]


async def test_the_replay_lists_ones_own_costly_decisions(server):
    code, *players = await server.table("ana", "bo", game="holdem", options={"hands": 1})
    seat = players[0].update["view"]["to_move"]
    await players[seat].act(do="call")
    await players[1 - seat].sync()
    # Whatever the cards, it is a mistake to fold where one could check.
    await players[1 - seat].act(do="fold")
    viewer = await server.player(("ana", "bo")[1 - seat], scenes=True)
    await viewer.do("open", page=f"replay/{code}")
    await viewer.do("typed", text="worst")
    while "Looking for" in screen(viewer):
        await viewer.next(type="scene")
    assert re.search(r"fold with \S+ \S+ Better: stay in, by \d", screen(viewer))
