"""Exports as JSON Lines, and what `cardd replay` and `cardd verify` make of them."""

import hashlib
import itertools
import json
import random

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from cardd.core.match import Move
from cardd.protocol.messages import Result
from cardd.server.catalog import Catalog
from cardd.server.history.exports import export
from cardd.server.rooms.journal import start_match
from cardd.server.table import Sitter, Table
from cardd.server.tools import export as export_tool
from cardd.server.tools import replay, verify
from support.wire import serving

CATALOG = Catalog.installed()
SECRET = bytes(range(32))
COMMITMENT = hashlib.sha256(SECRET).hexdigest()
ENTROPIES = ["ann's 17", "é\u202e\x1b"]
GAMES = ["holdem", "backgammon", "memory", "triad", "tricks", "pikcards"]


def run(tool, *arguments):
    return CliRunner().invoke(tool.command, list(map(str, arguments)), catch_exceptions=False)


def played(name, most=100_000, verifiable=True, **given):
    """The offer, table and stored moves of a random game."""
    hosted, dice = CATALOG[name], random.Random(1)
    options = hosted.read_options({"holdem": {"hands": 4}}.get(name, {}) | given, 2)
    setup = msgspec.to_builtins(hosted.read_setup(options, None))
    seats = [
        Sitter(n, setup=setup, entropy=e) for n, e in zip(["Ann", "Bé"], ENTROPIES, strict=True)
    ]
    table = Table(
        code="KQ7F", game=name, version=hosted.game.version, options=msgspec.to_builtins(options),
        secret=SECRET, host="Ann", size=2, seats=tuple(seats), seats_at_start=2, status="playing",
        verifiable=verifiable,
    )  # fmt: skip
    match, move = start_match(hosted, table)
    moves = [move]
    while not match.over and len(moves) <= most:
        seat = match.deciding[0]
        match, move = match.play(seat, dice.choice(match.sight(seat).legal))
        moves.append(move)
    if match.over:
        table = replace(table, status="over", result=Result(["Ann", "Bé"], *match.standing()))
    return hosted, table, [hosted.codec.encode_move(move) for move in moves]


def lines_of(game, seat=None):
    return [json.loads(line) for line in export(*game, seat, "jsonl").splitlines()]


def saved(folder, lines):
    path = folder / "game.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def events_of(lines, kind):
    return [event for line in lines for event in line.get("events", ()) if event["type"] == kind]


@pytest.mark.parametrize("name", GAMES)
def test_every_game_is_replayed_and_verified(name, tmp_path):
    game = played(name)
    path = saved(tmp_path, lines_of(game))
    told = json.loads(run(replay, path, "--json").stdout)
    assert (told["checked"], told["differs"], told["scores"]) == (
        True,
        False,
        game[1].result.scores,
    )
    done = run(verify, path, "--commitment", COMMITMENT.upper(), "--entropy", ENTROPIES[0])
    assert done.stdout.startswith("Verified"), done.stderr
    assert not {"\x1b", "\u202e"} & set(done.stdout + export(*game, None, "jsonl"))


@pytest.mark.parametrize("name", GAMES)
@pytest.mark.parametrize("seat", [None, 1])
@pytest.mark.parametrize("ending", [{"most": 3}, {"verifiable": False}])
def test_a_game_without_a_public_secret_holds_only_what_was_told(name, seat, ending, tmp_path):
    hosted, table, moves = game = played(name, **ending)
    if table.fairness.secret:
        hosted, table, moves = game = played(name, most=0)
    # The same game as this reader knows it, with all else changed and a secret move added.
    other = []
    for move in map(hosted.codec.decode_move, moves):
        known = [told for told in move.told if told.reaches(seat)]
        mine = seat is not None and move.seat == seat
        other += [
            move._replace(told=known) if mine else Move(0, "resume", known),
            Move(0, "end", []),
        ]
    masked = table.with_seat(0, Sitter("Ann", setup={"deck": "other"}, entropy="other"))
    lines = lines_of(game, seat)
    assert lines == lines_of((hosted, masked, list(map(hosted.codec.encode_move, other))), seat)
    assert lines[0]["secret"] is None
    assert "scenario" not in lines[0]["options"]

    path = saved(tmp_path, lines)
    told = run(replay, path)
    assert (told.exit_code, "no secret" in told.stdout) == (0, True), told.stderr
    assert ("Result: " in told.stdout, "illegal" in told.stdout) == (bool(table.result), False)
    refused = run(verify, path)
    assert (refused.exit_code, "does not hold the secret" in refused.stderr) == (1, True)


def stream():
    """The scheme as docs/fairness.md gives it, with none of our code."""
    parts = [SECRET, *(entropy.encode() for entropy in ENTROPIES)]
    key = hashlib.sha256(b"".join(len(p).to_bytes(4, "big") + p for p in parts)).digest()
    blocks = (hashlib.blake2b(n.to_bytes(8, "little"), key=key).digest() for n in itertools.count())
    words = (int.from_bytes(b[i : i + 4], "little") for b in blocks for i in range(0, 64, 4))
    return lambda n: next(word % n for word in words if word < 2**32 - 2**32 % n)


def test_the_documented_scheme_gives_the_dice():
    below, dice = stream(), []
    for line in lines_of(played("backgammon")):
        for event in line.get("events", ()):
            if event["type"] == "opening_rolled":
                dice.append(event["die"])
            elif event["type"] == "rolled" and not event["opening"]:
                dice += event["dice"]
    assert len(dice) > 4
    assert dice == [1 + below(6) for _ in dice]


def test_the_documented_scheme_gives_the_cards():
    below, lines, holes = stream(), lines_of(played("holdem", rebuy=True)), []
    assert events_of(lines, "hand_started")[0]["button"] == below(2)
    for _ in range(4):
        deck = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
        for i in range(9):
            j = i + below(52 - i)
            deck[i], deck[j] = deck[j], deck[i]
        holes += [deck[:2], deck[2:4]]
    assert [event["cards"] for event in events_of(lines, "dealt")] == holes


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda g: g[0].update(secret="00" * 32), "not the file's commitment"),
        (lambda g: g[0].update(secret="zz"), "64 hexadecimal"),
        (lambda g: g[0].update(commitment="00" * 32), "not the file's commitment"),
        (
            lambda g: g[0].update(
                secret="00" * 32, commitment=hashlib.sha256(bytes(32)).hexdigest()
            ),
            "not your commitment",
        ),
        (lambda g: g[0].update(entropies=["x", ENTROPIES[1]]), "was not mixed in"),
        (lambda g: g[0].update(entropies=[ENTROPIES[0], "x"]), "line 2 records"),
        (lambda g: g[0].update(entropies=[ENTROPIES[0], None]), "every player's entropy"),
        (lambda g: g[0].update(bots=[False, True]), "no bot may add"),
        (lambda g: g[0].update(names=["Bé", "Ann"]), "not the header's names"),
        (lambda g: g[0].update(names=["Ann"]), "do not match in number"),
        (lambda g: g[0].update(game="chess"), 'no game "chess"'),
        (lambda g: g[0].update(cardd_record=2), "a newer cardd"),
        (lambda g: g[0]["options"].update(stack=999), "line 2 records"),
        (lambda g: g[0]["options"].update(stack=0), "Bad option"),
        (lambda g: events_of(g, "dealt")[-1].update(cards=["As", "As"]), '["As", "As"]}, but'),
        (lambda g: g[1].pop("audiences"), "to other seats"),
        (lambda g: g[1]["events"].pop(), "one audience for each"),
        (lambda g: g[2]["events"].pop(), "line 3 records nothing more"),
        (lambda g: g[2].update(action={"do": "raise", "to": 11}), '"to": 11} by '),
        (lambda g: g[2].update(seat=7), "nobody has seat 7"),
        (lambda g: g[-1]["result"].update(scores=[1, -1]), "scores [1, -1], but"),
        (lambda g: g.pop(0), "does not begin with the header"),
        (lambda g: g.pop(1), "the start of the game"),
        (lambda g: g.pop(-2), "give no result"),
        (lambda g: g.pop(), "cut short"),
        (lambda g: g.append(g[2]), "after the result"),
    ],
)
def test_verify_names_what_was_tampered_with(tamper, cause, tmp_path):
    lines = lines_of(played("holdem", rebuy=True))
    tamper(lines)
    path = saved(tmp_path, lines)
    done = run(verify, path, "--commitment", COMMITMENT, "--entropy", ENTROPIES[0])
    assert (done.exit_code, done.stdout) == (1, "")
    assert cause in done.stderr


def test_replay_quotes_an_illegal_action_and_shows_another_result(tmp_path):
    lines = lines_of(played("holdem"))
    lines[-1]["result"]["scores"] = [1, -1]
    done = run(replay, saved(tmp_path, lines))
    assert (done.exit_code, "It differs" in done.stdout) == (0, True)
    lines[2]["action"] = {"do": "raise", "to": 11}
    done = run(replay, saved(tmp_path, lines))
    assert done.exit_code == 1
    assert 'line 3, {"do": "raise", "to": 11} by' in done.stderr
    assert "The least raise" in done.stderr


def test_a_record_reads_the_same_as_other_programs_save_it(tmp_path):
    path = saved(tmp_path, lines_of(played("triad")))
    expected = run(verify, path).stdout
    text = path.read_text().replace('"seat": 1', '"seat": 1.0')
    path.write_bytes(text.replace("\n", " \r\n\r\n").encode("utf-16"))
    assert run(verify, path).stdout == expected != ""


def test_damaged_material_is_one_line(tmp_path):
    lines = lines_of(played("pikcards", most=1))
    lines[0]["material"] = "AAAA"
    assert run(replay, saved(tmp_path, lines)).exit_code == 1


async def test_the_command_writes_for_a_spectator_a_player_or_the_host(tmp_path):
    data, out = tmp_path / "data", tmp_path / "out.JSONL"
    async with serving(data) as server:
        code, *players = await server.table("Ann", "Ben", game="holdem", entropy=42)
        await next(p for p in players if p.update["legal"]).act(do="fold")
    for flags, seats in [([], set()), (["--player", "ben"], {1}), (["--all"], {0, 1})]:
        assert (
            run(export_tool, code, "--data", data, "--out", out, "--force", *flags).exit_code == 0
        )
        lines = [json.loads(line) for line in out.read_text().splitlines()]
        assert {event["seat"] for event in events_of(lines, "dealt")} == seats
        phhs = run(export_tool, code, "--data", data, *flags).stdout
        assert phhs.count("????") == 2 - len(seats)
    assert out.stat().st_mode & 0o077 == 0
    assert "exists" in run(export_tool, code, "--data", data, "--out", out).stderr
    store = data / "cardd.sqlite3"
    assert (
        "server's own" in run(export_tool, code, "--data", data, "--out", store, "--force").stderr
    )
    noted = players[0].welcome["next_commitment"]
    assert "unfinished" in run(verify, out, "--commitment", noted, "--entropy", "42").stdout
    assert "did not play" in run(export_tool, code, "--data", data, "--player", "Cy").stderr
