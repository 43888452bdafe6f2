"""Partnerships: choosing a seat, giving up for a side, ratings and rematches."""

import pytest
from openskill.models import PlackettLuce

from cardd.core.game import rank_by_score
from support.guess import GuessGame
from support.screens import pick, say, screen
from support.wire import serving


class Pairs(GuessGame):
    name = "pairs"
    min_seats = default_seats = 4
    teams = ((0, 2), (1, 3))

    def result(self, state):
        return rank_by_score([int(state.winner in self.side_of(seat)) for seat in range(4)])


@pytest.fixture
async def server(tmp_path):
    async with serving(tmp_path, Pairs()) as running:
        yield running


async def names(client):
    await client.sync()
    return [seat["name"] for seat in client.update["seats"]]


async def under_way(server):
    code, *players = await server.table("a", "b", "c", "d", game="pairs", options={"endless": True})
    for player in players * 2:
        await player.my_turn()
        await player.act(do="guess", digit=0)
    return code, players


async def last_games(players):
    return [(await player.do("history"))["games"][0] for player in players]


async def test_friends_sit_as_partners_against_bots_and_stay_so_in_a_rematch(server):
    ana, bo = await server.player("ana"), await server.player("bo")
    code = (await ana.do("create", game="pairs", seats=4, bots=["random"] * 2))["room"]
    await ana.do("take_seat", room=code, seat=3)
    assert await names(ana) == ["Random bot 2", None, "Random bot", "ana"]
    await bo.do("join", room=code)
    seated = await names(ana)
    assert seated[1::2] == ["bo", "ana"]
    assert "until play begins" in (await ana.refused("take_seat", room=code, seat=0))[1]

    await ana.ask("resign", room=code)
    await ana.do("rematch", room=code)
    await bo.do("rematch", room=code)
    assert await names(bo) == seated and bo.update["room"] != code


@pytest.mark.parametrize("seat", [1, 4, -1])
async def test_a_persons_seat_and_one_that_is_not_there_cannot_be_taken(server, seat):
    ana, bo = await server.player("ana"), await server.player("bo")
    code = (await ana.do("create", game="pairs"))["room"]
    await bo.do("join", room=code)
    assert "free, or a bot's" in (await ana.refused("take_seat", room=code, seat=seat))[1]


async def test_the_waiting_room_shows_the_teams_and_offers_the_seats(server):
    ana = await server.player("ana", scenes=True)
    code = (await ana.do("create", game="pairs"))["room"]
    await ana.do("open", page=f"table/{code}")
    await pick(ana, "room:seat:1")
    assert "Seat 2, team B  ana" in screen(ana) and "Sit in seat 1" in screen(ana)
    await pick(ana, "room:fill")
    await say(ana, "resign")
    assert "for your whole team" in screen(ana)
    await pick(ana, "room:yes")
    assert "Game over: Random bot 3 and Random bot 2 win." in screen(ana)


async def test_one_partner_resigns_for_both_and_sides_are_rated(server):
    code, players = await under_way(server)
    await players[2].do("resign", room=code)
    games = await last_games(players)
    assert games[0]["result"]["ranks"] == [3, 1, 3, 1]
    assert games[0]["result"]["teams"] == [[0, 2], [1, 3]]
    model = PlackettLuce()
    teams = model.rate([[model.rating(), model.rating()] for _ in range(2)], ranks=[2, 1])
    lost, won = (round(1000 + 40 * team[0].ordinal()) for team in teams)
    assert [game["rating"] for game in games] == [lost, won, lost, won]


async def test_ending_the_game_neither_wins_it_for_a_partner_nor_costs_them(server):
    code, players = await under_way(server)
    await players[0].do("end", room=code)
    games = await last_games(players)
    assert games[0]["result"]["ranks"] == [3, 1, 3, 1]
    assert games[0]["rating_change"] < 0 == games[2]["rating_change"] < games[1]["rating_change"]
