"""A table's menu, as a client that asks for scenes meets it."""

import re

from support.screens import choices, log, pick, say, screen
from support.wire import serving, settle

ENDLESS = {"endless": True}


async def at_a_table(server, *fields):
    ana, bo = await server.player("ana", scenes=True), await server.player("bo", scenes=True)
    await say(ana, "guess", "seats 4", "endless on", *fields, "create")
    code = ana.scene["page"].removeprefix("table/")
    await say(bo, f"join {code}")
    await ana.sync()
    return code, ana, bo


async def test_a_bot_is_added_at_a_level_and_removed_by_picking_its_name(server):
    code, ana, _ = await at_a_table(server, "invite Cy")
    await (await server.player("di")).do("join", room=code, watch=True)
    await pick(ana, "room:menu")
    await pick(ana, "room:level", "random")
    await pick(ana, "room:add_bot")
    await say(ana, "menu", "m")
    names = [each.removeprefix("room:remove:") for each in choices(ana)[:-1]]
    assert names == ["bo", "Random bot", "di", "Cy"]
    await pick(ana, "room:remove:Random bot")
    assert "ana removed Random bot." in log(ana)


async def test_a_password_shows_as_set_and_an_empty_one_changes_nothing(server):
    code, ana, _ = await at_a_table(server)
    cy = await server.player("cy")
    await say(ana, "menu")
    assert "room:unlock" not in choices(ana) and "••" not in screen(ana)
    await say(ana, "password sesame", "menu")
    assert "••" in screen(ana)
    await ana.refused("pick", widget="room:lock", stamp=0, text="")
    assert (await cy.refused("join", room=code))[0] == "password"
    await say(ana, "take the password off")
    await cy.do("join", room=code)


async def test_only_the_servers_host_gives_a_name_back_and_only_an_absent_players(tmp_path):
    async with serving(tmp_path, admin="Bo") as server:
        code, ana, bo = await at_a_table(server)
        await say(bo, "menu")
        assert "room:reclaim" not in choices(bo)
        cy = await server.player("cy")
        await cy.do("join", room=code)
        await cy.close()
        await settle()
        await say(ana, "menu")
        await pick(ana, "room:reclaim", "cy")
        assert "Only the server's host" in screen(ana) and choices(ana) == ["room:back"]
        await bo.sync()
        await pick(bo, "room:reclaim", "ana")
        assert choices(bo) == ["room:reclaim:cy", "room:back"]
        await pick(bo, "room:reclaim:cy")
        claim = re.search(r"\w{4}-\w{4}-\w{4}", screen(bo))[0]
        assert (await server.connect().do("hello", protocol=1, claim=claim))["name"] == "cy"


async def test_the_menu_is_still_open_after_a_lost_link(server):
    _, ana, _ = await at_a_table(server)
    await say(ana, "menu")
    again = await server.player("ana", scenes=True)
    await again.do("open", page=ana.scene["page"])
    await again.sync()
    assert again.scene["page"] == ana.scene["page"] and "room:return" in choices(again)


async def test_i_am_back_stays_on_offer_while_the_stand_in_plays(tmp_path, mock_clock, wait):
    async with serving(tmp_path, bot_pause=1) as server:
        _, ana, bo = await at_a_table(server, "bots 1", "move time 1", "time bank 0")
        await say(ana, "start")
        offered = []
        for _ in range(30):
            await wait(0.7)
            await bo.sync()
            if bo.scene.get("your_turn"):
                await say(bo, "guess 1")
            await ana.sync()
            for scene in ana.take("scene"):
                if offered or "you are away" in scene.get("prompt", ""):
                    offered.append((scene["menu"][0]["label"], scene.get("your_turn")))
        assert len(offered) > 4 and set(offered) == {("I am back", None)}


async def test_a_spectator_follows_the_rematch(server):
    code, ana, _ = await at_a_table(server)
    cy = await server.player("cy", scenes=True)
    await say(cy, f"watch {code}")
    await say(ana, "start", "resign", "yes", "rematch")
    await cy.sync()
    await pick(cy, "room:follow")
    assert cy.scene["page"] == ana.scene["page"] != f"table/{code}"


async def test_a_rematch_keeps_the_tables_size_and_begins_when_all_are_back(server):
    _, ana, bo = await at_a_table(server)
    await say(ana, "start", "resign", "yes", "rematch")
    assert "Seat 4" in screen(ana)
    await bo.sync()
    await say(bo, "rematch")
    table = await server.service.lobby.store.table(bo.scene["page"].removeprefix("table/"))
    assert (table.status, table.size) == ("playing", 4)


async def test_the_right_password_at_a_full_table_leads_to_watching(server):
    code, _ = await server.table("ana", bots=["random"], password="sesame", options=ENDLESS)
    cy = await server.player("cy", scenes=True)
    await say(cy, f"join {code}", "sesame")
    assert cy.scene["page"] == f"table/{code}" and "watching" in cy.scene["title"]


async def test_a_paused_game_deals_nothing(server):
    code, *players = await server.table("ana", "bo", "cy", game="holdem")
    while not all({"do": "ready"} in each.update["legal"] for each in players):
        await next(each for each in players if each.update["legal"]).act(do="fold")
        for each in players:
            await each.sync()
    ana, bo, cy = players
    await ana.act(do="ready")
    await bo.act(do="ready")
    await ana.do("pause", room=code)
    assert "until play resumes" in (await cy.refused("sit_out", room=code))[1]
    await ana.do("resume", room=code)
    await cy.do("sit_out", room=code)


async def test_chat_keeps_flags_skin_tones_and_joiners_but_nothing_unsafe(server):
    _, ana, _ = await at_a_table(server)
    kept = "🇩🇪 👍🏽 👩\u200d👩\u200d👧 ❤\ufe0f 1\ufe0f\u20e3 \u0645\u06cc\u200c\u0631"
    await pick(ana, "room:chat", f"{kept} x\u200d\u202e\x1by")
    assert log(ana)[-1] == f"» ana: {kept} xy"


async def test_a_form_takes_numbers_with_commas(server):
    ana = await server.player("ana", scenes=True)
    await say(
        ana,
        "holdem",
        "stack 50,000",
        "blinds 5-10",
        "blinds 100,200",
        "blinds 1,000/2,000",
        "create",
    )
    assert "stack 50000" in screen(ana) and "blinds 1000, 2000" in screen(ana)
