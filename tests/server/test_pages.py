"""The lobby, forms and tables, as a client that asks for scenes meets them."""

import pytest

from cardd.client.session.fairness import FairnessCheck
from cardd.core.games.pikcards import Pikcards
from cardd.protocol.scene import read_scene
from support.screens import choices, log, pick, say, screen
from support.wire import serving

ENDLESS = {"endless": True}
FINISHED = ("guess", "bots 1", "endless on", "create", "end game", "yes")


async def test_a_newcomer_makes_a_table_from_the_form_and_a_friend_joins(server):
    ana, bo = await server.player("ana", scenes=True), await server.player("bo", scenes=True)
    assert "There are none yet" in screen(ana)
    await pick(ana, "new/holdem")
    await pick(ana, "table:seats", "3")
    await pick(ana, "option:blinds", "25/50")
    bo.inbox.clear()
    await pick(ana, "submit")
    code = ana.scene["page"].removeprefix("table/")
    assert "blinds 25, 50" in screen(ana)

    await bo.next(type="scene")
    assert f"Join {code}" in screen(bo) and "2 free" in screen(bo)
    await pick(bo, f"join/{code}")
    assert "room:add_bot" not in choices(bo)
    await ana.sync()
    await pick(ana, "room:level", "easy")
    ana.inbox.clear()
    await pick(ana, "room:fill")
    # Not the last scene, which may already be that of the bot's move.
    assert "Easy bot" in screen(ana) and ana.take("scene")[0]["motions"]


async def test_the_forms_bot_level_is_the_one_that_fills_the_table(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "holdem", "seats 2", "bot level hard", "create", "fill")
    assert "Hard bot" in screen(ana)


async def test_everything_can_be_typed(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "GUESS", "bots 1", "endless=on", "Digits  3", "create")
    assert choices(ana)[:4] == ["0", "1", "2", "room:rules"] and ana.scene["your_turn"]
    await say(ana, "chat Good  luck", "guess 2")
    assert log(ana)[:2] == ["» ana: Good luck", "ana: 2"]
    await say(ana, "rules")
    assert "Digits (3): How many digits there are." in screen(ana)
    await say(ana, "back", "end game", "y")
    assert ana.scene["prompt"] == "Game over: a draw."
    await say(ana, "lobby")
    assert ana.scene["page"] == "lobby"


async def test_a_refusal_is_an_alert_and_changes_nothing(server):
    ana = await server.player("ana", scenes=True)
    for line, alert in [
        ("dance", '"dance" is none of the choices here.'),
        ("join zzzz", 'There is no table "ZZZZ".'),
    ]:
        assert (await ana.refused("typed", text=line))[1] == alert == ana.scene["alert"]
    await say(ana, "holdem", "stack 500")
    assert "Stack must be" in (await ana.refused("typed", text="stack lots"))[1]
    assert "500" in screen(ana)
    assert (await ana.refused("open", page="attic"))[0] == "bad_request"


async def test_a_pick_sent_twice_moves_once(server):
    code, _, bo = await server.table("ana", "bo", options=ENDLESS)
    ana = await server.player("ana", scenes=True)
    await ana.do("open", page=f"table/{code}")
    stamp = ana.scene["stamp"]
    await pick(ana, "1")
    assert (await ana.refused("typed", text="1"))[0] == "not_your_turn"
    await bo.act(do="guess", digit=0)
    assert (await ana.refused("pick", widget="1", stamp=stamp))[0] == "stale"
    assert log(ana)[-2:] == ["ana: 1", "bo: 0"]


async def test_the_log_is_whole_after_a_reconnect(server):
    code, ana, bo = await server.table("ana", "bo", options=ENDLESS)
    await ana.act(do="guess", digit=1)
    await bo.do("chat", room=code, text="hm")
    await bo.act(do="guess", digit=2)
    await bo.close()
    ana = await server.player("ana", scenes=True)
    assert f"Back to {code}" in screen(ana)
    await ana.do("open", page=f"table/{code}")
    assert log(ana)[-3:] == ["ana: 1", "» bo: hm", "bo: 2"]
    assert ana.scene["prompt"].endswith("Not here: bo.")


async def test_play_seats_at_once_and_comes_back_to_an_unfinished_game(server):
    ana = await server.player("ana", scenes=True)
    await ana.do("open", page="play/holdem", options={"Stack": "300"}, seats=3, bots=["easy"])
    first = ana.scene["page"]
    assert "Easy bot 2" in screen(ana)
    await ana.do("open", page="play/holdem")
    assert ana.scene["page"] == first
    await ana.do("open", page="play/holdem", bots=["hard"])
    assert ana.scene["page"] != first and "Hard bot" in screen(ana)


async def test_leaving_asks_first(server):
    code, _, bo = await server.table("ana", "bo", game="holdem")
    ana = await server.player("ana", scenes=True)
    await ana.do("join", room=code)
    await pick(ana, "room:menu")
    assert "room:sit_out" in choices(ana) and "room:sit_in" not in choices(ana)
    await pick(ana, "room:leave")
    assert choices(ana)[0] == "room:no"
    await pick(ana, "room:no")
    assert ana.scene["page"] == f"table/{code}"
    await say(ana, "leave", "yes")
    assert ana.scene["page"] == "lobby"
    assert (await bo.next(status="over"))["seats"][0]["left"]


async def test_a_host_runs_the_evening_from_the_menus(server):
    ana, bo = await server.player("ana", scenes=True), await server.player("bo", scenes=True)
    await say(ana, "guess", "seats 3", "invite Cy", "password Open Sesame", "endless on")
    assert "Sesame" not in screen(ana)
    await say(ana, "create")
    code = ana.scene["page"].removeprefix("table/")
    assert "kept for Cy" in screen(ana)

    await say(bo, f"join {code}")
    assert "Sesame" not in (await bo.refused("typed", text="Close Sesame"))[1]
    await say(bo, "Open Sesame")
    await ana.sync()
    await say(ana, "remove cy", "start", "pause")
    await bo.sync()
    assert bo.scene["prompt"] == "Paused, until ana resumes." and not bo.scene.get("timers")
    await say(ana, "resume")
    assert [(t["name"], t.get("own")) for t in ana.scene["timers"]] == [("ana", True)]
    await say(ana, "about")
    assert "Hash of the secret" in screen(ana) and "The secret:" not in screen(ana)
    await say(ana, "back", "resign", "yes", "rematch")
    assert ana.scene["prompt"] == "Waiting for bo to sit down."
    await bo.sync()
    assert bo.scene["prompt"] == "Game over: you win! A rematch is waiting."
    await say(bo, "r")
    await ana.sync()
    assert bo.scene["page"] == ana.scene["page"] != f"table/{code}"
    await say(ana, "remove bo")
    await bo.sync()
    assert "ana removed you" in screen(bo)


async def test_a_card_is_looked_up_out_of_turn_and_in_the_replay(tmp_path):
    async with serving(tmp_path, Pikcards()) as server:
        ana, bo = await server.player("ana", scenes=True), await server.player("bo", scenes=True)
        await say(ana, "pikcards", "create")
        await say(bo, ana.scene["page"].replace("table/", "join "))
        await say(bo, "sit down", "keep all", "card goolix")
        assert not bo.scene.get("your_turn") and "takes half damage" in log(bo)[-1]
        await ana.sync()
        assert not any("half damage" in line for line in log(ana))
        await say(bo, "resign", "yes", "replay", "card goolix")
        assert bo.scene["page"].startswith("replay/") and "takes half damage" in log(bo)[-1]


@pytest.mark.parametrize(
    "way",
    [
        [],
        ["guess"],
        ["history"],
        ["leaderboard"],
        ["guess", "create"],
        ["guess", "bots 1", "create"],
        [*FINISHED],
        [*FINISHED, "replay"],
    ],
    ids=str,
)
async def test_each_page_says_what_to_do_and_has_help(server, way):
    ana = await server.player("ana", scenes=True)
    await say(ana, *way)
    page = read_scene(ana.scene)
    assert page.prompt and "?" in [item.pick.key for item in page.menu]
    assert "…" not in screen(ana)
    await say(ana, "Help")
    assert "Ctrl-C quits" in str(ana.scene) and "Press and hold" in str(ana.scene)
    await say(ana, "back")
    assert ana.scene["page"] == page.page


async def test_a_sign_needs_no_space_after_it(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "guess", "bots 1", "endless on", "create", "!hello/you", "/guess 2")
    assert log(ana)[:2] == ["» ana: hello/you", "ana: 2"]


async def test_the_host_is_told_when_the_game_can_start(server):
    ana = await server.player("ana", scenes=True)
    await say(ana, "holdem", "create")
    assert "Start" not in ana.scene["prompt"]
    await say(ana, "add a bot")
    assert "Choose Start" in ana.scene["prompt"]


async def test_the_secret_on_the_about_page_passes_cardcs_check(server):
    ana, fairness = await server.player("ana", scenes=True), FairnessCheck()
    await say(ana, "guess", "bots 1", "endless on", "create", "about")
    assert "checked" not in repr(fairness.check(read_scene(ana.scene)))
    await say(ana, "back", "end game", "yes", "about")
    assert "fits the hash that you saw earlier" in repr(fairness.check(read_scene(ana.scene)))
