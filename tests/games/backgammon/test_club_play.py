"""Money sessions, offers to resign, the match clock and a player's preferences."""

import pytest
import trio
from msgspec.structs import replace

from cardd.core.chance import Chance
from cardd.core.conformance import check_game
from cardd.core.game import RefusalError
from cardd.core.games.backgammon import Backgammon, rules
from cardd.core.games.backgammon.rules import (
    ACCEPT,
    BEAVER,
    REFUSE,
    ROLL,
    SKIP,
    OfferResignation,
    Options,
)
from cardd.core.games.backgammon.ui.entry import Preferences
from cardd.protocol.cells import to_text
from cardd.protocol.scene import read_scene
from support.rigged_backgammon import GAME, START, RiggedGame, position_id
from support.wire import serving, settle

HOME = {1: 2, 2: 2, 3: 3, 4: 3, 5: 3, 6: 2}


@pytest.fixture
async def server(tmp_path):
    async with serving(tmp_path, Backgammon(), bot_pause=0) as running:
        yield running


def screen(client):
    return to_text(read_scene(client.scene), 80, 24)


async def say(client, *lines):
    for line in lines:
        await client.do("typed", text=line)


async def at_screen(server, name, code):
    client = await server.player(name, scenes=True)
    await client.do("open", page=f"table/{code}")
    await client.sync()
    return client


# Money


@pytest.mark.parametrize(
    ("options", "entries", "points"),
    [
        ({}, [], 1),
        ({"jacoby": False}, [], 2),
        ({}, ["double", "take"], 4),
        ({}, ["double", "beaver", "take"], 8),
    ],
)
def test_a_gammon_for_money(options, entries, points):
    table = RiggedGame({1: 1}, {6: 15}, (2, 1), money=2, **options)
    assert table.enter(*entries, "roll", "1/off").state.score == (points, 0)


def test_a_beaver_keeps_the_cube_and_dropping_it_costs_the_double():
    table = RiggedGame(START, money=3).enter("double", "beaver")
    assert (GAME.deciding(table.state), BEAVER in table.stage(0).legal) == ((0,), False)
    assert "Ben beavers. Take and play for 4, or drop and lose 2." in table.scene().prompt
    assert (table.enter("take").state.cube, table.state.cube_owner) == (4, 1)
    assert RiggedGame(START, money=3).enter("double", "beaver", "drop").state.score == (0, 2)


@pytest.mark.parametrize("options", [{"money": 3, "beavers": False}, {"match": 3, "cube": True}])
def test_beavers_are_only_for_money(options):
    with pytest.raises(RefusalError, match="No beaver"):
        RiggedGame(START, **options).enter("double", "beaver")


def test_a_session_ends_after_its_games_and_has_no_crawford_game():
    table = RiggedGame(START, money=3).enter(*["double", "drop"] * 2)
    assert (table.state.game, table.state.crawford) == (3, False)
    assert GAME.is_over(table.enter("double", "drop").state)
    assert GAME.nets(table.state.options, table.state.score) == (3, -3)
    with pytest.raises(RefusalError, match="not both"):
        GAME.check_options(Options(money=3, match=3), 2)


def test_a_bot_beavers_the_underdogs_double():
    table = RiggedGame({6: 15}, {5: 10, 6: 5}, money=1).enter("double")
    assert GAME.bots["medium"](table.stage(1), Chance(b"")) == BEAVER


def test_money_sessions_conform():
    check_game(GAME, options={"money": 3, "position": position_id({8: 3}, {7: 3})}, games=3)


# Offers to resign


def test_an_offer_is_accepted_or_refused_and_then_only_raised():
    table = RiggedGame(START, match=7, cube=True)
    assert list(GAME.offers_to_resign(table.stage(0))) == ["Offer a single game", "Offer a gammon"]
    table.enter(OfferResignation(1))
    assert table.scene(1).prompt == "Ana offers to resign a single game: 1 point."
    assert list(GAME.offers_to_resign(table.enter("refuse").stage(0))) == ["Offer a gammon"]
    for size in (0, 1, 3):
        with pytest.raises(RefusalError, match="You can offer"):
            table.enter(OfferResignation(size))
    assert table.enter(OfferResignation(2), "accept").state.score == (0, 2)


@pytest.mark.parametrize(
    ("black", "options", "score"),
    [
        (START, {}, (0, 0)),
        (START, {"money": 2}, (0, 0)),
        ({6: 14}, {"match": 7}, (0, 0)),
        (START, {"match": 7}, (0, 6)),
    ],
)
def test_there_is_no_offer_where_resigning_costs_no_more(black, options, score):
    table = RiggedGame(black, **options)
    table.state = replace(table.state, score=score)
    assert GAME.offers_to_resign(table.stage(0)) == {}


@pytest.mark.parametrize(
    ("black", "white", "size", "answer"),
    [
        (START, START, 1, ACCEPT),
        ({13: 15}, {1: 4}, 1, REFUSE),
        ({22: 1, 13: 14}, {1: 4}, 2, REFUSE),
        ({25: 2, 6: 13}, dict.fromkeys(range(1, 7), 2) | {12: 3}, 2, ACCEPT),
    ],
)
@pytest.mark.parametrize("dice", [(), (2, 1)])
def test_a_bot_accepts_what_it_could_not_expect_to_better(black, white, size, answer, dice):
    table = RiggedGame(black, white, dice, match=25).enter(*["roll"] * bool(dice))
    table.state = replace(table.state, offer=size)
    assert GAME.bots["easy"](table.stage(1), Chance(b"")) == answer


async def test_a_person_is_asked_and_a_bot_client_never(server):
    options = {"match": 7, "position": position_id(START, START)}
    code, _, bot = await server.table("ana", "bo", game="backgammon", options=options)
    ana = await at_screen(server, "ana", code)
    await say(ana, "resign")
    assert "This gives bo 3 points." in screen(ana)
    assert "refuses your offer" in (await ana.refused("typed", text="1"))[1]
    await bot.sync()
    assert not bot.update["legal"]
    bo = await at_screen(server, "bo", code)
    await say(ana, "resign", "offer a gammon")
    await say(bo, "accept")
    assert "bo wins a gammon: 2 points." in screen(bo)


# The match clock


async def test_the_delay_covers_roll_and_play_and_running_out_loses(mock_clock, server):
    async def wait(seconds):
        mock_clock.jump(seconds)
        await settle()
        await ana.sync()

    def times():
        own = ana.update["clock"]["seats"][0]
        return own["move"], own["bank"]

    options = {"match": 3, "clock": True, "position": position_id({13: 2}, {13: 2})}
    _, ana = await server.table("ana", game="backgammon", bots=["easy"], options=options)
    assert times() == (12, 360)
    await wait(20)
    await ana.act(do="roll")
    assert times() == (0, 352)
    await wait(2)
    await ana.act(**ana.update["legal"][0])
    await ana.my_turn()
    assert times() == (12, 350)
    await wait(361)
    assert ana.update["status"] == "playing"
    await wait(2)
    assert (ana.update["result"]["ranks"], ana.update["result"]["forfeits"]) == ([2, 1], [0])


# Preferences


@pytest.mark.parametrize(
    ("black", "white", "dice", "options", "liked", "made"),
    [
        (START, START, (), {}, {}, None),
        (START, START, (), {}, {"roll": True}, ROLL),
        (START, START, (), {"cube": True, "match": 5}, {"roll": True}, None),
        (START, START, (), {"cube": True}, {"roll": True}, ROLL),
        ({25: 1, 13: 2}, START, (6, 6), {}, {"forced": True}, SKIP),
        ({13: 1}, {6: 2}, (6, 5), {}, {"forced": True}, rules.Play(((13, 7), (7, 2)))),
        (START, START, (6, 5), {}, {"forced": True, "bear_off": True}, None),
        (HOME, HOME, (4, 2), {}, {"bear_off": True}, rules.Play(((4, 0), (2, 0)))),
        (HOME, HOME, (4, 2), {}, {"forced": True}, None),
        (HOME, {25: 1}, (4, 2), {}, {"bear_off": True}, None),
        ({6: 3, 4: 2}, HOME, (4, 1), {}, {"bear_off": True}, None),
    ],
)
def test_what_preferences_do_for_a_player(black, white, dice, options, liked, made):
    table = RiggedGame(black, white, dice, **options).enter(*["roll"] * bool(dice))
    assert GAME.with_preferences(Preferences(**liked)).automatic_action(table.stage(0)) == made


async def test_preferences_take_effect_at_once_and_are_remembered(server):
    async def sit_down():
        options = {"position": position_id({1: 9}, {6: 15})}
        code, _ = await server.table("ana", game="backgammon", bots=["easy"], options=options)
        return await at_screen(server, "ana", code)

    async def played_for(ana):
        with trio.fail_after(60):
            while "Game over: you win" not in screen(ana):
                await ana.next(type="scene")

    ana = await sit_down()
    assert "Roll the dice" in screen(ana)
    await say(ana, "preferences", "roll for me on", "forced plays on", "letters off", "back")
    await played_for(ana)
    await played_for(again := await sit_down())
    assert "ana plays 1/off(" in str(again.scene["log"])
    assert " to off" not in str(again.scene["log"])
