"""The bot library against scripted servers."""

import pytest

from cardd.client.bot import BotError, play
from support.mock_server import mock_server

GO = {"do": "go"}
CHOICES = [{"do": "stay"}, GO]
RESULT = {"players": ["ana"], "ranks": [1], "scores": [3]}
OVER = {"status": "over", "result": RESULT}


def update(seq, turn, legal=(), **fields):
    common = {"type": "update", "room": "KQ7F", "status": "playing", "events": [seq]}
    return common | {"seq": seq, "turn": turn, "legal": legal} | fields


def seat(peer, kind, *updates, **fields):
    peer.welcome()
    request = peer.expect(kind, **fields)
    peer.send({"type": "joined", "id": request["id"], "room": "KQ7F", "seat": 0}, *updates)
    return request


def test_each_turn_is_asked_once_with_every_event_across_a_lost_link():
    def first(peer):
        seat(peer, "join", update(1, 0), update(2, 1, CHOICES), update(3, 1, CHOICES), room="KQ7F")
        peer.expect("act", turn=1, action=GO)

    def second(peer):
        seat(peer, "join", update(4, 1, CHOICES), since=3)
        peer.ok(peer.expect("act", turn=1, action=GO))
        peer.send(update(9, 7, CHOICES, room="ELSE"), update(5, 2, CHOICES))
        peer.refuse(peer.expect("act", turn=2), "stale", "Too late.")
        peer.send(update(6, 2, **OVER))
        peer.hears_no_more()

    seen = []
    with mock_server(first, second) as address:
        result = play(lambda u: seen.append(u["events"]) or GO, str(address), name="a", room="KQ7F")
    assert (result, seen) == (RESULT, [[1, 2], [3, 4, 5]])


def test_a_create_that_got_no_answer_is_repeated_with_its_key():
    creates = []

    def first(peer):
        peer.welcome()
        creates.append(peer.expect("create", game="any", options={"size": 2}, bots=["easy"]))

    def second(peer):
        creates.append(seat(peer, "create", update(1, 0)))

    def third(peer):
        seat(peer, "join", update(2, 0, **OVER), room="KQ7F", since=1)

    with mock_server(first, second, third) as address:
        result = play(None, str(address), name="a", game="any", options={"size": 2}, bots=["easy"])
    assert result == RESULT
    assert creates[0]["key"] == creates[1]["key"]


@pytest.mark.parametrize("error", [StopIteration(), OSError("mine"), KeyboardInterrupt()])
def test_the_authors_exception_comes_through_as_it_is(error):
    def decide(update):
        raise error

    def script(peer):
        seat(peer, "join", update(1, 1, CHOICES))
        peer.hears_no_more()

    with mock_server(script) as address, pytest.raises(type(error)) as caught:
        play(decide, str(address), name="a", room="KQ7F")
    assert caught.value is error
    assert [entry.name for entry in caught.traceback][1:] == ["decide"]


@pytest.mark.parametrize(
    ("action", "kind", "words"),
    [(None, TypeError, "must return an action"), ({"do": object()}, TypeError, "cannot be sent")],
)
def test_what_is_no_action(action, kind, words):
    with (
        mock_server(lambda peer: seat(peer, "join", update(1, 1, CHOICES))) as address,
        pytest.raises(kind, match=words),
    ):
        play(lambda _: action, str(address), name="a", room="KQ7F")


@pytest.mark.parametrize(
    "ending",
    [
        {"type": "bye", "code": "replaced", "message": "The end."},
        {"type": "error", "code": "fault", "room": "KQ7F", "message": "The end."},
    ],
)
def test_what_ends_a_bot(ending):
    with (
        mock_server(lambda peer: seat(peer, "join", ending)) as address,
        pytest.raises(BotError, match="The end") as caught,
    ):
        play(None, str(address), name="a", room="KQ7F")
    assert caught.value.code == ending["code"]


def test_a_table_that_closes_with_no_result():
    closed = update(0, 0, status="over", result=None)
    with (
        mock_server(lambda peer: seat(peer, "join", closed)) as address,
        pytest.raises(BotError, match="KQ7F closed") as caught,
    ):
        play(None, str(address), name="a", room="KQ7F")
    assert caught.value.code == "no_room"


def test_the_first_connection_is_not_tried_again():
    with (
        mock_server(lambda peer: peer.expect("hello")) as address,
        pytest.raises(BotError, match="hung up") as caught,
    ):
        play(None, str(address), name="a", room="KQ7F")
    assert caught.value.code == "unreachable"


@pytest.mark.parametrize(
    "table",
    [{}, {"room": "A", "game": "b"}, {"room": "A", "seats": 2}, {"game": "b", "bots": "easy"}],
)
def test_arguments_that_name_no_one_table(table):
    with pytest.raises(ValueError, match=r"room|list of levels"):
        play(None, "127.0.0.1:1", name="a", **table)


@pytest.mark.parametrize(
    ("answer", "warnings"),
    [(lambda _: GO, 0), (lambda _: None, 1), (lambda u: u["legal"].pop()["to"], 1)],
)
def test_the_only_legal_action_is_played_for_a_bot_that_does_not_know_it(answer, warnings, caplog):
    ready = {"do": "ready"}

    def script(peer):
        seat(peer, "join")
        for turn in (1, 2):
            peer.send(update(turn, turn, [ready]))
            peer.ok(peer.expect("act", turn=turn, action=ready))
        peer.send(update(3, 3, **OVER))
        peer.hears_no_more()

    seen = []
    with mock_server(script) as address:
        play(lambda u: seen.extend(u["events"]) or answer(u), str(address), name="a", room="KQ7F")
    assert (seen, len(caplog.records)) == ([1, 2], warnings)


def test_one_action_with_a_free_amount_is_still_a_choice():
    def script(peer):
        seat(peer, "join", update(1, 1, [GO], ranges=[{"do": "go", "field": "to"}]))
        peer.expect("act", action=GO | {"to": 3})
        peer.send(update(2, 2, **OVER))

    with mock_server(script) as address:
        assert play(lambda _: GO | {"to": 3}, str(address), name="a", room="KQ7F") == RESULT


def test_a_bot_that_is_away_asks_for_its_seat_until_it_has_it():
    away = {"seat": 0, "seats": [{"name": "a", "away": True}]}

    def script(peer):
        seat(peer, "join", update(1, 1, **away, status="paused"))
        peer.refuse(peer.expect("sit_in"), "not_allowed", "The game is paused.")
        peer.send(update(1, 1, **away))
        peer.ok(peer.expect("sit_in"))
        peer.send(update(1, 1, **away), update(2, 1, **OVER))
        peer.hears_no_more()

    with mock_server(script) as address:
        assert play(None, str(address), name="a", room="KQ7F") == RESULT


@pytest.mark.parametrize(("answer", "sent"), [("post", "post"), ("call", "ready")])
def test_ready_is_played_among_other_choices_only_for_an_unfit_answer(answer, sent):
    def script(peer):
        seat(peer, "join", update(1, 1, [{"do": "ready"}, {"do": "post"}]))
        peer.expect("act", action={"do": sent})
        peer.send(update(2, 2, **OVER))

    with mock_server(script) as address:
        assert play(lambda _: {"do": answer}, str(address), name="a", room="KQ7F") == RESULT
