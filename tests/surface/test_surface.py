"""A program that follows the user docs of a release keeps working.

The text files here list what those docs show, as lines of `subject: word word …`. What is listed
must still be there. Anything may be added without listing it, unless a caller must give it.

    room!             a name that the caller must give
    seats:int|none    the types or values that it takes: [x] is a list, and {x} a map
    watch=False       its default
    *                 the words before it also keep their places
"""

import inspect
import re
from pathlib import Path
from typing import Literal

import click
import pytest
from msgspec import defstruct
from surface import describe

_WORD = re.compile(r"([^!:=]+)(!?)(?::([^=]*))?(=.*)?")


def released(name):
    text = Path(__file__).with_name(f"{name}.txt").read_text("utf-8")
    lines = re.sub(r"\n +", " ", re.sub(r"(?m)^#.*", "", text)).splitlines()
    return {line.partition(":")[0]: line.partition(":")[2].split() for line in lines if line}


def read_words(words):
    """All that the words promise, and the names that they require."""
    promised, required = set(), set()
    for place, word in enumerate(words):
        name, mark, kinds, default = _WORD.fullmatch(word).groups("")
        promised |= {name, name + default, *(f"{name}:{k}" for k in kinds.split("|") if k)}
        if "*" in words[place + 1 :]:
            promised.add(f"{name} at place {place}")
        if mark:
            required.add(name)
    return promised, required


def breaks(before, after):
    if after is None:
        return ["is gone"]
    (promised, required), (kept, now_required) = read_words(before), read_words(after)
    lost = [f"lost {each}" for each in sorted(promised - kept)]
    return lost + [f"now requires {each}" for each in sorted(now_required - required)]


def assert_kept(name, today):
    listed = released(name)
    assert listed
    found = {subject: breaks(words, today(subject)) for subject, words in listed.items()}
    assert [f"{subject}: {each}" for subject in found for each in found[subject]] == []


@pytest.mark.parametrize(
    "name", ["commands", "wire", "games", pytest.param("outputs", marks=pytest.mark.slow)]
)
def test_the_commands_and_the_wire_are_kept(name):
    assert_kept(name, getattr(describe, name)().get)


def test_the_python_names_are_kept():
    assert_kept("python", describe.python_name)


def function(source):
    return describe.parameters(inspect.signature(eval(f"lambda {source}: 0")))


def request(*fields):
    return describe.record("m", defstruct("M", fields), incoming=True)["m"]


def command(*parameters):
    return describe.command("c", click.Command("c", params=list(parameters)))["c"]


ROOM, JSON = ("room", str), click.Option(["--json"], is_flag=True)


@pytest.mark.parametrize(
    ("before", "after", "broken"),
    [
        (function("a, b=1"), function("a, b=1, c=2"), False),
        (function("a, *, b=1"), function("a, b=1"), False),
        (function("a"), function("a=1"), False),
        (function("a, b=1"), function("a, b=2"), True),
        (function("a, b=1"), function("a, c=2, b=1"), True),
        (function("a, b=1"), function("a, *, b=1"), True),
        (function("a"), function("a, b"), True),
        (function("a"), function("b"), True),
        (request(ROOM), request(ROOM, ("since", int, 0)), False),
        (request(("as", Literal["a"])), request(("as", Literal["a", "b"])), False),
        (request(("as", Literal["a", "b"])), request(("as", Literal["a"])), True),
        (request(ROOM), request(ROOM, ("since", int)), True),
        (request(ROOM), request(("room", int)), True),
        (request(ROOM), request(("room", list[str])), True),
        (request(), None, True),
        (command(JSON), command(JSON, click.Option(["--seed"])), False),
        (command(JSON), command(click.Option(["--json"])), True),
        (command(JSON), command(JSON, click.Argument(["file"])), True),
        (command(JSON), command(), True),
    ],
)
def test_an_addition_passes_and_a_change_does_not(before, after, broken):
    assert bool(breaks(before, after)) == broken
