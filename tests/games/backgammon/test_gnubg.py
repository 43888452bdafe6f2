"""GNU Backgammon reads our matches and IDs, and we read its."""

import json
import os
import random
import re
import runpy
import shutil
import subprocess
from collections import Counter
from functools import cache, partial
from pathlib import Path

import msgspec
import pytest

from cardd.core.bgeval import rank_plays
from cardd.core.games.backgammon import rules
from cardd.core.games.backgammon.formats import ids, sgf
from cardd.core.games.backgammon.formats.mat import read_matches, write_mat
from cardd.core.games.backgammon.formats.recorded import replay
from cardd.core.games.backgammon.rules import DOUBLE, DROP, ROLL, SKIP, TAKE, Options, Phase, Play
from cardd.core.movegen import Position
from support.marks import slow_but_first
from support.needs import need
from support.rigged_backgammon import START, RiggedGame

SEEDS = range(27)
NAMES = [
    ("Ann Lee", "Ben"),
    ("a: 3 b, c", "; Game 2"),
    ("#1) 31: 8/5", "王小明"),
    ("Game 1", "x" * 24),
]


@pytest.fixture
def gnubg(tmp_path):
    path = os.pathsep.join([os.environ["PATH"], "/usr/games"])
    program = need(shutil.which("gnubg", path=path), "gnubg is not installed")

    def run(*commands):
        done = subprocess.run(
            [program, "-t", "-q", "-r"],
            input="\n".join(commands) + "\n",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=tmp_path,
            env={"HOME": str(tmp_path), "LC_ALL": "C.UTF-8"},
            encoding="utf-8",
        )
        # What follows its banner.
        return done.stdout.rpartition("`show copying' for details.")[2]

    return run


@cache
def seeded_match(seed):
    """Its options, events and states.

    A good player against a random one gives closed boards, and two random ones give plain wins.
    """
    rng = random.Random(seed)
    options = Options(cube=seed % 8 != 0, match=(1, 3, 5, 11)[seed % 4])
    state, told = rules.new_game(options)
    states = []
    while state.phase is not Phase.OVER:
        states.append(state)
        seat, legal = rules.deciding(state)[0], rules.legal(state)
        if rng.random() < (0.15 if state.phase is Phase.DOUBLED else 0.002):
            state, fresh = rules.resign(state, rng.randrange(2))
        else:
            if state.phase is Phase.DOUBLED:
                action = rng.choice([TAKE, DROP])
            elif state.phase is not Phase.PLAY:
                action = DOUBLE if DOUBLE in legal and rng.random() < 0.02 else ROLL
            elif legal != [SKIP] and seed < 24 and seat == (seed + state.game) % 2:
                action = Play(rank_plays(Position.from_id(state.position), *state.dice)[0][0].steps)
            else:
                action = rng.choice(legal)
            state, fresh = rules.apply(state, seat, action, partial(rng.randint, 1, 6))
        told += fresh
    return options, told, states


def wins(told):
    return [event for event in told if isinstance(event, rules.GameWon)]


def actions(text):
    """Each column's entries, found without our reader. The order of a play's steps is dropped."""
    found = []
    for row in re.findall(r"(?m)^ *\d+\) (.*)", text):
        for entry in re.finditer(r"(\d\d):((?: \d+/\d+\*?)*)|Doubles => \d+|Takes|Drops", row):
            steps = sorted((entry[2] or "").replace("*", "").split())
            found.append((entry.start() > 20, entry[1] or entry[0], steps))
    return found


def final_score(output):
    return tuple(map(int, re.search(r"The score .* is: .* (\d+), .* (\d+) \(", output).groups()))


def test_the_seeded_matches_cover_the_rules():
    seen = Counter()
    for options, told, states in map(seeded_match, SEEDS):
        seen.update((won.how, won.size, options.match > 1) for won in wins(told))
        seen.update(("took", e.cube) for e in told if isinstance(e, rules.Took))
        seen["crawford"] += any(state.crawford for state in states)
        for position in (Position.from_id(state.position) for state in states):
            seen["closed"] += position.mover[24] and min(position.opponent[:6]) > 1
    wanted = [("borne_off", size, True) for size in (1, 2, 3)]
    wanted += [("borne_off", 2, False), ("dropped", 1, True), ("resigned", 3, True)]
    assert [
        x for x in (*wanted, ("took", 2), ("took", 4), "crawford", "closed") if not seen[x]
    ] == []


@pytest.mark.parametrize("seed", slow_but_first(SEEDS))
def test_gnubg_reads_our_match_and_gives_it_back(gnubg, tmp_path, seed):
    options, told, _ = seeded_match(seed)
    ours = write_mat(NAMES[seed // 4 % 4], options, told)
    (tmp_path / "ours.mat").write_text(ours, "utf-8")
    output = gnubg("import mat ours.mat", "show score", "export match mat back.mat")
    assert not re.search("(?i)warning|invalid|illegal|unrecogni|error|doesn't|not a valid", output)
    last = wins(told)[-1]
    score = list(last.score)
    if options.match == 1 and last.how == "borne_off":
        score[last.seat] *= last.size  # It counts a gammon even where that cannot matter.
    assert final_score(output) == tuple(score)

    back = (tmp_path / "back.mat").read_text("utf-8")
    # A take or a drop stands for its double too.
    acts = (rules.Played, rules.Skipped, *[rules.Took, rules.Dropped] * 2)
    assert len(actions(ours)) == sum(isinstance(event, act) for event in told for act in acts)
    assert actions(back) == actions(ours)
    expected = [(won.seat, won.how, won.points, won.score, []) for won in wins(told)]
    for text in (ours, back):
        (match,) = read_matches(text)
        assert [game[1:] for game in replay(match)] == expected


@pytest.mark.parametrize(
    ("seed", "start"),
    slow_but_first(
        [
            (1, ["new match 1"]),
            (2, ["new match 5"]),
            (3, ["new match 11"]),
            (4, ["set jacoby on", "set automatic game off", "new session", *["new game"] * 7]),
            (5, ["set jacoby off", "set automatic game off", "new session", *["new game"] * 7]),
        ]
    ),
)
def test_we_read_what_gnubg_plays(gnubg, tmp_path, seed, start):
    setup = ["set rng mersenne", f"set seed {seed}", "set display off"]
    for player in (0, 1):
        setup.append(f"set player {player} gnubg")
        setup += [f"set player {player} {kind} evaluation plies 0" for kind in ("chequer", "cube")]
    output = gnubg(*setup, *start, "show score", "export match mat its.mat", "save match its.sgf")
    (match,) = read_matches((tmp_path / "its.mat").read_text("utf-8"))
    games = replay(match)
    assert [game for game in games if game.differences or game.winner is None] == []
    its_score = final_score(output[output.rindex("The score") :])
    if match.length == 1:
        its_score = tuple(min(points, 1) for points in its_score)
    assert games[-1].score == its_score
    (saved,) = sgf.read_matches((tmp_path / "its.sgf").read_text("utf-8"))
    assert (saved.players, replay(saved)) == (match.players, games)


@pytest.mark.parametrize(
    ("header", "recorded", "points", "differs"),
    [
        ("On", 1, 1, False),
        ("On", 2, 1, True),
        ("Off", 1, 2, True),
        ("", 1, 1, False),
        ("", 2, 2, False),
    ],
)
def test_an_undoubled_gammon_for_money(header, recorded, points, differs):
    options, told = next(
        (options, told)
        for options, told, states in map(seeded_match, SEEDS)
        if (options.match, states[-1].cube, told[-2].how, told[-2].size) == (1, 1, "borne_off", 2)
    )
    text = write_mat(NAMES[0], options, told).replace("1 point match", "0 point match")
    text = f'; [Jacoby "{header}"]\n' * bool(header) + text.replace("Wins 1", f"Wins {recorded}")
    (game,) = replay(next(read_matches(text)))
    assert (game.points, bool(game.differences)) == (points, differs)


def situations():
    for seed in SEEDS:
        options, _, states = seeded_match(seed)
        running = [state for state in states if state.phase is not Phase.OPENING]
        for state in running[seed::41] + [s for s in running if s.phase is Phase.DOUBLED]:
            money = seed % 3 == 0
            yield ids.Situation(
                Position.from_id(state.position),
                state.on_roll,
                (max(state.dice), min(state.dice)) if state.phase is Phase.PLAY else None,
                state.cube,
                state.cube_owner,
                doubled=state.phase is Phase.DOUBLED,
                match=0 if money else options.match,
                score=state.score,
                crawford=state.crawford and not money,
                jacoby=money and seed % 2 == 0,
            )


def shown_ids(gnubg, settings):
    commands = [line for setting in settings for line in (setting, "show version", "show board")]
    output = gnubg("set player 0 human", "set confirm new off", *commands)
    pattern = r"Position ID: (\S+)\s+Match ID *: (\S+)"
    return [":".join(re.search(pattern, part).groups()) for part in output.split("AUTHORS")[1:]]


def test_gnubg_turns_our_xgids_into_our_gnubg_ids(gnubg):
    # Given an XGID, it swaps the players unless the bottom one is on roll, and withdraws a double.
    sample = [each for each in situations() if each.on_roll == 1 and not each.doubled]
    shown = shown_ids(gnubg, [f"set xgid {ids.write_xgid(each)}" for each in sample])
    assert len(sample) > 50
    assert shown == [f"{each.position.id}:{ids.write_match_id(each)}" for each in sample]
    assert [ids.read_situation(text) for text in shown] == sample
    assert [ids.read_situation(ids.write_xgid(each)) for each in sample] == sample


def test_gnubg_sees_the_same_board_when_the_top_player_is_on_roll(gnubg):
    sample = [each for each in situations() if each.on_roll == 0 and not each.doubled]
    shown = shown_ids(gnubg, [f"set xgid {ids.write_xgid(each)}" for each in sample])
    swapped = [
        each._replace(
            on_roll=1,
            score=each.score[::-1],
            cube_owner=None if each.cube_owner is None else 1 - each.cube_owner,
        )
        for each in sample
    ]
    assert len(sample) > 50
    assert [ids.read_situation(text) for text in shown] == swapped


def test_a_double_that_gnubg_offers_has_our_match_id(gnubg):
    sample = [each for each in situations() if each.doubled and each.match > 5]
    before = [each._replace(doubled=False) for each in sample if each.cube == 1]
    before = [each for each in before if max(each.score) < each.match - 1]
    settings = [f"set gnubgid {s.position.id}:{ids.write_match_id(s)}\ndouble" for s in before]
    shown = [text.split(":")[1] for text in shown_ids(gnubg, settings)]
    assert before
    assert shown == [ids.write_match_id(each._replace(doubled=True)) for each in before]


@pytest.mark.slow
def test_the_example_bot_plays_as_gnubg_would(gnubg):
    decide = runpy.run_path(str(Path(__file__).parents[3] / "examples/bots/gnubg_bot.py"))["decide"]

    def asked(table):
        stage = table.stage(rules.decider(table.state))
        update = json.loads(msgspec.json.encode({"view": stage.view, "legal": stage.legal}))
        return decide(update)

    def steps(black, white, dice):
        return sorted(asked(RiggedGame(black, white, dice).enter("roll"))["steps"])

    assert steps(START, START, (3, 1)) == [[6, 5], [8, 5]]
    assert steps({25: 1, 6: 2}, {3: 1, 6: 2}, (3, 2))[-1] == [25, 22]
    assert steps({6: 4}, {6: 4}, (6, 6)) == [[6, 0]] * 4
    for black, action, answer in [({2: 2}, "double", "take"), ({5: 1}, "double", "drop")]:
        table = RiggedGame(black, {1: 1}, match=25, cube=True)
        assert (asked(table)["do"], asked(table.enter("double"))["do"]) == (action, answer)
    table = RiggedGame({6: 15}, {5: 10, 6: 5}, money=1)
    assert (asked(table)["do"], asked(table.enter("double"))["do"]) == ("roll", "beaver")
    assert asked(RiggedGame(START, cube=True))["do"] == "roll"


def test_gnubg_reads_a_money_session_with_beavers(gnubg, tmp_path):
    table = RiggedGame(dice=(3, 1, 4, 2, 1, 2), money=2)
    told = [*table.fresh]
    told += table.enter("roll", "roll", "8/5 6/5", "double", "beaver", "take", "roll").fresh
    told += table.enter("8/4 6/4", "double", "drop", "roll", "roll", "13/11 6/5").fresh
    told += table.enter("double", "beaver", "drop").fresh
    text = write_mat(NAMES[0], table.state.options, told)
    (tmp_path / "ours.mat").write_text(text)
    assert replay(next(read_matches(text)))[-1].score == table.state.score == (4, 2)
    output = gnubg("import mat ours.mat", "show score")
    assert final_score(output[output.rindex("The score") :]) == (4, 2)
