"""Identity, bad input, and the limits on a connection."""

import pytest
import trio
import trio.testing

from support.wire import frame, serving


async def test_hello_gives_a_token_and_the_games(server):
    welcome = await server.connect().do("hello", protocol=1, name="  Ana   B ", colour="blue")
    assert (welcome["protocol"], welcome["name"], welcome["rooms"]) == (1, "Ana B", [])
    holdem = welcome["games"][0]
    assert (holdem["name"], holdem["bots"]) == ("holdem", ["random", "easy", "medium", "hard"])
    assert holdem["options"]["properties"]["stack"]["default"] == 1000

    again = await server.connect().do("hello", protocol=1, token=welcome["token"])
    assert again["name"] == "Ana B"


@pytest.mark.parametrize(
    ("hello", "code", "words"),
    [
        ({"name": "ANA"}, "name_taken", "taken"),
        ({"name": "ana", "token": "x" * 40}, "name_taken", "taken"),
        ({"name": "Easy Bot 2"}, "name_taken", "house bot"),
        ({"name": "b" * 25}, "bad_name", "24"),
        ({"name": "\u200b\x1b "}, "bad_name", "visible"),
        ({"name": "bo", "token": "short"}, "bad_token", "token"),
        ({"name": "bo", "protocol": 2}, "unsupported", "protocol 1"),
        ({"name": 7}, "bad_request", "`name`"),
    ],
)
async def test_a_bad_hello_is_refused_and_can_be_tried_again(server, hello, code, words):
    await server.player("ana")
    client = server.connect()
    refusal = await client.refused("hello", **{"protocol": 1} | hello)
    assert refusal[0] == code and words in refusal[1]
    await client.do("hello", protocol=1, name="b" * 24)


async def test_requests_wait_for_hello(server):
    assert await server.connect().refused("list") == ("not_allowed", "Say `hello` first.")


async def test_the_newest_connection_wins(server):
    code, old, _ = await server.table("ana", "bo")
    new = await server.player("ana")
    assert (await old.next(type="bye"))["code"] == "replaced"
    assert not await old.read()
    assert new.welcome["rooms"] == [code]
    assert (await new.do("join", room=code.lower()))["seat"] == 0
    assert [seat["connected"] for seat in new.update["seats"]] == [True, True]


async def test_bad_frames_are_answered_and_the_table_plays_on(server):
    _, ana, bo = await server.table("ana", "bo", options={"endless": True})
    await ana.stream.send_all(b"\x00\x00\x00\x02\xc1\xc1")
    assert (await ana.next(type="error"))["code"] == "bad_frame"
    assert (await ana.refused("dance"))[0] == "bad_request"
    assert await ana.refused("act", room="X") == (
        "bad_request",
        "Bad `act`: Object missing required field `turn`.",
    )

    browser = server.connect()
    await browser.stream.send_all((65537).to_bytes(4, "big"))
    bye = await browser.next(type="bye")
    assert bye["code"] == "too_large" and "65,536" in bye["message"]

    await ana.act(do="guess", digit=1)
    assert (await bo.my_turn())["events"] == [{"type": "guessed", "seat": 0, "digit": 1}]


async def test_hello_must_come_in_time(mock_clock, server):
    client = server.connect()
    await client.sync()
    mock_clock.jump(9.9)
    await client.sync()
    mock_clock.jump(0.2)
    assert (await client.next(type="bye"))["code"] == "timeout"


async def test_a_silent_screen_is_pinged_and_then_lost_but_a_bot_may_think(mock_clock, server):
    bot, screen = await server.player("bot"), await server.player("ana", scenes=True)
    for answers in (True, False, False):
        await trio.testing.wait_all_tasks_blocked()
        mock_clock.jump(15)
        await screen.next(type="ping")
        if answers:
            await screen.send("pong")
    await trio.testing.wait_all_tasks_blocked()
    mock_clock.jump(15)
    assert (await screen.next(type="bye"))["code"] == "timeout"
    await bot.sync()
    assert not bot.take("ping")


async def test_requests_are_limited_but_legal_moves_are_not(mock_clock, server):
    code, ana, bo = await server.table("ana", "bo", options={"endless": True})
    mock_clock.jump(10)
    await ana.stream.send_all(b"".join(frame({"type": "ping", "id": -n}) for n in range(1, 502)))
    assert (await ana.next(id=-500))["type"] == "pong"
    refusal = await ana.next(id=-501)
    assert refusal["code"] == "rate_limited" and "100 a second" in refusal["message"]
    for turn in range(1, 4):
        for player in (ana, bo):
            answer = await player.ask(
                "act", room=code, turn=turn, action={"do": "guess", "digit": 0}
            )
            assert answer["type"] == "ok"
    mock_clock.jump(0.011)
    assert [(await ana.ask("ping"))["type"] for _ in range(2)] == ["pong", "error"]


async def test_chat_is_cleaned_and_limited(mock_clock, server):
    code, ana, bo = await server.table("ana", "bo")
    await ana.do("chat", room=code, text="hi \x1b[2J\u202ethere\n")
    assert await bo.next(type="chat") == {
        "type": "chat",
        "room": code,
        "name": "ana",
        "text": "hi [2Jthere",
    }
    assert await ana.refused("chat", room=code, text="x" * 501) == (
        "limit",
        "A chat line is at most 500 characters.",
    )
    for _ in range(9):
        await ana.do("chat", room=code, text="x" * 500)
    assert (await ana.refused("chat", room=code, text="more"))[0] == "rate_limited"
    stranger = await server.player("cy")
    assert (await stranger.refused("chat", room=code, text="psst"))[0] == "not_allowed"


async def test_connections_are_limited_in_all_and_by_address(tmp_path):
    async with serving(tmp_path, max_connections=5, max_per_address=2) as server:
        # Memory streams: these addresses are only labels, and nothing is dialled.
        lan = [server.connect("192.0.2.1") for _ in range(3)]
        assert "Your address is at its limit of 2" in (await lan[2].next(code="limit"))["message"]
        for _ in range(3):
            await server.connect().sync()
        assert "limit of 5" in (await server.connect().next(code="limit"))["message"]
        await lan[0].close()
        await server.connect("192.0.2.1").sync()


async def test_a_client_that_never_reads_is_dropped_and_the_table_plays_on(tmp_path):
    async with serving(tmp_path, max_unsent=8000) as server:
        code, ana, bo = await server.table("ana", "bo", options={"endless": True})
        deaf = server.connect(pair=trio.testing.lockstep_stream_pair)
        await deaf.send("hello", protocol=1, name="cy")
        await deaf.send("join", room=code, watch=True)
        for _ in range(30):
            await ana.act(do="guess", digit=0)
            await bo.act(do="guess", digit=0)
        with trio.fail_after(5):
            while await deaf.read():
                pass
        assert len(deaf.received) < 8000
