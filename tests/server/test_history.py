"""History, ratings and exports, through the protocol."""

import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from openskill.models import PlackettLuce

from cardd.core.export.jsonl import Reader
from cardd.core.games.triad import Triad
from cardd.server.files import DATABASE_FILE
from cardd.server.history import stored_game as past
from cardd.server.tools._record_file import start_check
from support.guess import GuessGame
from support.wire import serving


@pytest.fixture(autouse=True)
def every_digit_is_zero(monkeypatch):
    start, zeros = GuessGame.start, SimpleNamespace(below=lambda _: 0)
    monkeypatch.setattr(GuessGame, "start", lambda *given: start(*given[:-1], zeros))


async def first_wins(server, *names, **fields):
    code, *players = await server.table(*names, **fields)
    await players[0].act(do="guess", digit=0)
    return code, *players


async def board(client, game="guess"):
    leaders = (await client.do("leaderboard", game=game))["leaders"]
    return [(row["place"], row["name"], row["games"], row["wins"]) for row in leaders]


async def test_ratings_are_openskills_and_a_rematch_or_a_restart_counts_nothing_twice(tmp_path):
    model = PlackettLuce()
    [a], [b] = model.rate([[model.rating()], [model.rating()]])
    midway = round(1000 + 40 * b.ordinal())
    [b], [a] = model.rate([[b], [a]])
    async with serving(tmp_path) as server:
        code, ana, _ = await first_wins(server, "ana", "bo")
        await ana.do("rematch", room=code)
    async with serving(tmp_path) as server:
        _, bo, _ = await first_wins(server, "bo", "ana")
        assert await board(bo) == [(1, "bo", 2, 1), (2, "ana", 2, 1)]
        answer = await bo.do("leaderboard", game="guess", limit=1)
        assert answer["leaders"] == [answer["you"]]
        assert answer["you"]["rating"] == round(1000 + 40 * b.ordinal())
        won, lost = (await bo.do("history"))["games"]
        assert (lost["room"], lost["rank"], lost["rating"]) == (code, 2, midway)
        assert won["rating_change"] == answer["you"]["rating"] - midway


async def test_a_result_that_cannot_be_stored_takes_the_last_move_with_it(server, tmp_path):
    code, ana, _ = await server.table("ana", "bo")
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE, isolation_level=None)) as db:
        db.execute("CREATE TRIGGER no BEFORE INSERT ON results BEGIN SELECT RAISE(FAIL, 'x'); END")
        move = {"room": code, "turn": 1, "action": {"do": "guess", "digit": 0}}
        assert (await ana.refused("act", **move))[0] == "storage"
        assert db.execute("SELECT COUNT(*) FROM moves").fetchone() == (1,)
        assert await board(ana) == []
        db.execute("DROP TRIGGER no")
    await ana.do("act", **move)
    await ana.do("act", **move)
    assert await board(ana) == [(1, "ana", 1, 1), (2, "bo", 1, 0)]


async def test_a_house_level_is_one_player_and_is_not_rated_against_itself(server):
    _, ana = await first_wins(server, "ana", bots=["random"] * 3)
    expected = [(1, "ana", 1, 1), (2, "Random bot", 1, 0)]
    assert await board(ana) == expected
    await ana.do("create", game="guess", bots=["random"] * 2, watch=True)
    assert (await ana.my_turn())["result"]
    assert await board(ana) == expected


async def test_whoever_leaves_a_bot_to_finish_ranks_last_though_it_wins(server):
    code, ana, bo = await server.table("ana", "bo", options={"digits": 2})
    await bo.do("leave", room=code)
    while (await ana.my_turn())["legal"]:
        await ana.act(do="guess", digit=1)
    result = {"players": ["ana", "bo"], "ranks": [1, 2], "scores": [0, 1], "stand_ins": [1]}
    assert ana.update["result"] == result
    assert await board(ana) == [(1, "ana", 1, 1), (2, "bo", 1, 0)]
    assert (await bo.do("history"))["games"][0]["rank"] == 2

    reader = Reader([(await ana.do("export", room=code, format="jsonl"))["text"]])
    hosted = server.service.lobby.catalog["guess"]
    playback = start_check(hosted, reader, (await server.service.lobby.store.table(code)).secret)
    assert list(playback.differences()) == []


async def test_a_handicap_in_triad_is_unrated(tmp_path):
    async with serving(tmp_path, Triad()) as server:
        for difficulty, rated in ("easy", False), ("hard", False), ("medium", True):
            setup = {"difficulty": difficulty}
            code, ana, _ = await server.table("ana", "bo", game="triad", setup=setup)
            await ana.do("resign", room=code)
            assert ((await ana.do("history"))["games"][0]["rating"] is not None) == rated
            assert bool(await board(ana, "triad")) == rated


async def test_history_is_paged_and_holds_only_ones_own_finished_games(server):
    codes = [(await first_wins(server, "ana", "bo"))[0] for _ in range(5)]
    await first_wins(server, "bo", "cy")
    _, ana, _ = await server.table("ana", "bo")
    pages = [await ana.do("history", limit=2)]
    while pages[-1]["next"]:
        pages.append(await ana.do("history", limit=2, before=pages[-1]["next"]))
    assert [game["room"] for page in pages for game in page["games"]] == codes[::-1]
    assert len(pages) == 3
    assert (await ana.refused("history", limit=101))[0] == "bad_request"
    assert (await ana.refused("leaderboard", game="chess"))[0] == "no_game"


async def test_an_export_needs_the_end_the_password_and_room_in_a_frame(server, monkeypatch):
    code, ana = await server.table("ana", bots=["random"], password="sesame")
    cy, di = await server.player("cy"), await server.player("di")
    await di.do("join", room=code, watch=True, password="sesame")
    await ana.do("remove", room=code, name="di")
    assert "not over" in (await ana.refused("export", room=code))[1]
    await ana.act(do="guess", digit=0)

    assert (await di.refused("export", room=code, password="sesame"))[0] == "kicked"
    assert (await cy.refused("export", room=code))[0] == "password"
    assert (await cy.refused("export", room=code, password="wrong"))[0] == "password"
    file = await cy.do("export", room=code.lower(), password="sesame")
    assert (file["type"], file["name"]) == ("file", f"guess-{code}.jsonl")
    assert json.loads(file["text"].splitlines()[0])["room"] == code
    assert "jsonl" in (await ana.refused("export", room=code, format="pdf"))[1]
    monkeypatch.setattr(past.exports, "export", lambda *_: "é" * (2 << 20))
    kind, message = await ana.refused("export", room=code)
    assert kind == "limit" and f"cardd export {code}" in message
