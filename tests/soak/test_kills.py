"""`kill -9` under play in every game, judged by what the players saw and by the stored rows."""

import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import msgpack

from support.tcp_client import PATIENCE, TABLES, TcpClient, wait_until

_MOST_MOVES = 20_000


class RecordedGame:
    """Two players at one table, and by seat all that they were told over every connection."""

    def __init__(self, game, number):
        self.game, self.key = game, str(number)
        self.room = self.result = self.unanswered = None
        self.acknowledged, self.events, self.turns = ([], []), ([], []), [0, 0]
        self.sent_again = 0

    def finish(self, server, heard):
        deadline = time.monotonic() + 10 * PATIENCE
        while not self.result:
            assert time.monotonic() < deadline, f"{self.game} at {self.room} does not end"
            try:
                with ExitStack() as links:
                    self._play([self._sit(server, seat, links) for seat in (0, 1)], heard)
            except ConnectionError:
                time.sleep(0.05)

    def _sit(self, server, seat, links):
        player = links.enter_context(TcpClient(server, f"{self.game} {seat}"))
        if not self.room:
            table = {"game": self.game, "options": TABLES[self.game], "seats": 2, "clock": False}
            self.room = player.do("create", key=self.key, **table)["room"]
        player.events = self.events[seat]
        assert player.do("join", room=self.room, since=len(player.events))["seat"] == seat
        return player

    def _play(self, players, heard):
        self.sent_again += self.unanswered is not None
        for _ in range(_MOST_MOVES):
            if self.unanswered:
                seat, turn, action = self.unanswered
                players[seat].do("act", room=self.room, turn=turn, action=action)
                self.acknowledged[seat].append(action)
                self.turns[seat], self.unanswered = turn, None
                heard.set()
                players[seat].look()
            updates = [player.look() for player in players]
            assert [update["seq"] for update in updates] == list(map(len, self.events))
            if updates[0]["status"] == "over":
                self.result = updates[0]["result"]
                assert self.result
                return
            update = random.choice([update for update in updates if update["legal"]])
            assert update["turn"] > self.turns[update["seat"]], "an answered turn came again"
            self.unanswered = update["seat"], update["turn"], random.choice(update["legal"])

    def check(self, database):
        query = "SELECT number, record FROM moves WHERE code = ? ORDER BY number"
        numbers, records = zip(*database.execute(query, (self.room,)), strict=True)
        assert numbers == tuple(range(len(numbers)))
        moves = [msgpack.unpackb(record) for record in records]
        assert len(moves) == 1 + sum(map(len, self.acknowledged))
        for seat in (0, 1):
            assert [action for mover, action, _ in moves if mover == seat] == self.acknowledged[
                seat
            ]
            told = [event for *_, told in moves for event, to in told if to >> (seat + 1) & 1]
            assert told == self.events[seat]


def test_no_acknowledged_move_is_lost_or_counted_twice(cardd, count, chance):
    kills, enough, heard = count(4, 200), threading.Event(), threading.Event()

    def play(game):
        played = []
        while not (played and enough.is_set()):
            played.append(RecordedGame(game, len(played)))
            played[-1].finish(cardd, heard)
        return played

    with ThreadPoolExecutor(len(TABLES)) as pool:
        tables = [pool.submit(play, game) for game in TABLES]
        try:
            for kill in range(kills):
                # One in four comes while the players return and their games are being loaded.
                if kill % 4 != 3:
                    wait_until(lambda: heard.is_set() or all(table.done() for table in tables))
                time.sleep(chance.uniform(0, 0.2))
                cardd.stop(kill=True)
                heard.clear()
                cardd.start()
                if any(table.done() for table in tables):
                    break
        finally:
            enough.set()
        played = [recorded for table in tables for recorded in table.result()]

    cardd.stop(kill=True)
    with closing(sqlite3.connect(cardd.data / "cardd.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        statuses = dict(database.execute("SELECT code, status FROM tables"))
        assert statuses == {recorded.room: "over" for recorded in played}
        for recorded in played:
            recorded.check(database)
    games = Counter(recorded.game for recorded in played)
    assert (
        set(games)
        == set(TABLES)
        == {game["name"] for game in _games_of(cardd) if game["min_seats"] <= 2}
    )
    assert "Traceback" not in cardd.log.read_text()
    moves = sum(len(moves) for recorded in played for moves in recorded.acknowledged)
    again = sum(recorded.sent_again for recorded in played)
    print(f"\n{kills} kills, {moves} moves, {again} sent again, games: {dict(games)}")


def _games_of(cardd):
    with TcpClient(cardd.start(), "Ana") as ana:
        return ana.welcome["games"]
