"""Passwords, kept only as salted scrypt hashes. Hashing takes a while, so it runs in a thread."""

import hashlib
import hmac
import secrets
import unicodedata

import trio

_SALT_BYTES = 16


async def hash_password(password: str) -> bytes:
    """Empty for no password."""
    return await _hash(password, secrets.token_bytes(_SALT_BYTES)) if password else b""


async def is_right(password: str, hashed: bytes) -> bool:
    return hmac.compare_digest(await _hash(password, hashed[:_SALT_BYTES]), hashed)


async def _hash(password: str, salt: bytes) -> bytes:
    data = unicodedata.normalize("NFKC", password).encode()
    return salt + await trio.to_thread.run_sync(
        lambda: hashlib.scrypt(data, salt=salt, n=1 << 14, r=8, p=1, dklen=32)
    )
