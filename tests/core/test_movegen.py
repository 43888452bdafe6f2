import copy
import hashlib
import pickle
import random
from array import array
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from cardd.core.movegen import START, Position, legal_plays, legal_plays_many, legal_steps
from support import slow_backgammon as slow

EMPTY = [0] * 25


def side(*points):
    return [points.count(point) for point in range(1, 26)]


def board(position):
    return position.mover, position.opponent


def random_rows(seed, count):
    rng = random.Random(seed)
    return [
        (Position(*slow.random_board(rng)), rng.randint(1, 6), rng.randint(1, 6))
        for _ in range(count)
    ]


def roll(die1, die2):
    return (die1,) * 4 if die1 == die2 else (die1, die2)


def offered(position, dice):
    return {step[:3] for step in legal_steps(position, dice)}


def id_of_bits(bits):
    return b64encode(int(bits[::-1], 2).to_bytes(10, "little")).decode().removesuffix("==")


def test_the_outside_table_agrees(shared_data):
    lines = (shared_data / "backgammon" / "legal_plays.tsv").read_text().splitlines()[1:]
    assert len(lines) == 24_000
    for line in lines:
        text, die1, die2, count, digest = line.split("\t")
        plays = legal_plays(Position.from_id(text), int(die1), int(die2))
        ids = "\n".join(sorted(play.result.id for play in plays))
        assert len(plays) == int(count), line
        assert hashlib.sha256(ids.encode()).hexdigest()[:16] == digest, line


@pytest.mark.parametrize("count", [800, pytest.param(8000, marks=pytest.mark.slow)])
def test_plays_agree_with_brute_force_and_their_steps_can_be_played(count):
    for position, die1, die2 in random_rows(1, count):
        plays = legal_plays(position, die1, die2)
        expected = slow.results(board(position), roll(die1, die2))
        assert sorted(board(play.result) for play in plays) == sorted(expected)
        for play in plays:
            states = {(position, roll(die1, die2))}
            for pair in play.steps:
                states = {
                    (step.result, slow.without(dice, step.die))
                    for now, dice in states
                    for step in legal_steps(now, dice)
                    if (step.start, step.end) == pair
                }
            assert {now for now, _ in states} == {play.result}


@pytest.mark.parametrize("count", [400, pytest.param(6000, marks=pytest.mark.slow)])
def test_single_steps_agree_with_brute_force_and_lead_to_the_plays(count):
    for position, die1, die2 in random_rows(2, count):
        reached, states = set(), {(position, roll(die1, die2))}
        while states:
            following = set()
            for now, dice in states:
                steps = legal_steps(now, dice) if dice else []
                found = sorted((step[:3], board(step.result)) for step in steps)
                assert found == sorted(slow.allowed_steps(board(now), dice))
                following |= {(step.result, slow.without(dice, step.die)) for step in steps}
                if not steps:
                    reached.add(now)
            states = following
        plays = legal_plays(position, die1, die2)
        assert reached == ({play.result for play in plays} or {position})


def test_the_last_checker_may_go_off_with_a_die_left():
    assert offered(Position(side(5), side(1)), [6, 1]) == {(5, 0, 6), (5, 4, 1)}
    assert offered(Position(side(1), side(1)), [6, 2]) == {(1, 0, 6), (1, 0, 2)}
    assert [play.steps for play in legal_plays(Position(side(2), EMPTY), 4, 4)] == [((2, 0),)]


def test_the_last_checker_must_hit_if_that_uses_both_dice():
    position = Position(side(5), side(21))
    assert offered(position, [6, 1]) == {(5, 4, 1)}
    assert [play.steps for play in legal_plays(position, 6, 1)] == [((5, 4), (4, 0))]


def test_the_larger_die_is_played_when_only_one_can_be():
    assert offered(Position(side(24), side(12, 12)), [5, 6]) == {(24, 18, 6)}


def test_a_closed_board_leaves_no_play():
    position = Position(side(25, 13), side(*range(1, 7), *range(1, 7)))
    assert not legal_plays(position, 6, 5)
    assert legal_steps(position, [3, 3, 3]) == []


def test_plays_are_a_sequence_that_outlives_later_calls():
    plays = legal_plays(START, 3, 1)
    listed = list(plays)
    legal_plays(START, 2, 2)
    assert len(plays) == len(set(listed)) == 16
    assert [plays[index] for index in range(-16, 16)] == listed * 2
    assert plays[9:2:-3] == listed[9:2:-3]
    assert plays.index(listed[5]) == 5
    assert list(pickle.loads(pickle.dumps(plays))) == listed
    with pytest.raises(IndexError):
        plays[16]


def test_a_batch_gives_what_single_calls_give():
    # The crowded rows fill the batch's buffer several times.
    rows = random_rows(3, 500) + [(Position(side(*range(10, 25)), EMPTY), 2, 2)] * 150
    batch = legal_plays_many(*zip(*rows, strict=True))
    singles = [list(legal_plays(*row)) for row in rows]
    assert [list(plays) for plays in batch] == singles
    assert [list(plays) for plays in batch[-3:]] == singles[-3:]
    results = [play.result for plays in singles for play in plays]
    assert batch.results() == b"".join(bytes(each.mover + each.opponent) for each in results)
    nothing = legal_plays_many([], [], [])
    assert (len(nothing), nothing.results()) == (0, b"")


def test_threads_do_not_disturb_each_other():
    rows = random_rows(4, 600)

    def answers(_):
        return [[play.result.id for play in legal_plays(*row)] for row in rows]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answers, range(4))) == [answers(0)] * 4


def test_ids_follow_the_format():
    opening = side(24, 24, *[13] * 5, 8, 8, 8, *[6] * 5)
    assert Position(opening, opening) == START == Position.from_id(" 4HPwATDgc/ABMA==\r\n")
    for position, _, _ in random_rows(5, 2000):
        bits = "".join("1" * count + "0" for count in position.opponent + position.mover)
        assert position.id == id_of_bits(bits)
        assert Position.from_id(position.id) == position


def test_a_position_is_a_value():
    position = Position(array("q", side(25, 3)), side(7))
    assert board(position.flipped()) == (tuple(side(7)), tuple(side(25, 3)))
    assert {pickle.loads(pickle.dumps(position)), copy.deepcopy(position)} == {position}
    assert position != position.flipped()
    assert (position < START) != (position > START)
    with pytest.raises(AttributeError):
        position.mover = EMPTY


@pytest.mark.parametrize(
    ("call", "arguments", "cause"),
    [
        (Position, ([0] * 24, EMPTY), "mover needs 25 counts, not 24"),
        (Position, (EMPTY, [-1] * 25), "opponent's counts must be whole numbers"),
        (Position, ([0.5] * 25, EMPTY), "whole numbers"),
        (Position, (25, EMPTY), "whole numbers"),
        (Position, ([255] * 25, EMPTY), "more than 15"),
        (Position, (EMPTY, side(*range(1, 17))), "more than 15"),
        (Position, (side(1), side(24)), "one point"),
        (Position.from_id, ("4HPwATDgc/ABM",), "14 characters, not 13"),
        (Position.from_id, ("4HPwATDgc/ABMA=",), "14 characters, not 15"),
        (Position.from_id, ("4HPwATDgc_ABMA",), "only letters"),
        (Position.from_id, ("4HPwATDgcéABMA",), "only letters"),
        (Position.from_id, ("4HPwATDgc\0ABMA",), "only letters"),
        (Position.from_id, ("4HPwATDgc/ABMB",), "stray bits"),
        (Position.from_id, (id_of_bits("0" * 79 + "1"),), "stray bits"),
        (Position.from_id, (id_of_bits("1" * 16),), "more than 15"),
        (Position.from_id, ("/" * 14,), "more than 15"),
        (Position.from_id, (id_of_bits("1" + "0" * 48 + "1"),), "one point"),
        (Position.from_id, (None,), "is text"),
        (legal_plays, (START, 0, 1), "1 to 6, not 0"),
        (legal_plays, (START, 1, 7), "1 to 6, not 7"),
        (legal_plays, (START, 2.5, 1), "not 2.5"),
        (legal_plays, (START, 1, "3"), "not '3'"),
        (legal_plays, (START.id, 1, 2), "expected a Position, not str"),
        (legal_plays, (legal_plays(START, 1, 2)[0], 1, 2), "expected a Position, not Play"),
        (legal_steps, (None, [1]), "expected a Position"),
        (legal_steps, (START, 3), "dice come as a sequence"),
        (legal_steps, (START, []), "1 to 4 dice"),
        (legal_steps, (START, [1] * 5), "1 to 4 dice"),
        (legal_steps, (START, [1, 2, 1]), "all be the same"),
        (legal_steps, (START, [1, 2**70]), "1 to 6"),
        (legal_plays_many, ([START], [1], [9]), "not 9"),
        (legal_plays_many, ([START], [1], [2, 3]), "as many dice"),
        (legal_plays_many, ([START, 5], [1, 1], [2, 3]), "not int"),
        (legal_plays_many, (START, [1], [2]), "positions come as a sequence"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        call(*arguments)
