"""Which names a new player may take, beside those that are stored."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from support.wire import serving

A, O = "\N{CYRILLIC SMALL LETTER A}", "\N{CYRILLIC SMALL LETTER O}"  # noqa: E741


async def hello(server, name):
    """The code of the refusal, or None."""
    return (await server.connect().ask("hello", protocol=1, name=name)).get("code")


@pytest.mark.parametrize(
    ("first", "twin"),
    [
        ("ana", f"{A}na"),
        (f"{A}n{A}", "ana"),
        ("Ana", f"{A}na"),
        ("ana", "\N{GREEK CAPITAL LETTER ALPHA}NA"),
        ("bob", "\u0412\u041e\u0412"),
        ("Alice", "AIice"),
        ("Olga", "0lga"),
        ("Ian", "\N{CYRILLIC CAPITAL LETTER BYELORUSSIAN-UKRAINIAN I}an"),
        ("Zoë", "Zo\N{CYRILLIC SMALL LETTER IO}"),
        ("ana", "ana\U000e0100"),
        ("ana", "ana \u180b"),
        ("Ali", "A\N{ARABIC LETTER ALEF}i"),
        ("O'Neil", "O\N{RIGHT SINGLE QUOTATION MARK}Neil"),
        ("力", "カ"),
    ],
)
async def test_a_look_alike_is_taken(server, first, twin):
    assert (await hello(server, first), await hello(server, twin)) == (None, "name_taken")


async def test_a_name_that_is_blank_or_hides_a_character_is_refused(server):
    for hidden in "\u034f\u3164\u115f\u1160\uffa0\u2800\u17b4":
        for name in (f"ana{hidden}", f"Hard{hidden}bot", hidden, f"{hidden} {hidden}"):
            assert await hello(server, name) == "bad_name", ascii(name)
    assert await hello(server, " \u0301") == "bad_name"


async def test_the_names_of_bots_and_their_look_alikes_are_reserved(server):
    twins = [f"H{A}rd bot", f"MEDIUM B{O.upper()}T 2", "Hard bot\U000e0100"]
    for name in ("Hard bot", "bot for Cleo", f"Bot f{O}r Cleo", *twins):
        assert await hello(server, name) == "name_taken", ascii(name)


async def test_real_names_are_welcome_side_by_side(server):
    names = (
        "Ann,Anna,Ian,Lan,Arnie,Amie,Jo Ann,JoAnn,bot0,boto,Jose,José,p1,p2,p10,Hard bots,Bot Ford,"
        "Анна,Аня,Νίκος,محمد,أحمد,שרה,प्रिया,สมชาย,민준,민수,さくら,葛\U000e0100城,王芳,Nguyễn,Gal·la,"
        "ᠪᠠ\u180bᠲᠤ,🎲,🃏,Ann 🎲,_,42"
    )
    for name in names.split(","):
        assert await hello(server, name) is None, ascii(name)


async def test_twins_of_schema_1_stay_two_players_and_admit_no_third(tmp_path):
    twins = ["ana", f"{A}na", "ana\u034f"]
    async with serving(tmp_path) as server:
        for number in range(3):
            await server.player(f"p{number}")
    with closing(sqlite3.connect(tmp_path / "cardd.sqlite3")) as db, db:
        for number, name in enumerate(twins):
            db.execute(
                "UPDATE players SET name_key = ?, name = ? WHERE name = ?",
                (name, name, f"p{number}"),
            )
            db.execute("UPDATE tokens SET name_key = ? WHERE name_key = ?", (name, f"p{number}"))
        db.execute("DELETE FROM skeletons")
    async with serving(tmp_path) as server:
        players = [await server.player(f"p{number}") for number in range(3)]
        assert [player.welcome["name"] for player in players] == twins
        assert await hello(server, f"an{A}") == "name_taken"
        host = await server.player("bo")
        for invited, name in zip(players, twins, strict=True):
            code = (await host.do("create", game="guess", invite=[name], password="x"))["room"]
            for player in players:
                answer = await player.ask("join", room=code)
                assert answer.get("code") == (None if player is invited else "password")


def test_the_libraries_are_loaded_only_for_a_new_name():
    script = "import sys, cardd.client.cli, cardd.server.service; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "cardd.server.store.names" in loaded
    assert not {"regex", "confusable_homoglyphs"} & set(loaded)
