"""Finished games in a store: many copies of a real one, or one that is very long."""

import random
from itertools import product
from pathlib import Path

import trio
from msgspec.structs import replace

from bench._load import clients, servers
from bench._load.loop import Load, Loop
from cardd.core.games.poker.rules.moves import Call
from cardd.protocol.messages import Create, Result
from cardd.server.rooms.journal import start_match
from cardd.server.rooms.lobby import Lobby, new_table
from cardd.server.store import Lease, open_store
from cardd.server.table import CODE_ALPHABET, Sitter

REGULAR = {"name": "regular", "token": "regular-" * 5}
"""The `hello` of a player who was in every tenth game."""

_GAMES_A_PLAYER, _WRITERS = 10, 500


def fill(data: Path, games: int) -> None:
    with servers.cardd(data=data) as server, Loop() as loop:
        load = Load(loop)
        one_round = clients.NOUGHTS | {"options": {"rounds": 1}}
        load.add_tables(1, clients.seating(one_round, server.addresses))
        code = load.tables[0].room
        # The players go on to a rematch, which has another code.
        load.play(30, lambda: load.tables[0].room != code)
    trio.run(_copy, data, code, games)


async def _copy(data: Path, original: str, games: int) -> None:
    chance = random.Random(0)
    others = [f"player {number}" for number in range(games // _GAMES_A_PLAYER + 2)]
    async with open_store(data) as store:
        model = await store.table(original)
        assert model and model.result
        moves = list(enumerate(await store.moves(original, 0)))
        snapshot, result = await store.snapshot(original), model.result
        taken = {original, model.rematch}
        free = [
            code for code in map("".join, product(CODE_ALPHABET, repeat=4)) if code not in taken
        ]
        codes, newcomers = enumerate(chance.sample(free, games)), iter(others)
        await store.players.add(**REGULAR)

        async def write() -> None:
            for name in newcomers:
                await store.players.add(name, token=name * 5)
            for number, code in codes:
                names = chance.sample(others, 2)
                if number % 10 == 0:
                    names[chance.randrange(2)] = REGULAR["name"]
                seats = tuple(map(Sitter, names))
                table = replace(model, code=code, host=names[0], seats=seats, rematch="")
                await store.add_table(replace(table, status="playing", result=None), None, b"")
                finished = replace(table, result=replace(result, players=names))
                await store.save(Lease(code), finished, moves, snapshot)

        async with trio.open_nursery() as writers:
            for _ in range(_WRITERS):
                writers.start_soon(write)


async def add_long_game(lobby: Lobby, code: str, hands: int) -> None:
    """Stores a finished game of hold'em for six, in which all check or call."""
    hosted, bots = lobby.catalog["holdem"], ["easy"] * 6
    options = {"hands": hands, "stack": 1_000_000}
    request = Create(game="holdem", options=options, bots=bots, watch=True)
    table = new_table(hosted, lobby.settings, "host", request, bytes(32))
    table = replace(table, code=code, status="playing", seats_at_start=len(bots))
    await lobby.store.add_table(table, None, b"")
    match, move = start_match(hosted, table)
    moves = [hosted.codec.encode_move(move)]
    while not match.over:
        legal = match.legal(seat := match.deciding[0])
        match, move = match.play(
            seat, next((a for a in legal if type(a) is Call), None) or match.default_action(seat)
        )
        moves.append(hosted.codec.encode_move(move))
    result = Result([sitter.name for sitter in table.sitters], *match.standing())
    finished = replace(table, status="over", result=result)
    await lobby.store.save(
        Lease(code), finished, list(enumerate(moves)), hosted.codec.encode_snapshot(match)
    )
