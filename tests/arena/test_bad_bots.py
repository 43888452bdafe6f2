"""The policy for bots that crash, hang, cheat or flood."""

import ast
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from cardd.protocol.errors import RefusalError
from cardd.server.arena import outside_bots
from cardd.server.arena.entrants import read_entrants
from cardd.server.arena.referee import play_stint
from support.contests import catalog, contest_of, played, stint_of, write_bot
from support.needs import need

EXAMPLES = Path(__file__).parents[2] / "examples"
linux = pytest.mark.skipif(sys.platform != "linux", reason="stacks and the fork server need Linux")


class Clock:
    """The bots' clock. It stands still unless a bot asks for time to pass, through a file."""

    def __init__(self, file):
        self.file, self.now, self.step = file, 0, 0.1
        file.touch()

    def __call__(self):
        if steps := self.file.stat().st_size:
            os.truncate(self.file, steps - 1)
            self.now += self.step
        return self.now

    def spend(self, steps):
        """A line for a bot, which waits until so many steps have passed."""
        file = repr(str(self.file))
        wait = f"[time.sleep(0.001) for _ in iter(lambda: os.stat({file}).st_size, 0)]"
        return f"os.truncate({file}, {steps}); {wait}"

    def hang(self):
        """A line for a bot, which lets 1.1 s pass and never returns."""
        return f"os.truncate({str(self.file)!r}, 11); time.sleep(600)"


@pytest.fixture
def clock(tmp_path, monkeypatch):
    monkeypatch.setattr(outside_bots, "monotonic", clock := Clock(tmp_path / "clock"))
    return clock


def first_seat(stint):
    return [game.seats[0] for game in stint.games]


@pytest.mark.parametrize(
    ("body", "kind", "reason"),
    [
        ("1 / 0", "crash", "ZeroDivisionError: division by zero"),
        ("return None", "crash", "TypeError: decide returned None"),
        ("os.kill(os.getpid(), 9)", "crash", "ended by a signal"),
        ("return {'do': 'fly'}", "illegal", 'There is no action "fly"'),
        pytest.param("HANG", "timeout", "at bad.py, line 2, in decide.", marks=linux),
    ],
)
def test_a_fault_costs_its_game_and_the_next_has_a_fresh_process(
    tmp_path, clock, body, kind, reason
):
    body = body.replace("HANG", clock.hang())
    bot = write_bot(tmp_path / "bad.py", f"if update['room'] == 'G1': {body}")
    stint = stint_of(contest_of("tricks", bot, "easy", deals=2, move=0.5, bank=0.3))
    failed, after = first_seat(stint)
    assert (failed.fault.kind, failed.score, failed.forfeited) == (kind, 0, True)
    assert reason in failed.fault.reason
    assert failed.fault.reason in stint.outputs[0]
    assert (after.fault, after.forfeited) == (None, False)


@pytest.mark.parametrize("seats", [2, 3])
def test_a_fault_in_holdem_costs_a_stack_and_leaves_the_pot_to_the_others(seats):
    contest = contest_of("holdem", "cmd:false", "easy", seats=seats, deals=3)
    for index in range(seats):
        for game in stint_of(contest, index).games:
            assert [each.score for each in game.seats if each.entrant == 0] == [-100]
            # What is left over at the table is the blind that it had put in, if any.
            assert round(sum(each.score for each in game.seats) + 100, 6) in (0, 0.5, 1)


def test_faulting_on_bad_cards_is_worse_than_folding_them_or_any_other_play(tmp_path):
    """Three bots stay in with the same cards. With the others, one folds and two fault."""
    play = "return next(a for a in update['legal'] if a['do'] in ('check', 'call'))"
    weak = "if max(card[0] for card in update['view']['cards']) < '9': "
    escapes = {"folds": "pass", "crashes": "os._exit(1)", "cheats": "return {'do': 'fly'}"}
    bots = [
        write_bot(tmp_path / f"{name}.py", f"{weak}{escape}\nelse: {play}")
        for name, escape in escapes.items()
    ]
    folds, crashes, cheats = (played(contest_of("holdem", b, "easy", deals=5)) for b in bots)
    reckless = played(contest_of("holdem", "random", "easy", deals=200))
    for faulty in crashes, cheats:
        assert faulty.stats[0].faults
        assert not faulty.retired
        assert faulty.score(0).mean < min(folds.score(0).mean, reckless.score(0).mean)


def test_a_bot_that_never_works_comes_last_and_changes_nothing_for_the_others():
    working = "easy", "random", "easy", "random"
    alone = played(contest_of("holdem", *working, deals=10))
    beside = played(contest_of("holdem", "cmd:false", *working, deals=10))
    assert beside.ranking() == [*(each + 1 for each in alone.ranking()), 0]
    assert (beside.rank(0), beside.score(0).mean) == (None, -100)
    for each in range(4):
        assert (beside.rank(each + 1), beside.score(each + 1)) == (
            alone.rank(each),
            alone.score(each),
        )


def test_no_house_bot_wins_a_match_for_a_bot_that_crashed():
    """Resigning backgammon gives up only one game of the match."""
    contest = contest_of("backgammon", "cmd:false", "random", deals=2, options={"match": 15})
    for game in stint_of(contest).games:
        assert [each.score for each in game.seats] == [0, 1]
        assert {move for seat, move in json.loads(bytes(game.moves)) if seat == 0} == {"resign"}


def test_starting_is_timed_apart_from_moves(tmp_path, clock):
    slow = write_bot(tmp_path / "slow.py", top=clock.spend(10))
    [patient] = first_seat(stint_of(contest_of("tricks", slow, "easy", move=0.5, bank=0)))
    stuck = write_bot(tmp_path / "stuck.py", top=clock.hang())
    [hasty] = first_seat(stint_of(contest_of("tricks", stuck, "easy", startup=0.5)))
    assert (patient.fault, hasty.fault.kind) == (None, "no_start")


def test_the_bank_pays_for_slow_moves_until_it_is_spent(tmp_path, clock):
    """Each move takes 0.8 or 0.9 s of the bank, so the third cannot be paid for."""
    bot = write_bot(tmp_path / "slow.py", clock.spend(10))
    stint = stint_of(contest_of("tricks", bot, "easy", move=0.1, bank=2))
    assert first_seat(stint)[0].fault.kind == "timeout"
    assert [seat for seat, move in json.loads(bytes(stint.games[0].moves))].count(0) == 2 + 1


def test_time_in_which_the_machine_was_frozen_is_not_charged(tmp_path, clock):
    clock.step = 180
    bot = write_bot(tmp_path / "bot.py", clock.spend(1), top=clock.spend(1))
    [seat] = first_seat(stint_of(contest_of("tricks", bot, "easy", startup=15, move=1, bank=0)))
    assert clock.now > 360
    assert seat.fault is None


def test_a_bot_that_hangs_is_retired_after_three_waits(tmp_path, clock):
    bot = write_bot(tmp_path / "hang.py", clock.hang())
    standings = played(contest_of("tricks", bot, "easy", deals=4, move=0.5, bank=0))
    assert (standings.retired, standings.stats[0].faults) == ({0}, {"timeout": 3})


def test_a_retired_bot_loses_without_anyone_being_started(tmp_path):
    bot = write_bot(tmp_path / "loud.py", top="print('started')")
    contest = contest_of("tricks", bot, bot, deals=2)
    stint = play_stint(contest, catalog()["tricks"], 0, retired=frozenset({1}))
    assert [each.score for each in first_seat(stint)] == [1, 1]
    assert not stint.outputs


def test_a_python_bots_streams_are_ordinary_pipes(tmp_path):
    top = "print(sys.stdout.seekable(), sys.stderr.seekable())"
    stint = stint_of(contest_of("tricks", write_bot(tmp_path / "bot.py", top=top), "easy"))
    assert stint.outputs[0].splitlines()[1:] == ["False False"]


def test_a_flood_is_cut_in_the_middle(tmp_path):
    flood = "print('first'); print('x' * 3_000_000, file=sys.stderr); print('last')"
    stint = stint_of(contest_of("tricks", write_bot(tmp_path / "loud.py", top=flood), "easy"))
    assert first_seat(stint)[0].fault is None
    assert len(log := stint.outputs[0]) < 34_000
    assert log.index("first") < log.index("bytes left out") < log.index("last")


def test_a_bot_is_sent_its_own_seat_alone(tmp_path):
    spy = write_bot(tmp_path / "spy.py", "print(update)")
    contest = contest_of("holdem", spy, "easy", seats=3, deals=4)
    told = [line for line in stint_of(contest).outputs[0].splitlines() if line.startswith("{")]
    assert told
    for line in told:
        update = ast.literal_eval(line)
        dealt = [event for event in update["events"] if event["type"] == "dealt"]
        assert {event["seat"] for event in dealt} <= {update["seat"]}
        assert update["fairness"]["secret"] is None


def test_a_python_bot_inherits_nothing_from_the_process_before_it(tmp_path):
    marks = "import builtins; print('marked' * hasattr(builtins, 'mark')); builtins.mark = 1"
    loaded = "print([name for name in sys.modules if name.startswith('cardd.core')], os.getpid())"
    contest = contest_of("tricks", write_bot(tmp_path / "bot.py", top=f"{marks}; {loaded}"), "easy")
    first, second = (stint_of(contest, index).outputs[0].split("\n", 1)[1] for index in range(2))
    assert first != second
    assert [text.split()[0] for text in (first, second)] == ["[]", "[]"]


def test_a_python_bot_ends_as_any_program_does(tmp_path):
    kept, notes = tmp_path / "kept", tmp_path / "notes"
    top = (
        f"import atexit; sys.kept = open({str(kept)!r}, 'w'); sys.kept.write('kept'); "
        f"notes = open({str(notes)!r}, 'w'); atexit.register(notes.write, 'learnt')"
    )
    stint_of(contest_of("tricks", write_bot(tmp_path / "bot.py", top=top), "easy"))
    assert (kept.read_text(), notes.read_text()) == ("kept", "learnt")


@linux
def test_a_python_bot_finds_the_library_loaded(tmp_path):
    """What it has to import itself comes after the last module that the fork server loads."""
    late = "names = list(sys.modules); print(names[names.index('encodings.idna') + 1 :])"
    contest = contest_of("tricks", write_bot(tmp_path / "bot.py", top=late), "easy")
    assert "cardd" not in stint_of(contest).outputs[0]


def test_a_program_that_plays_one_game_and_ends_is_started_again():
    program = f"cmd:{sys.executable} {EXAMPLES}/socket_bot.py {{host}} {{port}} {{name}} {{game}}"
    seats = first_seat(stint_of(contest_of("tricks", program, "easy", deals=2)))
    assert [(each.fault, each.moves > 0) for each in seats] == [(None, True)] * 2


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (r"b'\0\0\0\1\xc1'", "It sent a bad frame. The frame is not one msgpack value"),
        (r"b'\x7f\0\0\0'", "It sent a bad frame. A frame of"),
    ],
)
def test_a_bad_frame_is_an_illegal_move(tmp_path, frame, reason):
    (script := tmp_path / "bot.py").write_text(
        "import socket, sys\n"
        "connection = socket.create_connection(sys.argv[1].split(':'))\n"
        f"connection.sendall({frame})\n"
        "while connection.recv(1000): pass\n"
    )
    [seat] = first_seat(stint_of(contest_of("tricks", f"cmd:{sys.executable} {script}", "easy")))
    assert (seat.fault.kind, seat.fault.reason[: len(reason)]) == ("illegal", reason)


def test_a_program_is_answered_as_a_server_would_answer_it(tmp_path):
    requests = [
        {"type": "list", "id": 1},
        {"type": "ping", "id": 2},
        {"type": "hello", "id": 3, "protocol": 99, "name": "ana"},
        {"type": "hello", "id": 4, "protocol": 1, "name": "ana"},
        {"type": "hello", "id": 5, "protocol": 1, "name": "ana"},
        {"type": "dance", "id": 6},
    ]
    (script := tmp_path / "bot.py").write_text(f"""\
import msgpack, socket, sys
stream = socket.create_connection(sys.argv[1].split(':')).makefile('rwb')
for body in map(msgpack.packb, {requests}):
    stream.write(len(body).to_bytes(4) + body)
stream.flush()
answer = {{}}
while answer.get('id') != 6:
    answer = msgpack.unpackb(stream.read(int.from_bytes(stream.read(4))))
    if answer.get('id'):
        print(answer['id'], answer.get('code', answer['type']))
""")
    stint = stint_of(contest_of("tricks", f"cmd:{sys.executable} {script}", "easy"))
    answers = "1 not_allowed,2 pong,3 unsupported,4 welcome,5 not_allowed,6 bad_request"
    assert stint.outputs[0].splitlines()[1:7] == answers.split(",")


def test_a_program_in_javascript_plays_as_its_python_twin_does():
    need(shutil.which("node"), "Node is not installed")
    bots = f"cmd:node {EXAMPLES}/bots/tricks.mjs", EXAMPLES / "bots" / "tricks.py"
    node, python = (stint_of(contest_of("tricks", bot, "easy", deals=2)).games for bot in bots)
    assert [bytes(game.moves) for game in node] == [bytes(game.moves) for game in python]


def test_namesakes_are_told_apart(tmp_path):
    files = [write_bot(tmp_path / name) for name in ("ana/bot.py", "bo/bot.py", "easy.py")]
    entrants = read_entrants([*map(str, files), "easy", "EASY", "best=easy"], ["easy"])
    names = ["ana/bot", "bo/bot", "easy.py", "easy", "easy-2", "best"]
    assert [entrant.name for entrant in entrants] == names


@pytest.mark.parametrize("spec", ["absent.py", "cmd:", "cmd:no-such-program", "cmd:'", "expert"])
def test_a_bot_that_is_not_there_is_refused_before_play(spec):
    with pytest.raises(RefusalError):
        read_entrants([spec], ["easy"])
