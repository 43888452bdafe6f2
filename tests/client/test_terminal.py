"""The real `cardc` on a pseudo-terminal, against a real `cardd`."""

import re
import signal

import pytest

from support.cardc_process import first_is_quick
from support.pty_screen import PtyScreen

OWN_CARD = "[2-9JQKA0][♣♦♥♠]"


def connect(cardd, name, *flags, **window):
    return PtyScreen("connect", cardd.address, "--name", name, *flags, **window)


def sit_with_a_bot(person):
    """From the lobby to a table for two, at which nothing more happens until the person decides."""
    person.click("Texas hold'em")
    person.wait_for("Seats")
    person.press(*["up"] * 20, *["left"] * 4)
    person.wait_for("Seats +. 2")
    person.press("down", "right")
    person.wait_for("Bots +. 1")
    person.click("Create table")
    # If the bot folds at once, it is the turn of both to say that they are ready.
    person.wait_for("Your turn: |Waiting for you  ")


def decide_by_keys(person):
    person.press("enter" if "Enter Ready" in person.text else "c")


def decide_by_mouse(person):
    person.click(re.search("Enter Ready|c Check|c Call", person.text)[0])


def play_to_the_end(*players):
    """Each `(screen, decide)` checks or calls at every bell, until the game is over."""
    decided = {}

    def all_over():
        for person, decide in players:
            person.read()
            if person.screen.bells > decided.get(person, 0):
                decided[person] = person.screen.bells
                decide(person)
        return all("Closing sheet" in person.text for person, _ in players)

    players[0][0].wait_until(all_over)


def assert_restored(person):
    assert person.modes() == person.first_modes
    for mode in (b"1049", b"1000", b"1006", b"2004"):
        assert (
            person.output.rfind(b"[?" + mode + b"l") > person.output.rfind(b"[?" + mode + b"h") > 0
        )
    assert not person.screen.cursor.hidden
    assert b"Traceback" not in person.output


@pytest.mark.slow
def test_two_newcomers_and_a_bot_play_a_game_by_keys_and_by_mouse(cardd, tmp_path):
    bens_home = {f"XDG_{kind}_HOME": str(tmp_path / "ben") for kind in ("DATA", "CONFIG", "STATE")}
    with (
        PtyScreen("connect", cardd.address, "--no-motion") as ana,
        PtyScreen(
            "connect", cardd.address, "--no-motion", columns=160, rows=50, env=bens_home
        ) as ben,
    ):
        for person, name in ((ana, "Ana"), (ben, "Ben 名")):
            person.wait_for("Your name")
            person.press(name, "enter")
            person.wait_for(f"Lobby.*{name}")

        ana.press(ana.wait_for(r"(\d) Texas")[1])
        ana.wait_for("Seats +‹ 6")
        ana.press(*["down"] * 9)
        ana.wait_for("▸Hands")
        ana.press("enter", "many", "enter")
        ana.wait_for("! .*\n Hands: many")
        ana.press("3", "enter")
        ana.wait_for(r"Hands +\[ 3 ")
        ana.press(*["up"] * 20, "left", "left", "left", "down", "right")
        ana.wait_for("Seats +‹ 3 .*\n.*Bots +‹ 1")
        ana.press(*["down"] * 4, "enter")
        code = ana.wait_for(r"table (\w{4})\b")[1]

        ben.click(f"Join {code}")
        ben.wait_for(OWN_CARD)
        ben.click("Chat")
        ben.press("\x1b[200~good luck 名\x1b[201~")
        ben.click("Enter Send")
        ana.wait_for("Ben 名.*good luck 名")

        play_to_the_end((ana, decide_by_keys), (ben, decide_by_mouse))
        standings = ana.wait_for("Final standings.*\n.*")[0]
        scores = [int(s.replace(",", "")) for s in re.findall(r"\(([-+\d,]+)\)", standings)]
        assert len(scores) == 3 and sum(scores) == 0
        assert "Final standings" in ben.text

        ana.press("q")
        ben.click("Quit")
        for person in (ana, ben):
            assert person.wait_for_exit() == 0
            assert_restored(person)


@pytest.mark.slow
def test_play_seats_you_at_once_and_the_rules_are_a_key_away():
    with PtyScreen("play", "holdem", "--seats", "2", "-o", "hands=2", "--no-motion") as person:
        person.wait_for("table .*Your turn")
        person.press("?")
        person.wait_for("Rules · ")
        person.press(*["pagedown"] * 20)
        person.wait_for("Ctrl-C")
        person.press("esc")
        person.wait_for("Esc Menu")
        person.wait_for("table .*Your turn")
        assert person.screen.bells == 1
        play_to_the_end((person, decide_by_keys))
        person.press("ctrl-c")
        assert person.wait_for_exit() == 0
        assert_restored(person)


@pytest.mark.slow
def test_a_key_skips_the_deal_and_does_nothing_else(cardd):
    with connect(cardd, "Ana") as ana:
        ana.click("Texas hold'em")
        ana.click("Enter Create table")
        ana.click("Fill with bots")
        ana.wait_for("Any key skips")
        assert not re.search(OWN_CARD, ana.text) and ana.screen.bells == 0
        ana.press("?")
        ana.wait_for(OWN_CARD)
        ana.wait_until(lambda: "Your turn" in ana.lines[0] and ana.screen.bells)
        assert b"Rules \xc2\xb7" not in ana.output
        ana.read(0.3)
        assert not ana.read(0.3), "An idle screen is not drawn again."


def test_cards_are_in_colour_and_any_window_size_is_survived(cardd):
    with connect(cardd, "Ana", "--no-motion") as ana:
        sit_with_a_bot(ana)
        x, y = ana.find("Ana (you)")
        suits = [cell for cell in ana.cells(y + 1) if cell.data in "♣♦♥♠"]
        assert len(suits) == 2
        for cell in suits:
            assert (cell.fg, cell.bg) == ("d70000" if cell.data in "♦♥" else "000000", "ffffff")
        assert ana.cells(y - 1)[x].bg == "005f00"

        before = ana.lines
        ana.resize(1, 1)
        ana.read(5)
        ana.resize(40, 5)
        ana.wait_for("Too small: 40×5")
        ana.wait_for("80×24")
        ana.resize(160, 50)
        ana.wait_for("│▒{7}│")
        ana.resize(80, 24)
        ana.wait_until(lambda: ana.lines == before)
        ana.screen.reset()
        ana.press("ctrl-r")
        ana.wait_until(lambda: ana.lines == before)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "env", "in_ascii", "colours"),
    [
        (["--ascii"], {"NO_COLOR": "1"}, True, set()),
        ([], {"TERM": "screen"}, False, {"green", "white", "blue"}),
        ([], {"TERM": "vt100", "LC_ALL": "C"}, True, set()),
    ],
)
def test_poorer_terminals(cardd, flags, env, in_ascii, colours):
    with connect(cardd, "Ana", "--no-motion", *flags, env=env) as ana:
        sit_with_a_bot(ana)
        ana.wait_for("=> Ana|Enter Ready" if in_ascii else OWN_CARD)
        assert ana.output.isascii() == in_ascii
        grounds = {cell.bg for y in range(24) for cell in ana.cells(y)}
        assert grounds >= colours if colours else grounds == {"default"}


@pytest.mark.slow
@pytest.mark.parametrize("term", ["dumb", "no-such-terminal"])
def test_a_terminal_that_cannot_be_drawn_on_gets_lines(cardd, term):
    with connect(cardd, "Ana", env={"TERM": term}) as ana:
        ana.wait_for("Texas hold'em")
        assert b"\x1b" not in ana.output


@pytest.mark.slow
def test_the_seat_and_a_half_typed_line_outlive_a_restart(cardd):
    with connect(cardd, "Ana", "--no-motion") as ana:
        sit_with_a_bot(ana)
        row = ana.find("Ana (you)")[1] + 1
        cards = ana.lines[row]
        ana.click("Chat")
        ana.press("still ")
        cardd.stop(kill=True)
        ana.wait_for("Reconnecting")
        cardd.start()
        ana.wait_until(lambda: "Reconnecting" not in ana.text)
        assert ana.lines[row] == cards
        ana.press("here", "enter")
        ana.wait_for("Ana.*still here")
        bells = ana.screen.bells
        decide_by_keys(ana)
        ana.wait_until(lambda: ana.screen.bells > bells)


@pytest.mark.parametrize("number", first_is_quick([signal.SIGTERM, signal.SIGHUP, signal.SIGINT]))
def test_a_signal_leaves_the_terminal_as_it_was(cardd, number):
    with connect(cardd, "Ana") as ana:
        ana.wait_for("Lobby")
        assert ana.modes() != ana.first_modes
        ana.process.send_signal(number)
        ana.wait_for_exit()
        assert_restored(ana)


@pytest.mark.slow
def test_the_reason_that_a_session_ended_is_told_on_the_restored_terminal(cardd):
    with connect(cardd, "Ana") as first:
        first.wait_for("Lobby")
        with connect(cardd, "Ana") as second:
            second.wait_for("Lobby")
            assert first.wait_for_exit() == 1
        assert_restored(first)
        assert b"cardc: " in first.output.rpartition(b"[?1049l")[2]
