""".mat and .sgf files as programs and people write them, through `cardd replay`."""

import json
import re

import pytest
from click.testing import CliRunner

from cardd.server.tools.replay import command

MATCH = """\
; [Site "Kitchen"]

 5 point match

 Game 1
 Ann Lee : 0                    Ben : 0
  1)                             31: 8/5 6/5
  2) 62: 24/18 13/11             61: 13/7* 8/7
  3) 66:                          Doubles => 2
  4)  Takes                      43: 24/20 13/10
  5) 21: 25/23 24/23
                                  Wins 4 points

 Game 2
 Ann Lee : 0                    Ben : 4
  1) 65: 24/18 18/13             21: 13/11 6/5
      Wins 1 point

 Game 3
 Ann Lee : 1                    Ben : 4
  1) 42: 8/4 6/4                 53: 8/3 6/3
  2)  Doubles => 2                Drops
      Wins 1 point
"""
RESULTS = [(1, "resigned", 4), (0, "resigned", 1), (0, "dropped", 1)]


@pytest.fixture
def replay(tmp_path):
    def run(content, *flags, name="match.MAT"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(command, [str(path), *flags], catch_exceptions=False)

    return run


@pytest.fixture
def read(replay):
    def run(content):
        done = replay(content, "--json")
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout)

    return run


def results(match):
    return [(game["winner"], game["how"], game["points"]) for game in match["games"]]


def money(*rows, tags=""):
    opening = "  1) 42: 8/4 6/4                 53: 8/3 6/3"
    return "\n".join([tags, "0 point match", "Game 1", "A : 0   B : 0", opening, *rows])


SPELLINGS = {
    "as it is": MATCH,
    "windows": ("\ufeff" + MATCH.replace("\n", "\r\n")).encode(),
    "utf-16": MATCH.encode("utf-16"),
    "capitals": MATCH.upper(),
    "blank lines": MATCH.replace("\n", "\n\n"),
    "tabs": MATCH.replace(" " * 8, "\t"),
    "hard spaces": MATCH.replace(" ", "\xa0"),
    "no indentation": re.sub("(?m)^ +", "", MATCH),
    "title and footer": f"Club night\n{MATCH}\nThanks for playing\n",
    "cannot move": MATCH.replace("66:            ", "66: Cannot Move"),
    "bar and joined steps": MATCH.replace("25/23", "Bar/23").replace("24/18 18/13", "24/13      "),
    "no stars": MATCH.replace("*", ""),
    "passes": MATCH.replace("Drops", "Passes"),
    "resigned on a roll": MATCH.replace("25/23 24/23", "???"),
    "both results": MATCH.replace(
        "      Wins 1 point", "  2)  Wins 1 point       Losses 1 point", 1
    ),
    "the opening as a set position": MATCH.replace(
        "Ben : 0\n", "Ben : 0\n; Set Pos=-b----E-C---eE---c-e----B-/0\n"
    ),
    "a die with nothing to move": MATCH.replace("66:            ", "66: 0/0 0/0    "),
    "results in the scores only": re.sub(".*Wins.*", "", MATCH),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_match(read, content):
    match = read(content)
    assert [name.lower() for name in match["players"]] == ["ann lee", "ben"]
    assert (results(match), match["score"], match["differs"]) == (RESULTS, [2, 4], False)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("31: 8/5 6/5", "31: 8/5", "line 7: in game 1, '31: 8/5' by Ben is illegal. You must play"),
        ("31: 8/5 6/5", "33: 8/5(2) 6/3(2)", "cannot open with a double"),
        ("31: 8/5 6/5", "71: 8/1 6/5", "A die shows 1 to 6"),
        ("25/23 24/23", "24/22 24/23", "enter from the bar first"),
        ("43: 24/20 13/10", "43:", "'43:' by Ben is illegal. You still have a legal move"),
        (
            "43: 24/20 13/10",
            "",
            "line 11: in game 1, '21: 25/23 24/23' by Ann Lee is illegal. It is",
        ),
        ("Doubles => 2", "Doubles => 4", "The cube goes to 2"),
        ("Takes       ", "Beavers => 4", "Beavers are not allowed"),
        ("21: 13/11 6/5", "Doubles => 2", "Crawford"),
        ("21: 13/11 6/5", "Takes", "no double to answer"),
        ("Drops", "Drops\n  3) 21: 13/10", "The game is over"),
        ("1                    Ben : 4", "1     Ben : 5", "game 3 begins after the match is won"),
        ("  2) 62:", "  2) what 62:", 'line 8: "2) what 62'),
        (" 5 point match", "", '"7 point match" must come before'),
        ('Site "Kitchen"', 'Variation "Nackgammon"', 'not "Nackgammon"'),
        ('Site "Kitchen"', 'CubeLimit "1"', "without the cube"),
        (
            "Ben : 0\n",
            "Ben : 0\n; Set Pos=--BBbBD--B---Ab---ccBbb-a-/0\n",
            "line 7: a set position",
        ),
        ("31: 8/5 6/5", "31: 8/5 0/0", "You must play"),
        ("Kitchen", "x" * 1000, "at most 1,000 characters"),
    ],
)
def test_the_first_fault_is_quoted_with_its_reason(replay, old, new, message):
    done = replay(MATCH.replace(old, new, 1))
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert message in done.stderr


def test_scores_that_differ_are_shown(replay):
    done = replay(
        MATCH.replace("Lee : 1", "Lee : 2").replace("Drops\n      Wins 1", "Drops\n  Wins 2")
    )
    assert done.exit_code == 0
    assert "begins at 2-4 in the file, not 1-4; it is recorded as 2 for Ann Lee" in done.stdout
    assert "differs in 1" in done.stdout


@pytest.mark.parametrize(
    ("name", "players", "score", "differs"),
    [
        ("losses-unindented.txt", ["Ann", "Ben"], [1, 0], False),
        ("row-number-twice.txt", ["Ann", "Ben"], [0, 1], False),
        ("resigned-word.mat", ["Ann", "Ben"], [0, 1], False),
        ("half-play-then-resign.mat", ["Ann", "Ben"], [0, 1], False),
        ("no-roll-00.txt", ["Ann", "Ben"], [0, 1], False),
        ("odd-resignation.txt", ["Ann", "Ben"], [0, 3], True),
        ("empty-name.txt", ["Ann", "Player 2"], [0, 1], False),
        ("sgf.sgf", ["Ann", "Ben"], [1, 0], False),
    ],
)
def test_files_as_sites_write_them(replay, shared_data, name, players, score, differs):
    content = (shared_data / "inputs" / name).read_bytes()
    match = json.loads(replay(content, "--json", "--review", name=name).stdout)
    assert (match["players"], match["score"], match["differs"]) == (players, score, differs)


SGF = """(;FF[4]GM[6]MI[length:5][game:0][ws:0][bs:0]PW[Ann \\] Lee]PB[Ben]RU[Crawford]RE[B+4R]
;B[31qtst];W[62xrmk]C[A comment (with brackets)];B[61lrqr];W[66];B[double];W[take]
(;B[43aelo];W[21ywxw])(;B[43aead]))
(;FF[4]GM[6]MI[length:5][game:1][ws:0][bs:4]RU[Crawford:CrawfordGame]RE[W+1R];W[65xrrm];B[21lnst])
(;FF[4]GM[6]MI[length:5][game:2][ws:1][bs:4]RE[W+1];W[42hdfd];B[53qvsv];W[double];B[drop])
"""


def test_an_sgf_file_gives_the_same_match_by_its_main_line(read, replay):
    match = read(SGF)
    assert (results(match), match["players"]) == (RESULTS, ["Ann ] Lee", "Ben"])
    assert len(replay(SGF + SGF, "--json", name="two").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("GM[6]", "GM[1]", "another game"),
        (";B[drop])", ";B[drop]", "not well-formed SGF"),
        ("B[31qtst]", "B[31qt]", "in game 1, '31: 8/5' by Ben is illegal"),
        ("B[31qtst]", "B[resign]", "neither a roll"),
        (";B[31", ";AE[a:y]AW[a]AB[x];B[31", "set position"),
        ("RU[Crawford]", "RU[Nackgammon]", "only backgammon"),
    ],
)
def test_a_faulty_sgf_file_is_refused_with_the_cause(replay, old, new, message):
    done = replay(SGF.replace(old, new, 1), name="match.sgf")
    assert (done.exit_code, message in done.stderr) == (1, True)


def test_the_last_game_may_be_unfinished_but_no_other(read, replay):
    match = read(MATCH[: MATCH.index(" 8/3 6/3")])
    assert (results(match)[-1], match["score"], match["winner"]) == ((None, None, 0), [1, 4], None)
    broken = MATCH.replace("      Wins 1 point\n", "", 1).replace("Lee : 1", "Lee : 0")
    assert "before game 2 has ended" in replay(broken).stderr


def test_a_result_may_stop_at_the_length_of_the_match(read):
    match = read(
        MATCH[: MATCH.index(" Game 2")].replace("Wins 4 points", "Wins 5 points and the match")
    )
    assert (match["winner"], match["score"], match["differs"]) == (1, [0, 6], False)


@pytest.mark.parametrize("result", ["Wins 2008 point", "Wins 7 points and the match"])
def test_the_whole_match_may_be_given_up_whatever_the_cube(read, result):
    text = MATCH[: MATCH.index(" Game 2")].replace(" 5 point", " 7 point")
    match = read(text.replace("Wins 4 points", result))
    assert (match["winner"], match["games"][0]["how"], match["differs"]) == (1, "resigned", False)


@pytest.mark.parametrize("name", ["match.txt", "match"])
def test_a_match_is_known_under_any_name(replay, name):
    assert results(json.loads(replay(MATCH, "--json", name=name).stdout)) == RESULTS


def test_a_header_turns_the_crawford_rule_off(read):
    doubled = MATCH.replace("21: 13/11 6/5", "Doubles => 2")
    assert results(read(doubled.replace('Site "Kitchen"', 'Crawford "Off"'))) == RESULTS


@pytest.mark.parametrize(
    ("rows", "result"),
    [
        (["  3) 21: 13/10                    Doubles => 8", "  4)  Drops"], (1, "dropped", 4)),
        (["  3)  Takes                      ", "      Wins 12 points"], (0, "resigned", 12)),
        (["  3)  Drops"], (1, "dropped", 2)),
        (["  3)  Raccoons => 8               Takes", "      Wins 8 points"], (0, "resigned", 8)),
    ],
)
def test_a_money_session_may_have_beavers(read, rows, result):
    match = read(money("  2)  Doubles => 2                Beavers => 4", *rows))
    assert (results(match), match["match"], match["winner"]) == ([result], 0, None)


def test_matches_may_follow_one_another(replay):
    lines = replay(MATCH + money(), "--json").stdout.splitlines()
    assert [json.loads(line)["match"] for line in lines] == [5, 0]


def test_names_do_not_reach_the_terminal_as_commands(replay):
    done = replay(MATCH.replace("Ben", "B\x1b]0;x\x07\u202e"))
    assert "B]0;x wins 4" in done.stdout
