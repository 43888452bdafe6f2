"""The page's script without a browser: its unit tests in Node, and how its modules are joined."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import msgpack
import pytest

from cardd.server.net.site import join_modules
from support.delta_streams import parts_of, record_evening
from support.needs import need

HERE = Path(__file__).parent
# The first and the last number of each of msgpack's widths, as far as JavaScript is exact.
EDGES = [2**bits + off for bits in (0, 5, 7, 8, 15, 16, 31, 32) for off in (-1, 0, 1)] + [2**53 - 1]
NUMBERS = [sign * number for number in EDGES for sign in (1, -1)]
LENGTHS = [0, 15, 16, 31, 32, 255, 256, 65_535, 65_536]
TEXTS = ["x" * length for length in LENGTHS] + ["Zoë ♠ 🃏", "\ufeffmark", "\0"]


@pytest.fixture
def node():
    program = need(shutil.which("node"), "Node is not installed")

    def run(*arguments, given="", **variables):
        options = {"capture_output": True, "encoding": "utf-8", "env": os.environ | variables}
        done = subprocess.run([program, *arguments], input=given, **options)
        return "" if done.returncode == 0 else done.stdout + done.stderr or "It failed."

    return run


def test_msgpack_agrees_with_pythons(node, tmp_path):
    values = [*NUMBERS, *TEXTS, None, True, False, 0.1, -1e300, {"a": [{"b": None}, [1.5]]}]
    values += [[0] * length for length in LENGTHS]
    values += [dict.fromkeys(map(str, range(length)), 1) for length in LENGTHS]
    packed = [{"value": value, "hex": msgpack.packb(value).hex()} for value in values]
    packed.append({"value": 1.5, "hex": msgpack.packb(1.5, use_single_float=True).hex()})
    requests = [{"type": "pick", "text": value} for value in [*NUMBERS, *TEXTS, True, False]]
    (tmp_path / "cases.json").write_text(json.dumps({"packed": packed, "requests": requests}))
    assert node("--test", HERE / "msgpack.test.mjs", MSGPACK_CASES=str(tmp_path)) == ""
    encoded = json.loads((tmp_path / "encoded.json").read_text())
    assert [msgpack.unpackb(bytes.fromhex(frame)) for frame in encoded] == requests


@pytest.mark.slow
async def test_deltas_give_the_scenes_that_were_meant(node, tmp_path, monkeypatch):
    links = await record_evening(tmp_path, monkeypatch, seed=2)
    chance, cases = random.Random(2), []
    for _ in range(200):
        pieces = [chance.randbytes(chance.randrange(40)) for _ in range(4)]
        base, body = (b"".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(2))
        cases.append([base.hex(), msgpack.packb(parts_of(body, base)).hex(), body.hex()])
    links = [[[body.hex() for body in read], meant] for read, meant in links]
    (tmp_path / "cases.json").write_text(json.dumps({"links": links, "cases": cases}))
    assert node("--test", HERE / "deltas.test.mjs", DELTA_CASES=str(tmp_path)) == ""


def test_layout(node):
    assert node("--test", HERE / "layout.test.mjs") == ""


def test_the_joined_script_declares_no_name_twice_and_imports_nothing(node):
    def faults(script):
        return node("--check", "--input-type=module", given=script)

    script = join_modules()
    assert faults(script) == ""
    assert "already been declared" in faults(script + "function encode() {}")
    assert [line for line in script.splitlines() if line.startswith("import")] == []
