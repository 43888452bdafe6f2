"""What is rated when a game does not reach its own end: nobody gains by leaving or ending."""

import pytest

from support.screens import choices, pick, say, screen

ENDLESS = {"endless": True}


async def two_rounds(server, *names, **table):
    code, *players = await server.table(*names, options=ENDLESS, **table)
    for player in players * 2:
        await player.my_turn()
        await player.act(do="guess", digit=0)
    await players[0].my_turn()
    return code, *players


async def changes(*players):
    """Each one's change of rating in their last game."""
    return [(await one.do("history"))["games"][0]["rating_change"] for one in players]


async def leaders(client, game):
    return [row["name"] for row in (await client.do("leaderboard", game=game))["leaders"]]


async def call_down(players, hands):
    """Checks and calls until so many hands are over, and the next is not dealt."""
    while True:
        for player in players:
            await player.sync()
        view = players[0].update["view"]
        if players[0].update["result"] or (view["phase"], view["hand_number"]) == (
            "waiting",
            hands,
        ):
            return
        for player in players:
            await player.sync()
            if choices := [a for a in player.update["legal"] if a["do"] not in ("fold", "raise")]:
                await player.act(**choices[0])
                break


async def test_a_game_ended_before_two_moves_each_is_unrated(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    for player in ana, bo, ana:
        await player.act(do="guess", digit=0)
    await ana.do("end", room=code)
    assert await changes(ana, bo) == [None, None]


@pytest.mark.parametrize("how", ["end", "leave"])
async def test_walking_out_on_house_bots_is_a_loss(server, how):
    code, ana = await two_rounds(server, "ana", bots=["random"])
    await ana.do(how, room=code)
    assert (await changes(ana))[0] < 0


async def test_ending_is_the_enders_loss_and_costs_the_favourite_nothing(server):
    for _ in range(6):
        code, cy, bo = await server.table("cy", "bo")
        await cy.do("resign", room=code)
    code, ana, bo, cy = await two_rounds(server, "ana", "bo", "cy")
    await ana.do("end", room=code)
    assert (ana.update["result"]["ranks"], ana.update["result"]["forfeits"]) == ([3, 1, 1], [0])
    lost, *others = await changes(ana, bo, cy)
    assert lost < 0 <= min(others)


async def test_removing_an_opponent_is_the_hosts_loss_and_no_win_to_claim(server):
    code, ana, bo = await two_rounds(server, "ana", "bo")
    await ana.do("remove", room=code, name="bo")
    assert (await ana.refused("claim_win", room=code))[0] == "not_allowed"
    await ana.do("end", room=code)
    lost, removed = await changes(ana, bo)
    assert ana.update["result"]["ranks"] == [2, 1] and lost < 0 <= removed


async def test_a_game_that_all_its_people_leave_is_unrated(server):
    code, ana, bo = await two_rounds(server, "ana", "bo")
    await bo.do("leave", room=code)
    await ana.do("leave", room=code)
    assert await changes(ana, bo) == [None, None]


async def test_a_game_against_a_stand_in_costs_nothing_and_gains_its_person_nothing(server):
    code, ana, bo = await two_rounds(server, "ana", "bo")
    await bo.do("leave", room=code)
    await ana.act(do="guess", digit=0)
    await ana.my_turn()
    await bo.do("join", room=code)
    await ana.do("resign", room=code)
    stayed, left = await changes(ana, bo)
    assert stayed >= 0 >= left


@pytest.mark.parametrize("how", ["end", "leave"])
async def test_house_bots_that_are_cut_short_are_unrated(server, how):
    ana = await server.player("ana")
    table = {"game": "holdem", "bots": ["easy", "random"], "options": {"stack": 100_000}}
    code = (await ana.do("create", watch=True, **table))["room"]
    await ana.do(how, room=code)
    assert (await server.service.lobby.store.table(code)).result
    assert await leaders(ana, "holdem") == []


async def test_a_late_joiner_is_left_out_of_the_ratings(server):
    ana, bo, cy = [await server.player(name) for name in ("ana", "bo", "cy")]
    code = (await ana.do("create", game="holdem", seats=3, options={"hands": 2}))["room"]
    await bo.do("join", room=code)
    await ana.do("start", room=code)
    await cy.do("join", room=code)
    await cy.do("leave", room=code)
    await call_down([ana, bo], None)
    assert sorted(await leaders(ana, "holdem")) == ["ana", "bo"]


@pytest.mark.parametrize("how", ["end", "leave"])
async def test_quitting_poker_while_ahead_is_a_loss(server, how):
    code, ana, bo = await server.table("ana", "bo", game="holdem")
    await call_down([ana, bo], 1)
    while True:
        for player in ana, bo:
            await player.sync()
            stacks = [seat["stack"] for seat in player.update["view"]["players"]]
            if player.update["view"]["phase"] == "waiting" and stacks[0] > stacks[1]:
                await ana.do(how, room=code)
                lost, won = await changes(ana, bo)
                assert lost < 0 < won
                return
            if legal := [action["do"] for action in player.update["legal"]]:
                wanted = ("fold", "check") if player is bo else ("call", "check")
                await player.act(do=next((do for do in wanted if do in legal), legal[0]))


async def test_a_game_ends_unrated_if_all_who_are_there_agree(mock_clock, wait, server):
    code, *_ = await two_rounds(server, "ana", "bo", "cy")
    ana, bo = [await server.player(name, scenes=True) for name in ("ana", "bo")]
    cy = await server.player("cy")
    for player in ana, bo, cy:
        await player.do("join", room=code)
    await say(ana, "end game")
    assert "This ends the game for everyone, and counts as a loss." in screen(ana)
    await say(ana, "ask the others")
    await bo.sync()
    assert "ana asks to end the game." in screen(bo)
    await say(bo, "play on")
    assert (await cy.refused("end", room=code, ask=True))[0] == "not_allowed"

    await ana.do("end", room=code, ask=True)
    await wait(61)
    await bo.sync()
    assert "room:agree" not in choices(bo)

    await ana.do("end", room=code, ask=True)
    await bo.sync()
    await pick(bo, "room:agree")
    assert not bo.scene.get("over")
    await cy.do("end", room=code, ask=True)
    assert cy.update["status"] == "over" and await changes(ana, bo, cy) == [None] * 3


async def test_a_link_that_has_just_dropped_is_no_agreement(mock_clock, wait, server):
    code, ana, bo = await two_rounds(server, "ana", "bo", clock=False)
    await bo.close()
    assert (await ana.refused("end", room=code, ask=True))[0] == "not_allowed"
    await wait(121)
    await ana.do("end", room=code, ask=True)
    assert await changes(ana) == [None]


async def test_removing_an_opponent_asks_first(server):
    code, *_ = await two_rounds(server, "ana", "bo", "cy")
    ana = await server.player("ana", scenes=True)
    await ana.do("join", room=code)
    await say(ana, "remove BO")
    assert "Remove bo from the game?" in screen(ana) and "This counts as a loss." in screen(ana)
    await say(ana, "yes")
    table = await server.service.lobby.store.table(code)
    assert (table.barred, table.forfeits) == (("bo",), (0,))
