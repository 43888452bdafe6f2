"""Hints, the review and the quiz: against sums done by hand, and as a person meets them."""

import json
import threading

import pytest
import trio
from click.testing import CliRunner

from cardd.core.games.backgammon import Backgammon, cube
from cardd.core.games.backgammon.board import LETTERS
from cardd.core.games.backgammon.formats import ids
from cardd.core.games.backgammon.rules import Options
from cardd.protocol.cells import fits, to_text
from cardd.protocol.scene import read_scene
from cardd.server.history import review
from cardd.server.tools.replay import command
from support.rigged_backgammon import GAME, NAMES, RiggedGame, by_id, position_id
from support.wire import serving

AHEAD = cube.match_equity(1, 2)
MAT = """ {} point match

 Game 1
 Ann : 0                          Ben : 0
  1) 31: 6/3 6/5                  31: 24/21 21/20*
  2)  Doubles => 2                 Drops
      Wins 1 point
"""


def verdicts(table, *entries):
    events = [*table.fresh]
    found = GAME.review(table.state.options, events + table.enter(*entries).fresh)
    return [verdict for verdict in found if verdict.kind]


@pytest.mark.parametrize(
    ("entries", "made", "best", "cost"),
    [
        # One checker on the 6-point comes off with 27 rolls of 36, and the other side's with all.
        # That is an equity of 1/2, and a drop gives 1. After a take it is 3/4 of the match.
        (["roll"], "no double", "double", 0.5),
        (["double", "take"], "take", "drop", (3 / 4 - AHEAD) / (AHEAD - 1 / 2)),
    ],
)
def test_a_last_roll_s_cube_errors_cost_what_the_count_gives(entries, made, best, cost):
    table = RiggedGame({6: 1}, {1: 1}, dice=(1, 2), cube=True, match=2)
    *right, slip = verdicts(table, *entries)
    assert (slip.seat, slip.made, slip.best) == (len(right), made, best)
    assert slip.cost == pytest.approx(cost, abs=1e-4)
    assert [verdict.cost for verdict in right] == [0] * len(right)


@pytest.mark.parametrize(("play", "cost"), [("2/1 1/off", 2), ("2/off 1/off", 0)])
def test_missing_a_sure_win_costs_the_whole_game(play, cost):
    table = RiggedGame({2: 1, 1: 1}, {1: 1}, dice=(2, 1))
    (verdict,) = verdicts(table, "roll", play)
    assert (verdict.best, verdict.cost) == (
        "2/off 1/off" * bool(cost),
        pytest.approx(cost, abs=1e-4),
    )
    assert ids.read_situation(verdict.position).dice == (2, 1)


def test_the_hint_for_an_opening_31_is_the_five_point():
    table = RiggedGame(dice=(3, 1)).enter("roll", "roll")
    assert GAME.hint(table.stage(0))[0].text == "Hint: 8/5 6/5 (h to e, f to e)."


def test_a_hint_gives_no_cost_for_a_choice_that_is_as_good():
    table = RiggedGame({2: 1, 1: 1}, {6: 15}, dice=(2, 1)).enter("roll")
    assert GAME.hint(table.stage(0))[1].text.endswith("off is as good.")


def test_hints_and_a_set_position_make_a_game_unrated():
    options = Options(), Options(hints=True), Options(position=position_id({6: 1}, {6: 1}))
    assert [GAME.is_rated(each, ()) for each in options] == [True, False, False]


@pytest.mark.parametrize("length", [0, 5, 999])
def test_a_match_file_is_reviewed(tmp_path, length):
    (file := tmp_path / "club.mat").write_text(MAT.format(length))
    found = json.loads(CliRunner().invoke(command, [str(file), "--review", "--json"]).stdout)
    slips = {(slip["seat"], slip["made"], slip["best"]) for slip in found["worst"]}
    assert slips == {
        (0, "3-1: 6/5 6/3", "8/5 6/5"),
        (0, "double", "no double"),
        (1, "drop", "take"),
    }
    assert {ids.read_situation(slip["position"]).match for slip in found["worst"]} == {length}
    text = CliRunner().invoke(command, [str(file), "--review"]).stdout
    assert "Worst plays of Ben:\n    Game 1, drop. Better: take, by 1." in text


def test_a_rating_is_500_times_the_mean_cost_and_luck_is_the_roll_less_the_mean_roll():
    table = RiggedGame({2: 1, 1: 1}, {6: 1}, dice=(2, 1, 2, 1))
    events = [*table.fresh]
    events += table.enter("roll", "2/1 1/off", "roll", "6/3").fresh
    found = list(GAME.review(table.state.options, events))
    ana, ben = (review.Performance.of(found, seat) for seat in (0, 1))
    # Ana gives up a sure win for 9 chances in 36, which Ben's one forced play then hands her.
    assert (ana.rating(), ana.luck) == pytest.approx((500 * 1.5, 0), abs=0.01)
    assert (ben.rating(), ben.luck) == (None, pytest.approx(-1.5, abs=1e-4))
    assert review.Graph.of(NAMES, found).values == [100, 100]


def test_a_report_has_both_boards_for_a_play_and_keeps_names_as_text(tmp_path):
    (file := tmp_path / "club.mat").write_text(MAT.format(5).replace("Ben", "<b>&"))
    done = CliRunner().invoke(command, [str(file), "--html", str(page := tmp_path / "a.html")])
    text = page.read_text("utf-8")
    assert (done.exit_code, "<b>" in text, "&lt;b&gt;&amp; is doubled" in text) == (0, False, True)
    assert all(words in text for words in ("Played: 6/5 6/3", "Better: 8/5 6/5", "<polyline"))
    assert text.count("<circle") == 30 * text.count("<figure>") > 0
    refused = CliRunner().invoke(command, [str(file), "--html", str(file)])
    assert (refused.exit_code, file.read_text().count("Wins")) == (2, 1)


def screen(client):
    scene = read_scene(client.scene)
    assert fits(scene, 80, 24)
    return to_text(scene, 80, 24)


@pytest.fixture
async def server(tmp_path):
    async with serving(tmp_path, Backgammon()) as running:
        yield running


@pytest.mark.parametrize("hints", [True, False])
async def test_only_an_unrated_table_gives_hints_and_only_to_who_asks(server, hints):
    code, *players = await server.table("ana", "bo", game="backgammon", options={"hints": hints})
    while players[0].update["view"]["phase"] == "opening":
        for player in players:
            await player.sync()
            if player.update["legal"] == [{"do": "roll"}]:
                await player.act(do="roll")
        await players[0].sync()
    on_roll = players[0].update["view"]["on_roll"]
    people = [await server.player(name, scenes=True) for name in ("ana", "bo")]
    for person in people:
        await person.do("open", page=f"table/{code}")
        assert ("hints on" in screen(person)) == hints
    mover, other = people[on_roll], people[1 - on_roll]
    assert ("* Hint" in screen(mover)) == hints
    if hints:
        await mover.do("typed", text="hint")
        assert "Hint: " in screen(mover)
    else:
        assert "rated" in (await mover.refused("typed", text="*"))[1]
        assert (await mover.refused("pick", widget="room:hint", stamp=0))[0] == "stale"
    assert (await other.refused("typed", text="hint"))[0] == "not_your_turn"
    assert "Hint" not in screen(other)


async def replay_of_a_bad_drop(server):
    options = {"cube": True, "position": position_id({13: 15}, {1: 1}), "match": 2}
    code, ana, bo = await server.table("ana", "bo", game="backgammon", options=options)
    await ana.act(do="double")
    await bo.act(do="drop")
    await bo.do("resign", room=code)
    viewer = await server.player("cy", scenes=True)
    await viewer.do("open", page=f"replay/{code}")
    await viewer.do("typed", text="worst")
    return viewer


async def finished(viewer):
    while "Looking for" in screen(viewer):
        await viewer.next(type="scene")
    return screen(viewer)


async def test_the_replay_answers_while_it_reviews_and_then_leads_to_each_slip(server, monkeypatch):
    go_on, judge = threading.Event(), Backgammon.review

    def slowly(game, *given):
        go_on.wait(60)
        yield from judge(*given)

    monkeypatch.setattr(Backgammon, "review", slowly)
    viewer = await replay_of_a_bad_drop(server)
    assert "Looking for the worst plays" in screen(viewer)
    go_on.set()
    assert "Worst plays of bo" in await finished(viewer)
    await viewer.do("typed", text="step 2")
    assert "Step 2. bo chose drop. Better: take, by " in screen(viewer)
    assert "Cube on offer" in screen(viewer)
    for key in "n", "n", "p":
        await viewer.do("typed", text=key)
        assert "?? bo, drop. Better: take" in str(viewer.scene["log"])


async def test_an_exported_game_is_reviewed(server, tmp_path):
    viewer = await replay_of_a_bad_drop(server)
    exported = await viewer.do("export", room=viewer.scene["page"].split("/")[1])
    (file := tmp_path / exported["name"]).write_text(exported["text"])
    text = CliRunner().invoke(command, [str(file), "--review"]).stdout
    assert "Worst plays of bo:\n    Game 1, drop. Better: take, by " in text


async def test_a_review_stops_at_its_limit(server, monkeypatch):
    monkeypatch.setattr(review, "MAX_SECONDS", 0)
    monkeypatch.setattr(review, "_SECONDS_IN_ONE_GO", 0)
    assert "at its limit, after step 2." in await finished(await replay_of_a_bad_drop(server))


async def test_a_review_ends_when_its_viewer_leaves(server, monkeypatch):
    began, ended = threading.Event(), threading.Event()

    def endless(game, options, events, judge=Backgammon.review):
        try:
            began.set()
            while True:
                yield from judge(game, options, events)
        finally:
            ended.set()

    monkeypatch.setattr(Backgammon, "review", endless)
    viewer = await replay_of_a_bad_drop(server)
    assert await trio.to_thread.run_sync(began.wait, 20)
    await viewer.do("open", page="lobby")
    assert await trio.to_thread.run_sync(ended.wait, 20)


async def test_a_review_that_fails_leaves_the_replay_working(server, monkeypatch, caplog):
    monkeypatch.setattr(Backgammon, "review", lambda *_: 1 / 0)
    viewer = await replay_of_a_bad_drop(server)
    assert "cannot be reviewed" in await finished(viewer)
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()


async def say(client, *lines):
    for line in lines:
        await client.do("typed", text=line)


async def test_a_match_file_opens_with_each_mistake_in_its_players_numbers(
    server, tmp_path, monkeypatch
):
    (file := tmp_path / "club.mat").write_text(MAT.format(999))
    monkeypatch.setenv("CARDD_MATCH_FILE", str(file))
    ben = await server.player("ben", scenes=True)
    assert "cardc replay FILE" in (await ben.refused("open", page="file"))[1]
    server.service.lobby.private = True
    await ben.do("open", page="file")
    await say(ben, "review")
    assert "Worst plays of Ann" in await finished(ben)
    await say(ben, "back", "3")
    assert "Ann chose 3-1: 6/5 6/3. Better: 8/5 6/5" in screen(ben)

    def marked():
        points = by_id(read_scene(ben.scene).body).values()
        return {(one.number, one.mark) for one in points if one.mark and one.id in LETTERS}

    assert marked() == {(6, "chosen"), (5, "target"), (3, "target")}
    await say(ben, "b")
    assert marked() == {(8, "chosen"), (6, "chosen"), (5, "target")}
    await say(ben, "end")
    assert "Ann wins the game: 1 point." in screen(ben)
    file.write_text(MAT.format(5).replace("6/3", "6/2"))
    assert "club.mat: line 5" in (await ben.refused("open", page="file"))[1]


async def test_history_leads_to_ones_progress_and_a_quiz_that_remembers(server):
    for _ in range(2):
        await replay_of_a_bad_drop(server)
    bo = await server.player("bo", scenes=True)
    await bo.do("open", page="history")
    assert "lost 0–" in screen(bo)
    await say(bo, "progress")
    while "Reviewing" in bo.scene["prompt"]:
        await bo.next(type="scene")
    assert "quiz: 2." in bo.scene["prompt"]
    assert "Your PR" in str(bo.scene["body"])
    await say(bo, "quiz")
    assert "ana doubles." in screen(bo)
    await say(bo, "drop")
    assert "Not yet" in screen(bo)
    await say(bo, "next", "take")
    assert "Right!" in screen(bo)
    await bo.do("open", page="progress/backgammon")
    await bo.sync()
    assert "quiz: 1." in bo.scene["prompt"]


def test_a_match_with_no_decision_has_a_page_without_ratings(tmp_path):
    resigned = f" 1 point match\n\n Game 1\n {'Ana : 0':32}Ben : 0\n      Wins 1 point\n"
    (file := tmp_path / "short.mat").write_text(resigned)
    done = CliRunner().invoke(command, [str(file), "--html", str(page := tmp_path / "a.html")])
    assert done.exit_code == 0, done.output
    assert "<h1>Ana and Ben</h1>" in (text := page.read_text("utf-8")) and "<table>" not in text
