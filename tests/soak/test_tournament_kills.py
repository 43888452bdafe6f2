"""A 14-player freezeout through `kill -9`, audited from its tables' stored hands alone."""

import random
import select
import sqlite3
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgpack

from support.postgres import cluster, sql  # noqa: F401
from support.server_group import group, module_group  # noqa: F401
from support.tcp_client import PATIENCE, TcpClient

# ruff: noqa: F811

STACK, PEOPLE, BOTS = 400, 11, 3
FIELD = PEOPLE + BOTS
TERMS = {
    "game": "holdem",
    "format": "freezeout",
    "options": {"stack": STACK},
    "table_size": 7,
    "levels": [{"blinds": [5, 10], "seconds": 80_000}],
    "clock": {"move": 5000, "bank": 0},
    "buy_in": 20,
    "payouts": [50, 30, 20],
    "bots": ["easy"] * BOTS,
}


class Evening:
    """People who play through whichever server is up. They bet big only while `allowed` may go."""

    def __init__(self, servers, names):
        self.servers, self.names = servers, names
        self.allowed = self.moves = 0
        self.out, self.rooms = set(), set()
        self.deadline = time.monotonic() + 30 * PATIENCE
        with TcpClient(servers[0], names[0]) as host:
            self.code = host.do("create_tournament", **TERMS)["code"]
            for number, name in enumerate(names[1:], 1):
                with TcpClient(servers[number % len(servers)], name) as guest:
                    guest.do("register", tournament=self.code)
            host.do("start_tournament", tournament=self.code)

    def play(self, name):
        """Returns the final standings."""
        chance = random.Random(name)
        while True:
            assert time.monotonic() < self.deadline, f"{name} waits in vain"
            try:
                with TcpClient(chance.choice(self.servers), name) as link:
                    link.send("standings", tournament=self.code)
                    return self._play_on(link, name, chance)
            except ConnectionError:
                time.sleep(0.1)

    def _play_on(self, link, name, chance):
        answered = None
        while time.monotonic() < self.deadline:
            if not select.select([link.socket], [], [], 1)[0]:
                continue
            message = link.read()
            if message["type"] == "tournament":
                assert sum(row["score"] for row in message["standings"]) == FIELD * STACK
                self.out |= {row["name"] for row in message["standings"] if row["out"]}
                if message["status"] == "over":
                    return message["standings"]
            elif message["type"] == "error":
                assert message["code"] in ("stale", "not_your_turn", "not_allowed"), message
            elif message["type"] == "update" and message["legal"]:
                turn = message["room"], message["turn"]
                if turn != answered:
                    answered, self.moves = turn, self.moves + 1
                    self.rooms.add(message["room"])
                    action = self._choose(message["legal"], chance)
                    link.send("act", room=turn[0], turn=turn[1], action=action)
                    link.send("standings", tournament=self.code)
        raise ConnectionError

    def _choose(self, legal, chance):
        by_name = {action["do"]: action for action in legal}
        if len(self.out) < self.allowed and chance.random() < 0.3:
            return legal[-1]
        time.sleep(0.05)
        return by_name.get("check") or by_name["fold"]


def hands_by_player(tables, moves_of):
    """Each one's stack before and after each hand, from the events that the rooms stored."""
    hands = defaultdict(list)
    for code, record in tables:
        names = [seat["name"] for seat in msgpack.unpackb(record)["seats"]]
        stacks = {}
        for move in map(msgpack.unpackb, moves_of(code)):
            for event, _ in move[2]:
                if event["type"] == "hand_started":
                    stacks = {
                        seat: [n, n]
                        for seat, n in zip(event["seats"], event["stacks"], strict=True)
                    }
                    for seat, pair in stacks.items():
                        hands[names[seat]].append(pair)
                elif event["type"] == "won":
                    for seat, share in zip(event["seats"], event["shares"], strict=True):
                        stacks[seat][1] += share
                elif event["type"] == "returned":
                    stacks[event["seat"]][1] += event["amount"]
                elif event["type"] in ("posted", "called", "raised"):
                    stacks[event["seat"]][1] -= event["amount"]
    return hands


def audit(standings, hands):
    """A player's stacks at the starts of their hands are exactly those at the ends."""
    assert sorted(hands) == sorted(row["name"] for row in standings) and len(hands) == FIELD
    for row in standings:
        before, after = zip(*hands[row["name"]], strict=True)
        assert Counter([*before, row["score"]]) == Counter([STACK, *after]), row
    assert [row["score"] for row in standings] == [FIELD * STACK] + [0] * (FIELD - 1)
    places = [row["place"] for row in standings]
    assert all(place == 1 + sum(other < place for other in places) for place in places)
    assert sum(row["prize"] for row in standings) == 20 * FIELD


def play_through_kills(servers, names, kills, chance):
    evening, during_play = Evening(servers, names), 0
    with ThreadPoolExecutor(PEOPLE) as pool:
        people = [pool.submit(evening.play, name) for name in names]
        try:
            for kill in range(kills):
                evening.allowed, moves = (kill + 1) * (PEOPLE - 2) // kills, evening.moves
                while evening.moves < moves + 8 and not any(one.done() for one in people):
                    time.sleep(0.02)
                during_play += not any(one.done() for one in people)
                time.sleep(chance.uniform(0, 0.2))
                victim = chance.choice(servers)
                victim.stop(kill=True)
                victim.start()
        finally:
            evening.allowed = FIELD
        finals = [one.result() for one in people]
    assert all(final == finals[0] for final in finals) and len(evening.rooms) >= 3
    assert not any("Traceback" in server.log.read_text() for server in servers)
    print(f"\n{during_play} kills in play, {evening.moves} moves at {len(evening.rooms)} tables")
    return finals[0]


def test_one_server(cardd, count, chance):
    names = [f"player {letter}" for letter in "abcdefghijk"]
    standings = play_through_kills([cardd], names, count(3, 50), chance)
    cardd.stop()
    with closing(sqlite3.connect(cardd.data / "cardd.sqlite3")) as db:
        query = "SELECT record FROM moves WHERE code = ? ORDER BY number"
        tables = db.execute("SELECT code, record FROM tables").fetchall()
        audit(standings, hands_by_player(tables, lambda c: [r for (r,) in db.execute(query, (c,))]))


def test_three_servers(group, count, chance):
    names = [group.name("entrant") for _ in range(PEOPLE)]
    standings = play_through_kills(group.servers, names, count(2, 50), chance)
    query = "SELECT record FROM moves WHERE code = %s ORDER BY number"
    tables = sql(group.url, "SELECT code, record FROM tables")
    audit(standings, hands_by_player(tables, lambda c: [r for (r,) in sql(group.url, query, c)]))
