"""Names and their tokens. Tokens and claim codes are stored only as hashes."""

import secrets
import time

from cardd.protocol.text import name_key
from cardd.protocol.token_proof import token_hash
from cardd.server.store.database import Database, Sql
from cardd.server.store.names import skeletons
from cardd.server.table import CODE_ALPHABET

CLAIM_MINUTES = 15
_CLAIM_LENGTH = 12
_ADD_SKELETONS = "INSERT INTO skeletons VALUES (?), (?) ON CONFLICT DO NOTHING"


class Players:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def name(self, token: str) -> str | None:
        rows = await self._database.read(
            "SELECT name FROM tokens JOIN players USING (name_key) WHERE hash = ?",
            token_hash(token),
        )
        return rows[0][0] if rows else None

    async def token_hashes(self, name: str) -> list[bytes]:
        query = "SELECT hash FROM tokens WHERE name_key = ?"
        # PostgreSQL has no NUL in text, and no name has one.
        rows = await self._database.read(query, name_key(name).replace("\0", ""))
        return [bytes(hashed) for (hashed,) in rows]

    async def add(self, name: str, token: str) -> bool:
        """Stores a new player. False if the token, the name or a look-alike is another's."""
        looks = skeletons(name)

        def insert(db: Sql) -> bool:
            key = name_key(name)
            query = "SELECT name FROM tokens JOIN players USING (name_key) WHERE hash = ?"
            if known := db.execute(query, (token_hash(token),)).fetchone():
                return bool(known[0] == name)
            if db.execute("SELECT 1 FROM skeletons WHERE skeleton IN (?, ?)", looks).fetchone():
                return False
            query = "INSERT INTO players VALUES (?, ?) ON CONFLICT DO NOTHING"
            added = db.execute(query, (key, name)).rowcount
            if added:
                db.execute("INSERT INTO tokens VALUES (?, ?)", (token_hash(token), key))
                db.execute(_ADD_SKELETONS, looks)
            return added == 1

        return await self._database.write(insert)

    async def data(self, name: str, subject: str) -> bytes | None:
        """What is kept for a player on a subject, such as their preferences in one game."""
        query = "SELECT record FROM player_data WHERE player = ? AND subject = ?"
        rows = await self._database.read(query, name, subject)
        return rows[0][0] if rows else None

    async def set_data(self, name: str, subject: str, record: bytes) -> None:
        query = (
            "INSERT INTO player_data VALUES (?, ?, ?)"
            " ON CONFLICT (player, subject) DO UPDATE SET record = excluded.record"
        )
        await self._database.write(lambda db: db.execute(query, (name, subject, record)))

    async def new_claim(self, name: str) -> str:
        """A code for another device of theirs."""
        code = await self._database.write(lambda db: write_claim(db, name, sole=False))
        assert code
        return code

    async def claim(self, code: str, token: str) -> str | None:
        """Spends a code to make the token that player's. None if the code is wrong or too old."""
        hashed = token_hash("".join(filter(str.isalnum, code.upper())))

        spent = False

        def spend(db: Sql) -> None:
            nonlocal spent
            query = "SELECT name_key, sole FROM claims WHERE hash = ? AND expires > ?"
            for key, sole in db.execute(query, (hashed, time.time())).fetchall():
                db.execute("DELETE FROM claims WHERE name_key = ?", (key,))
                if sole:
                    db.execute("DELETE FROM tokens WHERE name_key = ?", (key,))
                db.execute("DELETE FROM tokens WHERE hash = ?", (token_hash(token),))
                db.execute("INSERT INTO tokens VALUES (?, ?)", (token_hash(token), key))
                spent = True

        # A second try finds no code if the first has landed, so the token has the last word.
        await self._database.write(spend)
        return await self.name(token) if spent else None


def add_missing_skeletons(db: Sql) -> None:
    """Gives the players of schema 1 their skeletons. Twins among them share one."""
    if not db.execute("SELECT 1 FROM skeletons LIMIT 1").fetchone():
        for (name,) in db.execute("SELECT name FROM players").fetchall():
            db.execute(_ADD_SKELETONS, skeletons(name))


def write_claim(db: Sql, name: str, sole: bool) -> str | None:
    """A one-time code for a name, or None if there is no such player.

    Spending a `sole` code voids the name's other tokens.
    """
    key = name_key(name)
    if not db.execute("SELECT 1 FROM players WHERE name_key = ?", (key,)).fetchone():
        return None
    code = "".join(secrets.choice(CODE_ALPHABET) for _ in range(_CLAIM_LENGTH))
    row = (key, int(sole), token_hash(code), time.time() + 60 * CLAIM_MINUTES)
    db.execute("DELETE FROM claims WHERE name_key = ? AND sole = ?", row[:2])
    db.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", row)
    return "-".join(code[at : at + 4] for at in range(0, _CLAIM_LENGTH, 4))
