"""Seeds Python's `secrets` and `random` modules, in a test and in every process that it starts.

Tables' secrets, room codes, tokens and clients' entropy all come from `secrets`. So each run of a
test is dealt the same cards, though the product has no way to be given a weak secret.
"""

import base64
import os
import random
import secrets

SEED, CLAIMS = "TEST_SEED", "TEST_SEED_CLAIMS"
"""Environment variables: the seed, and a folder in which processes claim their numbers."""


def seed_this_process():
    """Each kind of draw has its own generator, so one token more leaves the cards as they were."""
    seed, claims = os.environ[SEED], os.environ[CLAIMS]
    generators = {}

    def generator(kind):
        if (key := (kind, os.getpid())) not in generators:
            generators[key] = random.Random(f"{seed} {kind} {_claim_number(claims, kind)}")
        return generators[key]

    def draw(kind, size):
        return generator(f"{kind}{size}").randbytes(size)

    secrets.token_bytes = lambda size=32: draw("bytes", size)
    secrets.token_hex = lambda size=32: draw("hex", size).hex()
    secrets.token_urlsafe = lambda size=32: (
        base64.urlsafe_b64encode(draw("url", size)).rstrip(b"=").decode()
    )
    secrets.choice = lambda items: generator("choice").choice(items)
    secrets.randbits = lambda count: generator("bits").getrandbits(count)
    secrets.randbelow = lambda limit: generator("below").randrange(limit)
    random.seed(generator("random").getrandbits(64))


def start_seeding(seed, claims):
    """Starts the draws afresh, here and in the processes to come. `claims` is a new folder."""
    os.environ.update({SEED: seed, CLAIMS: str(claims)})
    seed_this_process()


def _claim_number(claims, kind):
    """A number that no other process has for this kind, so that their tokens differ."""
    number = 0
    while True:
        try:
            # A folder takes no file descriptor and no bytes, which some tests deny their servers.
            os.mkdir(f"{claims}/{kind}-{number}")  # noqa: PTH102
        except FileExistsError:
            number += 1
        else:
            return number
