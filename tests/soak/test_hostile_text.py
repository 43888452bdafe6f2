"""What one person types stays text on another's terminal, and in an export."""

import json
import subprocess
import unicodedata

import pytest

from support.cardc_process import CardcProcess
from support.cardd_process import SCRIPTS
from support.pty_screen import PtyScreen
from support.tcp_client import TABLES, TcpClient, play_on

HOSTILE = [
    "\x1b]0;T\x07\x1b[5m\u202e名字\x9b2J\r\n\"'\\",
    "\x1b[2J\x1b[H\x1bc\x08\x08\x00\x7f\t",
    "\u2066\u200f\u202d\u2028\x85\x9d0;T\x9c",
    "名" * 21,
    "e" + "\u0301" * 60 + "👩\u200d👧🇩🇪❤\ufe0f",
    "\x1bP$q\x1b\\\x1b[6n\x0e\x1b(0",
]


def assert_inert(text):
    unsafe = {c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")}
    assert unsafe <= {"\n"}


def hostile_tables(eve, text):
    """A table with `text` in its invitations, and one with it in its scenario's names."""
    scenario = {"player": {"name": f"S{text}"}, "cpu": {"name": f"C{text}"}}
    table = {"game": "pikcards", "options": {"scenario": scenario}, "bots": ["random"]}
    eve.do("create", game="holdem", seats=3, invite=[f"I{text}"])
    waiting = eve.look()["room"]
    eve.do("invite", room=waiting, name=f"J{text}"[:20])
    eve.do("remove", room=waiting, name=f"J{text}"[:20])
    return waiting, eve.do("create", **table)["room"]


@pytest.fixture
def texts(count):
    return count(HOSTILE[:1], HOSTILE)


def test_plain_mode_prints_no_command(cardd):
    with CardcProcess("connect", cardd.address, "--name", "Ana") as ana:
        ana.stdout.reconfigure(newline="")
        for number, text in enumerate(HOSTILE):
            with TcpClient(cardd, f"{number}{text}") as eve:
                for room in hostile_tables(eve, text):
                    ana.type(f"watch {room}")
                    ana.read_until(f"table {room}")
                    eve.do("chat", room=room, text=f"{text * 5} over")
                    ana.read_until(" over")
                    ana.type("look", "lobby")
                    ana.read_until("Lobby ·")
    heard = "\n".join(ana.heard)
    assert_inert(heard)
    assert all(f"{mark}名名名" in heard for mark in "3IS")


def test_the_terminal_obeys_nothing_and_keeps_its_layout(cardd, texts):
    for number, text in enumerate(texts):
        with TcpClient(cardd, f"{number}{text}") as eve:
            for room in hostile_tables(eve, text):
                watch_on_a_terminal(cardd, eve, room, text)


def watch_on_a_terminal(cardd, eve, room, text):
    with PtyScreen("connect", cardd.address, "--name", "Ana", "--no-motion") as ana:
        ana.wait_for(room)
        ana.press("w", room, "enter")
        ana.wait_for(f"table {room}")
        for line in (text * 5, f"{text[:30]} @{room}"):
            eve.do("chat", room=room, text=line)
        ana.wait_for(f"@{room}")
        ana.read(0.3)
        assert room in ana.lines[0] and "Menu" in "".join(ana.lines[-2:]), ana.text
        # A line that ran over, or was measured wrongly, is not drawn twice alike.
        before = ana.lines
        ana.press("ctrl-r")
        assert ana.read(10)
        ana.wait_until(lambda: ana.lines == before)
        written = ana.output.decode()
    for command in ("\x1b]0;T", "\x1b[5m", "\x1bc", "\x1bP", "\x1b[6n", "\x00"):
        assert command not in written
    assert_inert("".join(char for char in written if not char.isascii()))


@pytest.mark.parametrize(("game", "form"), [("backgammon", "mat"), ("holdem", "phhs")])
def test_an_export_stays_whole(cardd, tmp_path, texts, chance, game, form):
    def tool(*arguments):
        done = subprocess.run([SCRIPTS / "cardd", *arguments], capture_output=True, timeout=60)
        assert done.returncode == 0, done.stderr
        assert_inert(done.stdout.decode())
        return done.stdout.decode()

    for number, text in enumerate(texts):
        with TcpClient(cardd, f"{number}{text}") as eve, TcpClient(cardd, f"{text}{number}") as bo:
            room = eve.do("create", game=game, options=TABLES[game], seats=2)["room"]
            bo.do("join", room=room)
            eve.do("chat", room=room, text=f"{text}.")
            assert play_on([eve, bo], chance)
        for wanted in (form, "jsonl"):
            written = tool("export", room, "--data", cardd.data, "--format", wanted)
            path = tmp_path / f"game.{wanted}"
            path.write_text(written, "utf-8")
            assert tool("replay", path)
        records = [json.loads(line) for line in written.splitlines()]
        name = json.dumps(eve.welcome["name"])
        assert name in json.dumps(records)
    assert eve.welcome["name"] in tool("export", "--data", cardd.data)
