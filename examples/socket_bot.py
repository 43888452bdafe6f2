"""A bot on nothing but a socket and msgpack, for any game: a model for other languages.

python socket_bot.py HOST PORT NAME GAME
"""

import random
import socket
import sys

import msgpack


def send(**message):
    body = msgpack.packb(message)
    link.sendall(len(body).to_bytes(4, "big") + body)


def receive():
    header = incoming.read(4)
    if len(header) < 4:
        sys.exit("The server closed the connection.")
    return msgpack.unpackb(incoming.read(int.from_bytes(header, "big")))


host, port, name, game = sys.argv[1:5]
with socket.create_connection((host, int(port))) as link, link.makefile("rb") as incoming:
    # A name belongs to its token for good. This bot keeps none, so each run needs a new name.
    send(type="hello", protocol=1, name=f"{name}-{random.randrange(10**6)}")
    answered = None
    while True:
        message = receive()
        if message["type"] == "welcome":
            send(type="create", game=game, seats=2, bots=["easy"])
        elif message["type"] in ("error", "bye"):
            sys.exit(message["message"])
        elif message["type"] == "update" and message["status"] == "over":
            print(message["result"])
            break
        # Several updates can carry the same decision, so each turn is answered once.
        elif message["type"] == "update" and message["legal"] and message["turn"] != answered:
            answered = message["turn"]
            action = random.choice(message["legal"])
            send(type="act", room=message["room"], turn=answered, action=action)
