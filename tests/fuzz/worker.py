"""Fuzzes one target: `python -m fuzz.worker TARGET CORPUS FINDINGS [libFuzzer's flags]`."""

import contextlib
import copy
import hashlib
import json
import re
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import atheris
import msgpack

from fuzz.targets import TARGETS, Target

_NUMBERS = (0, 1, 2, 3, 7, -1, 25, 99, 1000, 10**6, 2**31, 2**32 + 1, 2**63 - 1, -(2**63))
_WORDS = ("", " ", "\n", "\0", "\x1b[2J", "\u202e", "²", "٣", "①", "İ", "ß", "ſ", "界" * 30)
_LONG_WORDS = ("e" + "\u0301" * 9, "9" * 5000, "W" * 300)
_OTHERS: tuple[Any, ...] = (None, True, False, 0.5, 1e308, [], {}, [[]], [{}])
_ODD_VALUES = (*_NUMBERS, *_WORDS, *_LONG_WORDS, *_OTHERS)
_NOT_FINITE = (float("nan"), float("inf"))
_ONLY_MSGPACK = (b"a", 2**64 - 1, msgpack.ExtType(1, b""), msgpack.Timestamp(2**40))
_TOKEN = re.compile(rb"\d+|[A-Za-z_]+|.", re.DOTALL)

_FORMS: dict[str, tuple[Callable[[bytes], Any], Callable[[Any], bytes]]] = {
    "msgpack": (msgpack.unpackb, msgpack.packb),
    "json": (json.loads, lambda value: json.dumps(value).encode()),
    "jsonl": (
        lambda data: [json.loads(line) for line in data.splitlines()],
        lambda values: "\n".join(map(json.dumps, values)).encode(),
    ),
}


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each list or map in the value, with each of its indexes or keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


class Mutator:
    """Swaps whole values or words for odd or known ones, or leaves the bytes to libFuzzer."""

    def __init__(self, target: Target, mutate_bytes: Callable[[bytes, int], bytes]) -> None:
        self._form, self._mutate_bytes = _FORMS.get(target.form), mutate_bytes
        self._odd = (*_ODD_VALUES, *_NOT_FINITE, *_ONLY_MSGPACK * (target.form == "msgpack"))
        self._odd_tokens = [str(odd).encode() for odd in self._odd]
        self._tokens = sorted({token for seed in target.seeds for token in _TOKEN.findall(seed)})
        self._by_key: dict[Any, list[Any]] = defaultdict(list)
        if self._form:
            for holder, key in _places([target.hints, *map(self._form[0], target.seeds)]):
                values = holder[key] if isinstance(holder[key], set) else [holder[key]]
                self._by_key[key if isinstance(holder, dict) else ""] += values
        self._keys = list(self._by_key)

    def mutate(self, data: bytes, most: int, seed: int) -> bytes:
        random = Random(seed)
        if self._form and random.random() < 0.8:
            load, dump = self._form
            with contextlib.suppress(ValueError, TypeError, RecursionError, OverflowError):
                root = [load(data)]
                self._change_value(root, random)
                return dump(root[0])[:most]
        elif random.random() < 0.5:
            return self._change_token(data, random)[:most]
        return self._mutate_bytes(data, most)

    def _change_token(self, data: bytes, random: Random) -> bytes:
        tokens = _TOKEN.findall(data)
        at = random.randint(0, len(tokens))
        new = random.choice(random.choice((self._tokens, self._odd_tokens)))
        tokens[at : at + random.randint(0, 1)] = [new]
        return b"".join(tokens)

    def _change_value(self, root: list[Any], random: Random) -> None:
        holder, key = random.choice(list(_places(root)))
        old = holder[key]
        match random.choice(("odd", "alike", "alike", "grow", "grow", "drop", "bytes")):
            case "odd":
                holder[key] = copy.deepcopy(random.choice(self._odd))
            case "grow" if isinstance(old, dict):
                name = random.choice(self._keys)
                old[name] = self._seen_under(name, random)
            case "grow" if isinstance(old, list) and old:
                old += [copy.deepcopy(random.choice(old))] * random.choice((1, 1, 1, 2, 30))
            case "drop" if holder is not root:
                del holder[key]
            case "bytes" if isinstance(old, str):
                data = old.encode(errors="replace")
                holder[key] = self._mutate_bytes(data, len(data) + 8).decode(errors="replace")
            case "bytes" | "grow" if type(old) is int:
                holder[key] = old + random.randint(-3, 3)
            case _:
                holder[key] = self._seen_under(key, random)

    def _seen_under(self, key: Any, random: Random) -> Any:
        return copy.deepcopy(random.choice(self._by_key.get(key) or self._by_key[""]))


def main(name: str, corpus: str, findings: str, *flags: str) -> None:
    with atheris.instrument_imports(include=["cardd", "h11", "wsproto"]):
        target = TARGETS[name]()
    for seed in target.seeds:
        (Path(corpus) / hashlib.sha1(seed).hexdigest()).write_bytes(seed)

    def run(data: bytes) -> None:
        try:
            target.run(data)
        except Exception as error:
            _save_finding(Path(findings), data, error)

    # Until `Fuzz` replaces it, `atheris.Mutate` is a stand-in that exits.
    mutator = Mutator(target, lambda data, most: atheris.Mutate(data, most))
    atheris.Setup(
        [name, corpus, f"-max_len={target.most_bytes}", *flags], run, custom_mutator=mutator.mutate
    )
    atheris.Fuzz()


def _save_finding(findings: Path, data: bytes, error: Exception) -> None:
    """Keeps the shortest input for each place that fails. The run goes on, to find others."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    path = findings / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)
        report = "".join(traceback.format_exception(error))
        path.with_suffix(".txt").write_text(report, "utf-8", "backslashreplace")


main(*sys.argv[1:])
