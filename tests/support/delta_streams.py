"""What a client that asks for deltas is sent in real play, beside what it would be sent whole."""

import random

import msgpack
import msgspec

from cardd.core.kernels.delta_kernel import delta_frame
from cardd.server.net.connection import Connection
from support.wire import serving, settle


def parts_of(body, base):
    frame = delta_frame(body, base)
    message = msgpack.unpackb(frame[4:])
    assert message["type"] == "delta" and int.from_bytes(frame[:4], "big") == len(frame) - 4
    return message["parts"]


def bodies(client):
    data, found = bytes(client.received), []
    while data:
        end = 4 + int.from_bytes(data[:4], "big")
        found.append(data[4:end])
        data = data[end:]
    return found


async def record_evening(folder, monkeypatch, seed):
    """For each connection that asked: all that it read, and the updates or scenes that were meant.

    Bots play at two tables. A spectator meanwhile changes pages, is refused, chats and reconnects.
    """
    meant, send_state = {}, Connection.send_state

    def recorded(connection, body):
        meant.setdefault(connection, []).append(msgpack.unpackb(body))
        send_state(connection, body)

    monkeypatch.setattr(Connection, "send_state", recorded)
    chance, clients = random.Random(seed), []
    async with serving(folder) as server:

        async def connect(name, **hello):
            clients.append(await server.player(name, deltas=True, **hello))
            return clients[-1]

        codes, plain = [], await server.player("plain")
        bot = await connect("bot")
        for _ in range(2):
            table = {"game": "holdem", "seats": 2, "options": {"rebuy": True}, "clock": False}
            codes.append((await bot.do("create", **table))["room"])
            await plain.do("join", room=codes[-1])
        pages = ["lobby", "history", "nowhere", *(f"table/{code}" for code in codes * 3)]
        for step in range(30):
            if step % 12 == 0:
                person = await connect("person", scenes=True)
            if step % 4 == 0:
                await person.ask("open", page=chance.choice(pages))
            if step % 9 == 8:
                await plain.do("chat", room=codes[0], text="well played")
            code = chance.choice(codes)
            match = server.service.rooms.tasks[code].local.room.match
            seat = match.deciding[0]
            action = msgspec.to_builtins(chance.choice(match.legal(seat)))
            await (bot, plain)[seat].do("act", room=code, turn=match.turn(seat), action=action)
        await settle()
        for client in (bot, person):
            await client.sync()
        for client in clients[1:-1]:
            while await client.read():
                pass
    wanted = [states for connection, states in meant.items() if connection.takes_deltas]
    return list(zip(map(bodies, clients), wanted, strict=True))
