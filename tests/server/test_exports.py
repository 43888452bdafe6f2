"""Exports as JSON Lines, and what `cardd replay` and `cardd verify` make of them."""

import hashlib
import itertools
import json
import random
import re

import msgspec
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from cardd.core.games.poker.formats import phh_reader
from cardd.core.match import Move
from cardd.protocol.errors import RefusalError
from cardd.protocol.messages import Result
from cardd.server import files
from cardd.server.catalog import Catalog, HostedGame
from cardd.server.history import exports
from cardd.server.rooms.journal import start_match
from cardd.server.store import Lease
from cardd.server.table import Sitter, Table
from cardd.server.tools import export as export_tool
from cardd.server.tools import replay, verify
from support.guess import GuessGame
from support.wire import serving

CATALOG = Catalog.installed()
SECRET = bytes(range(32))
COMMITMENT = hashlib.sha256(SECRET).hexdigest()
ENTROPIES = ["ann's 17", "é\u202e\x1b"]
FRESH = "5a" * 32
GAMES = ["holdem", "backgammon", "memory", "triad", "tricks", "pikcards"]


def run(tool, *arguments):
    return CliRunner().invoke(tool.command, list(map(str, arguments)), catch_exceptions=False)


def export(*arguments, **keywords):
    return "".join(exports.export(*arguments, **keywords))


def played(name, most=100_000, verifiable=True, reseeds=(), setup=None, **given):
    """The hosted game, table and stored moves of a random game."""
    hosted, dice = CATALOG[name], random.Random(1)
    options = hosted.read_options({"holdem": {"hands": 4}}.get(name, {}) | given, 2)
    setup = setup or msgspec.to_builtins(hosted.read_setup(options, None))
    seats = [
        Sitter(n, setup=setup, entropy=e) for n, e in zip(["Ann", "Bé"], ENTROPIES, strict=True)
    ]
    table = Table(
        code="KQ7F", game=name, version=hosted.game.version, options=msgspec.to_builtins(options),
        secret=SECRET, host="Ann", size=2, seats=tuple(seats), seats_at_start=2, status="playing",
        verifiable=verifiable, reseeds=reseeds,
    )  # fmt: skip
    match, move = start_match(hosted, table)
    moves = [move]
    while not match.over and len(moves) <= most:
        seat, match = match.deciding[0], replace(match, key=table.chance_key(len(moves)))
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
    masked = table.with_seat(0, Sitter("Ann", setup={"deck": "Tide Pool"}, entropy="other"))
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
    """The scheme as docs/player/fairness.md gives it, with none of our code."""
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


def test_the_documented_scheme_gives_the_dice_after_a_restore():
    def key_of(*parts):
        return hashlib.sha256(b"".join(len(p).to_bytes(4, "big") + p for p in parts)).digest()

    key, used = key_of(SECRET, *(entropy.encode() for entropy in ENTROPIES)), 0
    for number, line in enumerate(lines_of(played("backgammon", reseeds=((9, FRESH),)))[1:]):
        key = key_of(key, FRESH.encode()) if number == 9 else key
        rolls = [event for event in events_of([line], "rolled") if not event["opening"]]
        opening = [event["die"] for event in events_of([line], "opening_rolled")]
        for die in [*opening, *(die for roll in rolls for die in roll["dice"])]:
            block = hashlib.blake2b((used // 16).to_bytes(8, "little"), key=key).digest()
            assert die == 1 + int.from_bytes(block[used % 16 * 4 :][:4], "little") % 6
            used += 1
    assert number > 30


@pytest.mark.parametrize("name", GAMES)
def test_a_restored_game_verifies_and_says_where_chance_was_renewed(name, tmp_path):
    lines = lines_of(played(name, reseeds=((0, FRESH), (3, FRESH), (3, "00" * 32))))
    assert lines[0]["cardd_record"] == 2
    path = saved(tmp_path, lines)
    for done in run(verify, path, "--commitment", COMMITMENT), run(replay, path):
        assert done.exit_code == 0 and "differs" not in done.stdout, done.stderr
        assert "renewed before the start" in done.stdout and "renewed before move 3" in done.stdout
    assert json.loads(run(replay, path, "--json").stdout)["reseeds"] == [0, 3, 3]


@pytest.mark.parametrize("ending", [{"most": 3}, {"verifiable": False}])
def test_a_reseed_is_as_secret_as_the_secret(ending):
    game = played("holdem", reseeds=((2, FRESH),), **ending)
    assert FRESH not in export(*game, 0, "jsonl")
    assert FRESH in export(*game, 0, "jsonl", everything=True)


def test_a_record_that_needs_nothing_new_is_of_the_first_format():
    header = lines_of(played("triad"))[0]
    assert header["cardd_record"] == 1 and not {"reseeds", "forfeits"} & set(header)


def test_a_winner_who_forfeits_ranks_last_and_verify_says_so(tmp_path):
    hosted, table, moves = played("backgammon")
    winner = table.result.ranks.index(1)
    result = replace(table.result, ranks=table.result.ranks[::-1])
    lines = lines_of((hosted, replace(table, forfeits=(winner,), result=result), moves))
    assert f"{result.players[winner]} forfeited" in run(verify, saved(tmp_path, lines)).stdout
    lines[0]["forfeits"] = []
    assert "but the moves give" in run(verify, saved(tmp_path, lines)).stderr


@pytest.mark.parametrize("chosen", ["Deck 1", "random"])
def test_no_export_holds_a_deck_that_was_not_played(chosen, tmp_path):
    cards = json.loads(CATALOG["pikcards"].material)["decks"][0]["cards"]
    decks = [{"name": f"Deck {number}", "cards": cards} for number in range(40)]
    lines = lines_of(played("pikcards", setup={"deck": chosen, "decks": decks}))
    assert [len(setup["decks"]) for setup in lines[0]["setups"]] == [1, 1]
    assert len(set(re.findall(r"Deck \d+", json.dumps(lines)))) <= 2
    assert run(verify, saved(tmp_path, lines)).stdout.startswith("Verified")


class Doubled(GuessGame):
    """A second version of the rules, which keeps the first."""

    version = 2

    def at_version(self, version):
        return GuessGame() if version == 1 else self

    def apply(self, state, seat, action, chance):
        after, told = super().apply(state, seat, action, chance)
        return after, [*told, *told]


async def test_a_record_is_checked_under_the_rules_that_it_was_played_with(tmp_path, monkeypatch):
    async with serving(tmp_path) as server:
        code, ana, _ = await server.table("ana", "bo", options={"endless": True})
        await ana.act(do="guess", digit=1)
    monkeypatch.setattr(Catalog, "installed", lambda: Catalog([HostedGame(Doubled())]))
    path = tmp_path / "game.jsonl"
    run(export_tool, code, "--data", tmp_path, "--all", "--out", path)
    assert run(verify, path).stdout.startswith("Verified")
    path.write_text(path.read_text().replace('"rules_version": 1', '"rules_version": 2'))
    assert "records nothing more" in run(verify, path).stderr


async def store_game(server, game, **changes):
    hosted, table, moves = game
    store, table = server.service.lobby.store, replace(table, **changes)
    await store.add_table(table, None, hosted.material)
    await store.save(Lease(table.code), moves=list(enumerate(moves)))


async def test_one_who_was_removed_still_has_their_part(server):
    await store_game(server, played("holdem", verifiable=False), barred=("Bé", "Cy"), password=b"x")
    bo, cy = await server.player("Bé", scenes=True), await server.player("Cy")
    text = (await bo.do("export", room="KQ7F", format="jsonl"))["text"]
    assert {event["seat"] for event in events_of(map(json.loads, text.splitlines()), "dealt")} == {
        1
    }
    await bo.do("open", page="replay/KQ7F")
    assert bo.scene["page"].startswith("replay/KQ7F")
    assert (await cy.refused("export", room="KQ7F", format="jsonl"))[0] == "kicked"


@pytest.mark.parametrize("options", [{}, {"options": {"stack": "spoilt"}}])
async def test_a_closed_table_is_read_as_far_as_its_damage(server, options):
    hosted, table, moves = played("holdem", most=5, rebuy=True)
    await store_game(
        server, (hosted, table, [*moves[:3], b"\xc1", *moves[4:]]), status="over", **options
    )
    ann = await server.player("Ann", scenes=True)
    text = (await ann.do("export", room="KQ7F", format="jsonl"))["text"]
    header, *lines = map(json.loads, text.splitlines())
    assert (header["finished"], header["secret"]) == (False, None)
    assert lines == lines_of((hosted, table, moves[:3]), 0)[1:]
    if not options:
        await ann.do("open", page="replay/KQ7F")
        assert "of 3" in json.dumps(ann.scene)


def test_damage_in_a_finished_game_is_no_silent_cut():
    hosted, table, moves = played("triad")
    with pytest.raises(RefusalError, match="damaged"):
        export(hosted, table, [*moves[:3], b"\xc1", *moves[4:]], None, "jsonl")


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
        (lambda g: g[0].update(cardd_record=3), "a newer cardd"),
        (lambda g: g[0].update(reseeds=[[2, FRESH]]), "but the secret and the rules give"),
        (lambda g: g[0].update(reseeds=[[2, "zz"]]), "each reseed needs"),
        (lambda g: g[0].update(reseeds=[[2, FRESH]] * 1001), "past the limit of 1,000"),
        (lambda g: g[0].update(forfeits=[-1]), "no name for seat -1"),
        (lambda g: g[0]["options"].update(stack=999), "line 2 records"),
        (lambda g: g[0]["options"].update(stack=0), "Bad option"),
        (lambda g: events_of(g, "dealt")[-1].update(cards=["As", "As"]), '["As", "As"]}, but'),
        (lambda g: g[1].pop("audiences"), "to other seats"),
        (lambda g: g[1]["events"].pop(), "one audience for each"),
        (lambda g: g[2]["events"].pop(), "line 3 records nothing more"),
        (lambda g: g[2].update(action={"do": "raise", "to": 11}), '"to": 11} by '),
        (lambda g: g[2].update(seat=7), "nobody has seat 7"),
        (lambda g: g[-1]["result"].update(scores=[1, -1]), "scores [1, -1], but"),
        (lambda g: g[-1]["result"].update(forfeits=[0]), "is not in the header"),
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


@pytest.mark.parametrize("format", ["jsonl", "phhs"])
def test_an_export_reads_no_further_than_it_has_written(format):
    hosted, table, moves = played("holdem", hands=20)
    unread = iter(moves)
    parts = exports.export(hosted, table, unread, None, format)
    next(parts), next(parts)
    assert len(list(unread)) > len(moves) * 3 / 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("format", ["jsonl", "phhs"])
def test_a_file_is_replayed_the_same_in_small_parts(format, encoding, tmp_path, monkeypatch):
    text = export(*played("holdem", hands=12), None, format)
    if format == "phhs":
        text = text.replace("variant =", '_note = """\n[no heading]\n"""\nvariant =')
    path = tmp_path / f"game.{format}"
    path.write_text(text, encoding, newline="\r\n")
    whole = run(replay, path, "--json")
    monkeypatch.setattr(files, "MIB", 10)
    monkeypatch.setattr(phh_reader, "_MOST_CHARACTERS", 1000)
    assert whole.exit_code == 0
    assert run(replay, path, "--json").output == whole.output
