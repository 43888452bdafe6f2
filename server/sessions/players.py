"""Finds or adds the player whom a `hello` comes from. A name belongs to its token for good."""

import secrets

from cardd.protocol.errors import Code, RefusalError
from cardd.protocol.messages import Hello, Ping, Pong
from cardd.protocol.token_proof import proof
from cardd.server.net.access import Guard
from cardd.server.store import Store
from cardd.server.store.names import check_new_name
from cardd.server.table import read_name

_TOKEN_LENGTHS = range(32, 129)


async def identify(store: Store, hello: Hello, guard: Guard, address: str) -> tuple[str, str]:
    """The player's name and token. A new player is stored first. The big screen has neither."""
    if hello.screen:
        guard.check_password(hello.password, address, known=False)
        return "", ""
    token = hello.token or secrets.token_urlsafe(32)
    name = await store.players.name(token) if hello.token else None
    guard.check_password(hello.password, address, known=name is not None)
    if name:
        return name, token
    if len(token) not in _TOKEN_LENGTHS or (hello.token and not (hello.name or hello.claim)):
        raise RefusalError("This server does not know that token.", Code.BAD_TOKEN)
    if hello.claim:
        guard.count_claim(address)
        if name := await store.players.claim(hello.claim, token):
            return name, token
        raise RefusalError("That code is wrong, used or too old. Ask for another.", Code.BAD_TOKEN)
    name = read_name(hello.name)
    check_new_name(name)
    # The second look is for a client that sent the same hello twice at once.
    if not await store.players.add(name, token) and await store.players.name(token) != name:
        raise RefusalError(
            f"The name {name} is taken here, or one that looks like it. Choose another. If it is"
            " yours, get a code: from Another device in the lobby of a device that has it, or from"
            " the server's host.",
            Code.NAME_TAKEN,
        )
    return name, token


async def answer_challenge(store: Store, ping: Ping, endpoint: str) -> Pong:
    """Proves that a token is known here, to a client that has shown it holds that token."""
    challenge = ping.challenge
    if not (challenge and endpoint and challenge.endpoint == endpoint):
        return Pong(id=ping.id)
    for hashed in await store.players.token_hashes(challenge.name):
        if proof("client", hashed, challenge.nonce, endpoint) in set(challenge.proofs):
            ours = proof("server", hashed, challenge.nonce, endpoint)
            return Pong(id=ping.id, direct=True, proof=ours)
    return Pong(id=ping.id, direct=True)
