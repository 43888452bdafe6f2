"""`cardd replay` on real hands, on known traps, and on files as people save them."""

import json
import subprocess
import tomllib

import pytest
from click.testing import CliRunner

from cardd.server.tools._record_file import HISTORY_LIMIT
from cardd.server.tools.replay import command
from support.cardd_process import SCRIPTS

DEAL = ["d dh p1 AsAh", "d dh p2 KsKh", "d dh p3 QsQh"]
ALL_IN = [*DEAL, "p3 cbr 200", "p1 cc", "p2 cc"]
BOARD = ["d db 2c7d9h", "d db 3d", "d db 4s"]


def hand(actions=(*DEAL, "p3 f", "p1 f"), **fields):
    fields = {
        "variant": "NT",
        "antes": [0, 0, 0],
        "blinds_or_straddles": [5, 10, 0],
        "min_bet": 10,
        "starting_stacks": [50, 100, 200],
        "actions": actions,
    } | fields
    return "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in fields.items())


def cardd_replay(*arguments):
    return subprocess.run([SCRIPTS / "cardd", "replay", *arguments], capture_output=True, text=True)


def stacks(output):
    return [json.loads(line)["finishing_stacks"] for line in output.splitlines()]


@pytest.fixture
def replay(tmp_path):
    def run(content, name="hand.phh", flags=("--json",)):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return CliRunner().invoke(command, [str(path), *flags], catch_exceptions=False)

    return run


@pytest.mark.slow
def test_all_real_hands_reach_their_recorded_stacks(shared_data):
    files = [shared_data / "holdem" / name for name in ("pluribus.phhs", "live.phhs")]
    records = [record for path in files for record in tomllib.loads(path.read_text()).values()]
    done = cardd_replay(*files, "--json")
    assert (done.returncode, len(records)) == (0, 1651)
    with_halves = 0
    for record, computed in zip(records, stacks(done.stdout), strict=True):
        # The one hand with no result on file: Dwan's straight takes Ivey's 553,500 and 2,500 more.
        expected = record.get("finishing_stacks", [572_100, 1_997_500, 1_109_500])
        halves = [n for n, stack in enumerate(expected) if stack % 1]
        if halves:
            with_halves += 1
            expected[halves[0]] += 0.5
            expected[halves[1]] -= 0.5
        assert computed == expected
    assert with_halves == 8


def test_the_known_traps_replay_or_are_refused_at_their_last_action(shared_data):
    cases = sorted((shared_data / "holdem" / "cases").glob("*.phh"))
    records = {path: tomllib.loads(path.read_text()) for path in cases}
    legal = [path for path in cases if not path.name.startswith("illegal-")]
    assert (len(cases), len(legal)) == (23, 19)
    done = cardd_replay(*legal, "--json")
    assert stacks(done.stdout) == [records[path]["finishing_stacks"] for path in legal]
    for path in set(cases) - set(legal):
        actions, done = records[path]["actions"], CliRunner().invoke(command, [str(path)])
        assert (done.exit_code, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert f"action {len(actions)}, '{actions[-1]}', is illegal" in done.stderr


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ([*ALL_IN, *BOARD], [150, 100, 100]),
        ([*ALL_IN, "p1 sm", "p2 sm -", "p3 sm QhQs", *BOARD], [0, 250, 100]),
        ([*ALL_IN, *BOARD, "p1 sm AsAh", "p2 sm", "p3 sm"], [150, 0, 200]),
        (["d dh p1 ????", *ALL_IN[1:], *BOARD, "p1 sm 5c6c"], [150, 100, 100]),
        (["d dh p1 ????", *ALL_IN[1:], *BOARD], None),
        (ALL_IN, None),
        ([*DEAL, "p3 f"], None),
        (
            [*DEAL, "", "# a pause", "P3  F # early", "p1 cbr 20.0", "p2 f", "p1 sm AS ah"],
            [60, 90, 200],
        ),
    ],
)
def test_mucks_unknown_cards_comments_and_unfinished_hands(replay, actions, expected):
    assert stacks(replay(hand(actions)).stdout) == [expected]


@pytest.mark.parametrize("spare", [[], ["p2 cc"]])
def test_a_check_that_can_change_nothing_may_be_recorded_or_not(replay, spare):
    text = hand([*DEAL, "p3 cc", "p1 f", *spare, *BOARD], starting_stacks=[50, 100, 10])
    assert stacks(replay(text).stdout) == [[45, 115, 0]]


@pytest.mark.parametrize(
    ("trimming", "expected"),
    [
        ({"ante_trimming_status": True}, [6, 111, 185]),
        ({"ante_trimming_status": False}, [12, 105, 185]),
        ({}, [12, 105, 185]),  # as in PokerKit
    ],
)
def test_antes_cap_the_pot_only_if_the_record_says_so(replay, trimming, expected):
    actions = [*DEAL, "p3 cc", "p2 cc"]
    actions += [action for deal in BOARD for action in (deal, "p2 cc", "p3 cc")]
    fields = {"antes": [5] * 3, "starting_stacks": [2, 100, 200]} | trimming
    assert stacks(replay(hand(actions, **fields)).stdout) == [expected]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (hand([*DEAL, "P1  f"]), "action 4, 'P1  f', is illegal. It is p3's turn."),
        (hand([*DEAL, "p3 f", "p3 f"]), "p3 has folded"),
        (hand([*DEAL, "p4 f"]), "players are p1 to p3"),
        (hand([*DEAL[:2], "p3 f"]), "p3 has not been dealt"),
        (hand([*DEAL, "d dh p1 2c"]), "gets 2 cards"),
        (hand([DEAL[0], "d dh p2 AsKd"]), "As has been dealt already"),
        (hand(["d dh p1 AsXx"]), '"Xx" is not a card'),
        (hand([*DEAL, "p3 sd"]), "The actions are only"),
        (hand([*DEAL, "p3 cbr 2e1"]), "not an amount"),
        (hand([*DEAL, "p3 cbr 39"], blinds_or_straddles=[5, 20, 0]), "by 20, to 40"),
        (hand([*DEAL, "p1 cbr 39"], blinds_or_straddles=[5, 10, 20]), "by 20, to 40"),
        (hand([*DEAL, BOARD[0]]), "betting is not over"),
        (hand([*DEAL, "p3 sm"]), "until the betting is over"),
        (hand([*DEAL, "p3 cc", "p1 cc", "p2 cc", "p1 cc"]), "board's cards come next"),
        (hand([*DEAL, "p3 f", "p1 f", BOARD[0]]), "all but one have folded"),
        (hand([*ALL_IN, "p3 f"]), "betting of this hand is over"),
        (hand([*ALL_IN, "d db 2c"]), "flop is three cards"),
        (hand([*ALL_IN, *BOARD, "d db 5s"]), "five cards already"),
        (hand([*ALL_IN, "p1 sm AsAd"]), "p1 was dealt AsAh"),
        (hand([*ALL_IN, "p1 sm", "p1 sm AsAh"]), "given up their cards"),
        (hand(variant="FT"), 'variant is "FT", and only no-limit'),
        (hand(antes=[0, 0]), "antes has 2 entries, but there are 3 players"),
        (hand(starting_stacks=[1e99, 9, 9]), "starting_stacks[0]: expected int <="),
        (hand(starting_stacks=[0, 9, 9]), "starting_stacks[0]: expected int >= 1"),
        (hand().replace("min_bet", "bet"), "lacks the field min_bet"),
        (f"[1]\n{hand()}\n[2]\nvariant = NT\n", "hand 2: it is not valid TOML"),
        (f"[1]\n{hand()}\n[2]\nvariant = NT\n", "at line 10,"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#\n" * (2 << 20), "limit of a hand", id="long"),
        pytest.param("a." * 30_000 + "a = 1", "more than 8 dotted parts", id="key"),
        pytest.param("'a' . \"b\"." * 9000 + "a = 1", "more than 8 dotted parts", id="quoted"),
        pytest.param(f"[{'a.' * 30_000}a]", "more than 8 dotted parts", id="table"),
        pytest.param(f"[[{'1.' * 30_000}a]]", "more than 8 dotted parts", id="tables"),
        pytest.param(f"a = {{{'a.' * 30_000}a = 1}}", "more than 8 dotted parts", id="inline"),
        pytest.param("a = " + "{a = " * 9000, "nested too deeply", id="nested"),
        pytest.param(f"variant = {'{a.a.a.a.a.a = ' * 200}1{'}' * 200}", "no variant", id="both"),
        (hand(blinds_or_straddles=[5, 10, -20]), "a post that is larger than every blind"),
        ("# nothing\n", "nothing in it"),
        ("\x7fELF\0\0", "not a text file"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_is_wrong_is_said_in_one_line(replay, text, reason):
    done = replay(text)
    assert (done.exit_code, done.stderr.count("\n")) == (1, 1)
    assert reason in done.stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_files_read_alike_however_they_were_saved(replay, encoding, newline):
    text = hand(players=["Zoë", "Ben", "Cy"]).replace(" = ", "\xa0= ").replace("\n", newline)
    line = json.loads(replay(text.encode(encoding), "HAND.PHH").stdout)
    assert (line["players"][0], line["finishing_stacks"]) == ("Zoë", [45, 105, 200])


def test_a_heading_inside_a_string_starts_no_hand(replay):
    text = f"# Ben's '''\n[1] # first\n{hand()}note = '''\n[2]\n'''\n\n['last one']\n{hand()}"
    lines = replay(text, "two.phhs").stdout.splitlines()
    assert [json.loads(line)["hand"] for line in lines] == ["1", "last one"]


def test_dots_in_text_and_short_dotted_keys_are_read(replay):
    text = f"{hand(url='a.' * 99)}_site.name = 'b{'.b' * 99}' # {'c.' * 99}\n"
    assert stacks(replay(text).stdout) == [[45, 105, 200]]


def test_another_result_on_file_is_shown_but_is_no_failure(replay):
    text = hand(finishing_stacks=[45, 104.5, 200], players=["Ana", "Ben", "Cy"])
    done = replay(text.replace("Cy", r"Cy\u001b[2J"), flags=())
    assert done.exit_code == 0
    assert "Ana 45 (-5); Ben 105 (+5, recorded as 104.5); Cy[2J 200\n" in done.stdout
    assert json.loads(replay(text).stdout)["differs"]


def test_a_hand_is_known_under_any_name(replay):
    assert stacks(replay("# a 7 point match\n" + hand(), "hand.toml").stdout) == [[45, 105, 200]]


def test_files_that_are_missing_too_large_or_of_another_kind_are_refused(tmp_path):
    with (tmp_path / "large.phhs").open("wb") as file:
        file.truncate(HISTORY_LIMIT + 1)
    (tmp_path / "a.txt").write_text("Dear diary\n")
    reasons = {"large.phhs": "256 MiB", "gone.phh": "No such file", "a.txt": "neither a PHH"}
    for name, reason in reasons.items():
        done = CliRunner().invoke(command, [str(tmp_path / name)])
        assert (done.exit_code, reason in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("cents.phh", "finishing_stacks", [49.75, 48.25, 51.85]),
        ("unknown-stack.phh", "changes", [-1, -2, 3]),
        ("unknown-stack.phh", "finishing_stacks", [None] * 3),
        ("newcomer-post.phh", "finishing_stacks", [99, 98, 100, 103]),
        ("unshown-loser.phh", "finishing_stacks", [112, 88]),
    ],
)
def test_online_hands_reach_their_results(shared_data, replay, name, field, expected):
    assert json.loads(replay((shared_data / "inputs" / name).read_text()).stdout)[field] == expected


def test_a_pot_with_cents_is_split_to_the_cent(replay):
    actions = [*DEAL, "p3 cbr .35", "p1 f", "p2 cc"]
    for cards in ("2c3c4c", "5c", "6c"):
        actions += [f"d db {cards}", "p2 cc", "p3 cc"]
    fields = {"blinds_or_straddles": [0.05, 0.1, 0], "starting_stacks": [0.1 + 0.2, 1, 1200]}
    done = replay(
        hand(actions, min_bet=0.1, finishing_stacks=[0.25, 1.03, 1200.02], **fields), flags=()
    )
    assert "p1 0.25 (-0.05); p2 1.03 (+0.03); p3 1,200.02 (+0.02)\n" in done.stdout
    assert (
        "to 20. (A chip is 0.01.)"
        in replay(hand([*DEAL, "p3 cbr .15"], min_bet=0.1, **fields)).stderr
    )


def test_two_unknown_hands_leave_their_side_pot_open(replay):
    actions = [DEAL[0], "d dh p2 ????", "d dh p3 ????", *ALL_IN[3:], *BOARD, "p1 sm AsAh"]
    assert stacks(replay(hand(actions)).stdout) == [None]
    assert stacks(replay(hand([*actions, "p2 sm KsKh"])).stdout) == [[150, 100, 100]]


@pytest.mark.parametrize("name", ["history.txt", "history.phh"])
def test_a_sites_own_history_is_named_with_its_converter(shared_data, replay, name):
    done = replay((shared_data / "inputs" / "site-history.txt").read_text(), name)
    assert done.exit_code == 1
    assert "a poker site's own hand history. PokerKit converts" in done.stderr


def test_real_omaha_hands_reach_their_stacks(shared_data, replay):
    text = (shared_data / "holdem" / "omaha.phhs").read_text()
    recorded = [record.get("finishing_stacks") for record in tomllib.loads(text).values()]
    # The last has no result on file: Antonius takes all of Blom's 678,473.50.
    assert stacks(replay(text, "omaha.phhs").stdout) == [*recorded[:7], [1_937_923.75, 0]]


def test_a_raise_past_the_pot_is_illegal_in_omaha(replay):
    deal = [f"d dh p{n} ????????" for n in (1, 2, 3)]
    assert stacks(replay(hand([*deal, "p3 cbr 35", "p1 f", "p2 f"], variant="PO")).stdout)[0]
    assert "to 35, which is the pot" in replay(hand([*deal, "p3 cbr 36"], variant="PO")).stderr
