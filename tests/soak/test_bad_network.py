"""The real clients come back by themselves through a network that cuts, stalls and splits."""

import threading
import time
from collections import Counter
from contextlib import ExitStack

import msgpack

from cardd.client.bot import play
from cardd.client.net import link
from cardd.client.net.address import parse_address
from cardd.client.net.identities import identity_for
from cardd.server.store.tool_access import StoreReader
from support.cardc_process import CardcProcess
from support.faulty_proxy import Proxy
from support.pty_screen import PtyScreen
from support.tcp_client import TABLES, TcpClient, wait_until

# With four pairs, the house bot clears the table before our first turn in one game of 210.
OPTIONS = TABLES | {"memory": {"pairs": 8}}


def test_a_bot_hears_every_event_once_and_each_of_its_moves_counts_once(
    cardd, count, chance, monkeypatch
):
    monkeypatch.setattr(link, "QUIET_SECONDS", 0.5)
    faults = Counter()

    def play_through(proxy, game, planned):
        actions, events, last = [], [], {}

        def decide(update):
            last.update(update)
            events.extend(update["events"])
            assert len(events) == update["seq"]
            if planned and not proxy.due:
                upward = chance.random() < 0.5
                proxy.plan(planned.pop(), chance.randrange(50 if upward else 400), upward)
            actions.append(chance.choice(update["legal"]))
            return actions[-1]

        table = {"game": game, "options": OPTIONS[game], "seats": 2, "bots": ["random"]}
        assert play(decide, proxy.address, name=f"Bot {proxy.port} {len(games)}", **table)["ranks"]
        moves = [msgpack.unpackb(move) for move in StoreReader(cardd.data).moves(last["room"])]
        assert [action for seat, action, _ in moves if seat == 0] == actions
        told = [event for *_, told in moves for event, to in told if to & 2]
        assert told[: len(events)] == events

    games = count(["memory", "tricks"], [*TABLES] * 5)
    while games:
        with Proxy(cardd) as proxy:
            play_through(proxy, games.pop(), ["cut"] * count(2, 10) + ["stall", "cut"])
        faults += proxy.faults
    assert set(faults) == {"cut", "stall"}
    print(f"\nthe bot library came through {dict(faults)}")


def test_both_screens_play_on_with_their_logs_whole(cardd, count, chance):
    faults = Counter()
    for number in range(count(1, 10)):
        with Proxy(cardd) as one, Proxy(cardd) as other:
            # A client waits 16 seconds before it gives up a silent link.
            play_a_hand(cardd, number, (one, other), chance, stall=number % 3 == 0)
        faults += one.faults + other.faults
    assert faults["stall"] >= 2 and faults["cut"] >= 2
    print(f"\ncardc came through {dict(faults)}")


def play_a_hand(cardd, number, proxies, chance, stall):
    names = f"Lee{number}", f"Pat{number}"
    with ExitStack() as stack:
        ana = stack.enter_context(TcpClient(cardd, "Ana"))
        table = {"game": "holdem", "options": {"hands": 1}, "seats": 2, "clock": False}
        room = ana.do("create", watch=True, **table)["room"]
        lee, pat = (("connect", proxies[n].address, "--name", names[n]) for n in (0, 1))
        plain = stack.enter_context(CardcProcess(*lee))
        listening = threading.Thread(target=lambda: plain.heard.extend(plain.stdout), daemon=True)
        listening.start()
        stack.callback(listening.join, 30)
        stack.callback(plain.kill)
        plain.type(f"join {room}")
        wait_until(lambda: ana.look()["seats"][0]["name"])
        screen = stack.enter_context(PtyScreen(*pat, "--no-motion", columns=160, rows=100))
        screen.click(room)
        screen.wait_for("You were dealt")

        for move in range(8):
            if move < 4:
                for proxy in proxies:
                    fault = "stall" if stall and move == 1 else "cut"
                    proxy.plan(fault, chance.randrange(600))
                ana.do("chat", room=room, text=f"line {move}")
                screen.wait_until(lambda: not any(proxy.due for proxy in proxies))
            call = (lambda: plain.type("c"), lambda: screen.press("c"))
            seq, again = ana.look()["seq"], 0
            for _ in range(1200):
                if ana.look()["seq"] != seq or ana.update["status"] == "over":
                    break
                # A key that is pressed while the link is down is not sent, as the screen says.
                if time.monotonic() > again:
                    call[ana.update["view"]["to_move"]]()
                    again = time.monotonic() + 1
                screen.read(0.05)
        assert ana.look()["status"] == "over"
        screen.wait_for("Final standings")
        wait_until(lambda: any("Final standings" in line for line in plain.heard))
        screen.read(0.2)
        shown, heard = screen.text, [line.rstrip("\n") for line in plain.heard]
        # While Ana keeps the room, and so its chat, in memory.
        lees, pats = (true_log(cardd, room, *pair) for pair in zip(names, proxies, strict=True))

    assert sum("Ana: line" in line for line in lees) == 4 and len(lees) > 15
    # The closing picture, which follows the log, names the winner again.
    assert [line for line in heard[: heard.index(lees[-1]) + 1] if line in lees] == lees
    at = 0
    for line in pats:
        assert (at := shown.find(line[:30], at) + 1), f"{line!r} is not in its place:\n{shown}"
    assert shown.count("Ana: line") == 4


def true_log(cardd, room, name, proxy):
    token = identity_for(parse_address(proxy.address).key, name).token
    with TcpClient(cardd, name, token=token, scenes=True) as player:
        player.do("open", page=f"table/{room}")
        player.do("ping")
        return [line[0] for line in player.scene["log"]["lines"]]
