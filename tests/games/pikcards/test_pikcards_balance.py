"""`cardd balance`: its statistics on made-up games with known answers, and the command."""

import json
import random
from pathlib import Path

import pytest
from click.testing import CliRunner

from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import Deck
from cardd.server.cli import cardd
from cardd.server.tools.balance.study import EARLY, Outcome, Results, SeatOutcome, Study

GAME = Pikcards()
NAMES = [name for name, card in GAME.library.cards.items() if not card.fifth]
MIXED = Deck("Mixed", (*NAMES[:6] * 4, *NAMES[6:12] * 2, *NAMES[12:16]))
STUDY = Study(GAME.material(), [MIXED] * 3, [(0, 1), (0, 2)], [0], 0, "medium", 5, 0)


def made_up(games, seed, worth):
    """Each early copy of a card adds its `worth` to a chance that depends on the opponent."""
    rng, results = random.Random(seed), Results(STUDY)
    for number in range(games):
        early, other = rng.sample(MIXED.cards, EARLY), 1 + number % 2
        won = rng.random() < (0.3, 0.6)[other - 1] + sum(worth.get(name, 0) for name in early)
        seats = [(0, float(won), early), (other, float(not won), ())]
        results.add(Outcome([SeatOutcome(*seat, set(), set()) for seat in seats], 0, 8))
    return results.cards()


def test_planted_effects_are_measured_and_make_no_other_card_stand_out():
    worth = {NAMES[0]: 0.08, NAMES[6]: -0.1}
    cards = made_up(8000, 1, worth)
    assert {c.name: c.verdict for c in cards if c.verdict} == {NAMES[0]: "strong", NAMES[6]: "weak"}
    for card in cards[0], cards[-1]:
        assert card.effect.ci95[0] < worth[card.name] < card.effect.ci95[1]


@pytest.mark.slow
def test_a_fair_deck_raises_as_many_false_alarms_as_promised():
    runs = [made_up(300, seed, {}) for seed in range(400)]
    missed = [bool(card.effect.sign) for cards in runs for card in cards]
    assert 0.025 < sum(missed) / len(missed) < 0.06
    assert sum(any(card.verdict for card in cards) for cards in runs) <= 0.07 * len(runs)


@pytest.fixture(autouse=True)
def folder(own_folders, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def balance(*words, **files):
    for name, value in files.items():
        Path(f"{name}.json").write_text(json.dumps(value))
        words += f"--{name}", f"{name}.json"
    return CliRunner().invoke(cardd, ["balance", "--seed", "1", "--jobs", "1", *map(str, words)])


def minion(name, energy=2, size=2):
    return {"name": name, "energy": energy, "time": 1, "attack": size, "health": size + 1}


@pytest.mark.slow
def test_a_card_that_is_too_strong_and_one_too_weak_are_named():
    cards = [minion("Brute", 2, 4), minion("Dud", 8, 0)]
    den = [name for place, name in enumerate(GAME.library.decks[1].cards) if place % 5]
    planted = {"cards": cards, "decks": [{"name": "Mine", "cards": den + ["Brute", "Dud"] * 4}]}
    found = json.loads(balance("--json", "--games", 1200, cards=planted).stdout)
    assert found["strong"][0] == "Brute" and "Dud" in found["weak"]
    played = {card["name"]: card["played"] for card in found["cards"]}
    assert played["Dud"] < 0.3 < 0.9 < played["Brute"]


def test_the_json_the_tables_and_the_report_agree_and_names_stay_text():
    name, words = "<b>[red]Mine", ("--games", 13, "--lanes", 2)
    decks = [{"name": name, "cards": MIXED.cards}]
    found = json.loads(balance(*words, "--json", decks=decks).stdout)
    own, *others = found["decks"]
    assert (own["name"], own["games"], len(own["against"]), len(others)) == (name, 13, 6, 6)
    assert own["ci95"][0] < own["mean"] < own["ci95"][1]
    assert sum(deck["mean"] * deck["games"] for deck in found["decks"]) == pytest.approx(13)
    assert {card["name"] for card in found["cards"]} == set(MIXED.cards)
    printed = balance(*words, "--report", "out.html", decks=decks).stdout
    page = Path("out.html").read_text("utf-8")
    assert f"1 {name}" in printed and f"{own['mean']:.1%}" in printed
    assert page.count("<svg") == 2 and f"{own['mean']:.1%}" in page
    assert "&lt;b&gt;[red]Mine" in page and "<b>" not in page


def test_cards_without_a_deck_are_tried_in_the_shipped_ones():
    words = (
        "--json",
        "--games",
        1,
        "--lanes",
        1,
        "--deck",
        "tide pool (trial 3)",
        "--deck",
        "Tide Pool",
    )
    found = json.loads(balance(*words, cards={"cards": [minion("Newt")]}).stdout)
    assert found["games"] == 2
    assert next(card["games"] for card in found["cards"] if card["name"] == "Newt") == 2


@pytest.mark.slow
def test_the_number_of_jobs_changes_nothing():
    one, two = (balance("--json", "--games", 60, "--jobs", jobs).stdout for jobs in (1, 2))
    assert json.loads(one) == json.loads(two)


@pytest.mark.parametrize(
    ("words", "files", "faults"),
    [
        (
            [],
            {"cards": {"cards": [{"name": "A"}, {"name": "B", "helth": 1}]}},
            ['cards.json: cards[0] (card "A"): a minion needs', 'cards[1] (card "B"): unknown key'],
        ),
        ([], {"decks": [{"name": "A", "cards": ["Golix"]}]}, ["[0].cards[0]", "40 cards, not 1"]),
        ([], {"decks": []}, ["decks.json: holds no deck"]),
        (["--cards", "none.json"], {}, ["none.json: cannot be read"]),
        (["--deck", "tide pol"], {}, ['did you mean "Tide Pool"']),
        (["--report", "cards.json"], {}, ["must end in .html"]),
    ],
)
def test_each_fault_is_told_with_its_place(words, files, faults):
    result = balance(*words, **files)
    assert result.exit_code in (1, 2)
    assert [fault for fault in faults if fault not in result.stderr] == []
