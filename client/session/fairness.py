"""Checks the secret that a table reveals against the hash that it showed before."""

import hashlib

from msgspec.structs import replace

from cardd.protocol.scene import Column, Scene, Text, walk


class Witness:
    def __init__(self) -> None:
        self._promised: dict[str, str] = {}

    def check(self, scene: Scene) -> Scene:
        """The scene, with our finding at its top if it shows a secret."""
        shown = {each.id: each.text for each in walk(scene.body) if isinstance(each, Text)}
        commitment, secret = shown.get("fair:commitment"), shown.get("fair:secret")
        if commitment is None:
            return scene
        if secret is None:
            self._promised.setdefault(scene.page, commitment)
            return scene
        promised = self._promised.get(scene.page)
        if _hash_of(secret) != (promised or commitment):
            finding = Text("cardc checked: this is NOT the secret that was promised.", "bad")
        elif promised:
            finding = Text("cardc checked: the secret fits the hash that you saw earlier.", "good")
        else:
            words = "cardc checked: the secret fits this hash, but you did not see it earlier."
            finding = Text(words, "notice")
        return replace(scene, body=Column([finding, Text(""), scene.body], "start"))


def _hash_of(secret: str) -> str | None:
    try:
        return hashlib.sha256(bytes.fromhex(secret)).hexdigest()
    except ValueError:
        return None
