"""Clocks, passwords, rematches and saved files, as a person meets them."""

import pytest
import trio

from cardd.client.errors import ClientError
from cardd.client.session.countdown import Countdown
from cardd.client.session.session import save
from cardd.protocol.scene import Scene, Text, Timer
from support.cardc_process import CardcProcess
from support.cardd_process import CarddProcess
from support.pty_screen import PtyScreen


async def test_a_clock_runs_into_its_bank_and_warns_once(autojump_clock):
    clock = Countdown()
    timers = [Timer("Ana", 5, 20, own=True)]
    scene = Scene(page="", stamp=1, title="", body=Text(""), timers=timers)
    clock.follow(scene)
    await trio.sleep(8)
    clock.follow(scene)
    assert clock.read() == [Timer("Ana", 0, 17, own=True)] and not clock.warning_is_due()
    await trio.sleep(8)
    assert [clock.warning_is_due(), clock.warning_is_due()] == [True, False]
    await trio.sleep(60)
    assert clock.until_next_tick() == float("inf")


def test_a_file_is_saved_here_under_a_plain_name_and_replaces_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert save("../.a b.phhs", "one") == tmp_path / "a-b.phhs"
    assert save("a-b.phhs", "two").name == "a-b-2.phhs"
    assert (tmp_path / "a-b.phhs").read_text() == "one"
    for name in ("decks.json", ".profile", "conftest.py", None):
        with pytest.raises(ClientError, match="Not saved"):
            save(name, "")


@pytest.mark.slow
def test_hot_seat_follows_a_rematch():
    flags = "-o", "hands=1", "--plain", "--name", "Ana", "--guest", "Bo"
    with CardcProcess("play", "holdem", *flags) as people:
        for _ in range(2):
            while "Game over" not in (line := people.read_until("Pass the", "Your turn", "over:")):
                people.type("ready" if "Pass the" in line else "fold")
            people.type("rematch")
        assert sum("Closing sheet" in line for line in people.heard) == 2


@pytest.mark.slow
def test_an_export_is_saved_and_the_screen_says_where(tmp_path):
    flags = "-o", "hands=1", "--plain", "--name", "Ana", "--seats", "2"
    with CardcProcess("play", "holdem", *flags, cwd=tmp_path) as ana:
        while "Your turn" in ana.read_until("Your turn", "Game over"):
            ana.type("fold")
        ana.type("replay", "export phhs")
        said = ana.read_until("Saved as")
    (saved,) = tmp_path.glob("*.phhs")
    assert said == f"Saved as {saved}" and "Ana" in saved.read_text()


def from_the_menu(person, key, text=None):
    person.press("esc")
    person.wait_for("Return to the table")
    person.press(key, *([] if text is None else [text]))


@pytest.mark.slow
def test_a_locked_table_with_clocks_plans_a_pause_and_a_rematch(tmp_path):
    with (
        CarddProcess(tmp_path) as cardd,
        PtyScreen("connect", cardd.address, "--name", "Ana", "--no-motion") as ana,
        PtyScreen("connect", cardd.address, "--name", "Ben", "--no-motion") as ben,
    ):
        ana.click("Texas hold'em")
        ana.click("Enter Create table")
        code = ana.wait_for(r"· table (\w{4})")[1]
        from_the_menu(ana, "w", "sesame")
        ana.wait_for("Password: ••••••")
        ana.press("enter")
        ana.wait_for("a password")
        ben.click(code)
        ben.wait_for("Give the password")
        ben.press("enter", "sesame", "enter")
        ben.wait_for("Waiting for the seats")
        assert b"sesame" not in ana.output + ben.output
        ana.click("s Start")

        for person in (ana, ben):
            person.wait_for(r"0:5\d \+2:00")
        first, second = (ana, ben) if "Your turn" in ana.lines[0] else (ben, ana)
        second.press("k")
        second.wait_for("✓ Check/fold")
        first.press("c")
        first.wait_for("(Ana|Ben) check")

        from_the_menu(ana, "p")
        ben.wait_for("Paused")
        ben.wait_until(lambda: "+2:00" not in ben.lines[0])
        ana.click("p Resume")
        ben.wait_for(r"\+2:00")
        from_the_menu(ana, "e")
        ana.click("Yes")
        for person in (ana, ben):
            person.wait_for("Closing sheet")
            person.click("Rematch")
        ben.wait_until(lambda: code not in ben.lines[0] and "+2:00" in ben.lines[0])
