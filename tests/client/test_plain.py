"""Plain mode against scripted servers, through the real command."""

import hashlib
import os
import pty
import signal
import termios

import pytest

from cardd.protocol.scene import Button, Column, Field, Line, Log, Pickable, Text
from support.cardc_process import CardcProcess, cardc
from support.mock_server import mock_server, scene

PAGE = "table/KQ7F"


def talk(*scripts, typed, **variables):
    with mock_server(*scripts) as address:
        done = cardc("connect", address, "--name", "Ana", typed=typed, **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_refused_name_is_asked_for_again_and_the_good_one_is_kept():
    hellos = []

    def taken(peer):
        peer.refuse(peer.expect("hello", name="Ana"), "name_taken", "Ana is taken.")

    def free(peer):
        hellos.append(peer.welcome(scene()))
        peer.hears_no_more()

    with mock_server(lambda peer: peer.is_only_probed(), taken, free, free) as address:
        first = cardc("connect", address, typed="\ufeffAna\r\n\r\nBo\r\n")
        second = cardc("connect", address)
    assert first.stdout.startswith("Your name:\nAna is taken.\nYour name:\n")
    assert "Your name" not in second.stdout
    assert hellos[0] == hellos[1] == hellos[0] | {"name": "Bo", "scenes": True}


@pytest.mark.slow
def test_a_piped_line_waits_for_its_turn_and_for_the_rate_limit():
    def script(peer):
        peer.welcome(scene(PAGE))
        early = peer.expect("typed", text="call")
        peer.send(scene(PAGE, alert="Not yet."))
        peer.refuse(early, "not_your_turn", "Not yet.")
        peer.send(scene(PAGE, 2, your_turn=True))
        peer.refuse(peer.expect("typed", text="call"), "rate_limited", "Slow down.")
        peer.ok(peer.expect("typed", text="call"))
        wrong = peer.expect("typed", text="dance")
        peer.send(scene(PAGE, 2, your_turn=True, alert="No dancing."))
        peer.refuse(wrong, "unreadable", "No dancing.")
        peer.hears_no_more()

    said = talk(script, typed="call\n\ndance")
    assert [said.count(words) for words in ("Not yet", "Slow down", "No dancing")] == [0, 0, 1]


def test_a_piped_line_is_repeated_after_a_lost_link_only_if_it_did_not_count():
    def first(peer):
        peer.welcome(scene(PAGE, log=Log(lines=[Line("one")], fresh=1)))
        peer.expect("typed", text="call")

    def second(peer):
        peer.reopen(scene(PAGE, log=Log(lines=[Line("one"), Line("two")])))
        peer.expect("typed", text="call")

    def third(peer):
        peer.reopen(scene(PAGE, 2, log=Log(lines=[Line("two"), Line("three")], fresh=2)))
        peer.ok(peer.expect("typed", text="fold"))

    said = talk(first, second, third, typed="call\nfold\nquit\n").splitlines()
    assert [line for line in said if line in ("one", "two", "three")] == ["one", "two", "three"]
    assert said.count("Connected again.") == 2


def test_look_and_quit_stay_local():
    def script(peer):
        peer.welcome(scene(menu=[Button(id="quit", label="Quit", pick=Pickable("q"))]))
        peer.hears_no_more()

    assert talk(script, typed="LOOK\nq\nnever sent\n").count("lobby\nbody\n") == 2


def test_odd_text_in_both_directions():
    def script(peer):
        peer.welcome(scene(body=Text(text="Zoë\x1b[2J…\u202e\nA♠ 猫")))
        peer.ok(peer.expect("typed", text="chat \ufffd"))
        peer.hears_no_more()

    typed = b"x" * 200_000 + b"\nchat \xff\x00\n"
    said = talk(script, typed=typed, PYTHONIOENCODING="ascii")
    assert "\nZoe[2J...\nAs ?\n" in said
    assert "the limit is 64 KiB" in said


def test_a_closed_output_ends_it_quietly():
    with (
        mock_server(lambda peer: (peer.welcome(scene()), peer.waits())) as address,
        CardcProcess("connect", address, "--name", "Ana") as client,
    ):
        client.read_until("body")
        client.stdout.close()
        client.type("look")
        assert (client.wait(), client.stderr.read()) == (0, "")


def test_a_person_is_told_at_once_that_it_is_not_their_turn():
    def script(peer):
        peer.welcome(scene(PAGE, prompt="Waiting for Bo."))
        peer.refuse(peer.expect("typed"), "not_your_turn", "Not yet.")
        peer.hears_no_more()

    keyboard, terminal = pty.openpty()
    with (
        mock_server(script) as address,
        CardcProcess("connect", address, "--name", "Ana", "--plain", stdin=terminal) as client,
    ):
        os.write(keyboard, b"call\n\n")
        client.read_until("Not yet.")
        client.read_until("Waiting for Bo.")
        client.send_signal(signal.SIGINT)
        assert (client.wait(), client.stderr.read()) == (130, "")
    os.close(keyboard)
    os.close(terminal)


def echoes(terminal):
    return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)


def test_a_tables_password_is_not_shown_as_it_is_set_or_given():
    def password(key):
        return Field("Password", secret=True, id="password", pick=Pickable(key))

    def script(peer):
        peer.welcome(scene(body=password("w")))
        setting = peer.expect("pick", widget="password", text="Open  Sesame")
        peer.send(scene("door", body=password("enter"), prompt="Give it."))
        peer.ok(setting)
        giving = peer.expect("typed", text="Sesame")
        peer.send(scene(PAGE, prompt="Seated."))
        peer.ok(giving)
        peer.expect("typed", text="visible")
        peer.send(scene("door", body=password("enter"), prompt="Give it."))
        peer.waits()

    keyboard, terminal = pty.openpty()
    with (
        mock_server(script) as address,
        CardcProcess("connect", address, "--name", "Ana", "--plain", stdin=terminal) as client,
    ):
        for cue, line in [
            ("Password (w)", b"w\n"),
            ("it is not shown", b"Open  Sesame\n"),
            ("Give it.", b"Sesame\n"),
            ("Seated.", b"visible\n"),
        ]:
            client.read_until(cue)
            os.write(keyboard, line)
        client.read_until("Give it.")
        assert os.read(keyboard, 1000).split() == [b"w", b"visible"]
        assert not echoes(terminal)
        client.send_signal(signal.SIGINT)
        assert (client.wait(), client.stderr.read(), echoes(terminal)) == (130, "", True)
    os.close(keyboard)
    os.close(terminal)


def test_a_revealed_secret_is_checked_against_the_hash_that_was_seen():
    def about(table, hashed, secret=None):
        facts = [Text(hashlib.sha256(hashed).hexdigest(), id="fair:commitment")]
        facts += [Text(secret, id="fair:secret")] if secret else []
        return scene(f"table/{table}/about", body=Column(facts))

    def script(peer):
        peer.welcome(about("KEPT", b"a"))
        asked = peer.expect("typed")
        peer.send(about("SWAP", b"a"))
        peer.send(about("KEPT", b"a", "61"))
        peer.send(about("SWAP", b"b", "62"))
        peer.send(about("LATE", b"a", "61"))
        peer.send(about("JUNK", b"a", "no hex"))
        peer.ok(asked)
        peer.hears_no_more()

    said = [line for line in talk(script, typed="go\n").splitlines() if "checked" in line]
    expected = ["that you saw earlier", "NOT", "did not see it earlier", "NOT"]
    assert all(words in line for words, line in zip(expected, said, strict=True))


def test_the_players_number_is_compared_with_those_that_were_sent():
    def about(table, number):
        facts = [Text("00", id="fair:commitment"), Text(number, id="fair:entropy")]
        return scene(f"table/{table}/about", body=Column(facts))

    def script(peer):
        peer.welcome(scene())
        asked = peer.expect("typed")
        peer.send(about("KEPT", asked["entropy"]), about("SWAP", "0" * 32))
        peer.ok(asked)
        peer.hears_no_more()

    kept, swapped = (line for line in talk(script, typed="go\n").splitlines() if "cardc" in line)
    assert "one that it sent" in kept and "did NOT send" in swapped
