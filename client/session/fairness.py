"""Checks a table's About page against what this client saw and sent before."""

import hashlib
import secrets

from msgspec.structs import replace

from cardd.protocol.scene import Column, Scene, Text, walk


class FairnessCheck:
    """Makes the numbers that this player adds to a game's chance, and remembers hashes."""

    def __init__(self) -> None:
        self._promised: dict[str, str] = {}
        self._numbers: set[str] = set()

    def new_number(self) -> str:
        """The entropy for one request. Any input may be the one that takes a seat."""
        self._numbers.add(number := secrets.token_hex(16))
        return number

    def check(self, scene: Scene) -> Scene:
        """The scene, with our findings at its top if it shows the player's number or a secret."""
        shown = {each.id: each.text for each in walk(scene.body) if isinstance(each, Text)}
        commitment, secret = shown.get("fair:commitment"), shown.get("fair:secret")
        if commitment is None:
            return scene
        findings = []
        if secret is None:
            self._promised.setdefault(scene.page, commitment)
        else:
            findings.append(_check_secret(secret, commitment, self._promised.get(scene.page)))
        if (number := shown.get("fair:entropy")) in self._numbers:
            findings.append(Text("cardc checked: your number is one that it sent.", "good"))
        elif number:
            words = "cardc did NOT send this number, unless you sat down before it was started."
            findings.append(Text(words, "notice"))
        if not findings:
            return scene
        return replace(scene, body=Column([*findings, Text(""), scene.body], "start"))


def _check_secret(secret: str, commitment: str, seen_earlier: str | None) -> Text:
    if _hash_of(secret) != (seen_earlier or commitment):
        return Text("cardc checked: this is NOT the secret that was promised.", "bad")
    if seen_earlier:
        return Text("cardc checked: the secret fits the hash that you saw earlier.", "good")
    return Text(
        "cardc checked: the secret fits this hash, but you did not see it earlier.", "notice"
    )


def _hash_of(secret: str) -> str | None:
    try:
        return hashlib.sha256(bytes.fromhex(secret)).hexdigest()
    except ValueError:
        return None
