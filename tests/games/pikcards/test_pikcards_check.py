"""`cardd check`, the schemas, and the page for card makers."""

import json
import re
import shutil
from importlib import resources
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.server.tools.check import command

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/authors/cards.md").read_text("utf-8")
FILES = ["debug.json", "decks.json", "cards.json"]


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "pikcards", tmp_path / "examples"))


def check(*args):
    result = CliRunner().invoke(command, args, catch_exceptions=False)
    return result.exit_code, result.output


def replace(name, old, new, count=-1):
    Path(name).write_text(Path(name).read_text().replace(old, new, count))


def test_the_examples_are_sound_in_any_order_and_cards_show_their_text():
    status, output = check(*FILES)
    assert status == 0
    assert [line for line in output.splitlines() if ".json" in line] == [
        "cards.json: a sound card set: 3 cards and 0 decks.",
        "decks.json: a sound deck list: 1 deck.",
        "debug.json: a sound scenario: it starts in round 6, on 3 lanes.",
    ]
    assert re.search(r"Puddle Matron.*summon.*Puddle\s+Tadpole", output, re.DOTALL | re.IGNORECASE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_files_read_the_same_however_they_were_saved(encoding):
    before = check(*FILES)
    for path in map(Path, FILES):
        text = re.sub(r'"\w+":', lambda key: key[0].upper(), path.read_text())
        path.write_text(text, encoding, newline="\r\n")
    assert check(*FILES) == before


def test_cards_names_a_set_without_showing_it():
    assert check("decks.json")[0] == 1
    assert check("decks.json", "--cards", "cards.json") == (
        0,
        "decks.json: a sound deck list: 1 deck.\n  0  Puddles\n",
    )


def test_all_faults_of_all_files_are_listed():
    replace("decks.json", "Red Pikmin", "Red Pikin", 1)
    replace("decks.json", '"Goolix", ', "", 1)
    replace("debug.json", '"num_lanes": 3', '"num_lanes": 0')
    Path("broken.json").write_text("[1,]")
    Path("other.json").write_text("5")
    status, output = check(
        "broken.json", "gone\x1b.json", "other.json", *FILES[:2], "--cards", FILES[2]
    )
    assert status == 1
    broken, gone, other, *lines = output.splitlines()
    assert broken.startswith("broken.json: line 1, column")
    assert gone.startswith("gone.json: cannot be read")
    assert other.startswith("other.json: this is no card set")
    assert lines[0] in PAGE
    assert lines[1:] == [
        'decks.json: [0].cards (deck "Puddles"): a deck has 40 cards, not 39',
        "decks.json: 2 faults in this deck list.",
        "debug.json: num_lanes: must be a whole number from 1 to 9, not 0",
        "debug.json: 1 fault in this scenario.",
    ]


def test_a_scenario_counts_in_the_deck_list_that_the_client_would_send():
    replace("debug.json", '"deck_index": 0', '"deck_index": 1')
    assert "no deck 1: the deck list has 1" in check("debug.json", "--cards", "cards.json")[1]
    Path("decks.json").unlink()
    assert check("debug.json", "--cards", "cards.json")[0] == 0


@pytest.mark.parametrize(
    ("value", "noun"),
    [
        ([], "deck list"),
        ({"$schema": "", "decks": []}, "deck list"),
        ({"name": "One", "cards": ["Goolix"]}, "deck list"),
        ([{"name": "Newt", "health": 1}], "card set"),
        ({"name": "Newt", "health": 1}, "card set"),
        ({"Cards": 5}, "card set"),
        ({}, "scenario"),
        ({"hand": []}, "scenario"),
    ],
)
def test_the_kind_is_told_by_the_content(value, noun):
    Path("file.json").write_text(json.dumps(value))
    assert noun in check("file.json")[1].splitlines()[-1]


@pytest.mark.parametrize("args", [(), ("decks.json", "--schema", "decks"), ("--schema", "hands")])
def test_usage_errors(args):
    assert check(*args)[0] == 2


@pytest.mark.parametrize("kind", ["cards", "decks", "scenario"])
def test_the_shipped_schemas_are_current(kind):
    shipped = resources.files("cardd.core.games.pikcards.formats.schemas") / f"{kind}.schema.json"
    printed = check("--schema", kind)[1]
    assert json.loads(shipped.read_bytes()) == json.loads(printed), f"cardd check --schema {kind}"


def test_the_pages_example_is_a_card_of_the_example_set():
    (example,) = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    assert json.loads(example) in json.loads(Path("cards.json").read_bytes())["cards"]


def words_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from schema.get("enum", ())
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from words_of(part)


@pytest.mark.parametrize("kind", ["cards", "scenario"])
def test_the_page_has_every_key_and_value(kind):
    words = set(words_of(json.loads(check("--schema", kind)[1])))
    assert "name" in words
    assert {word for word in words if not re.search(f'[`"]{re.escape(word)}[`"]', PAGE)} == set()
