"""Card sets and deck lists, as a host and a player give them to the game."""

import json
from importlib import resources

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardd.core.chance import Chance
from cardd.core.games.pikcards import Pikcards
from cardd.core.games.pikcards.cards.library import Library
from cardd.core.games.pikcards.formats.lenient_json import FaultsError
from cardd.core.games.pikcards.formats.reader import FileReader
from cardd.core.games.pikcards.rules.options import Options, Setup
from cardd.protocol.errors import RefusalError

GAME = Pikcards()
SHIPPED = json.loads(
    (resources.files("cardd.core.games.pikcards.cards") / "shipped.json").read_bytes()
)
NAMES = list(GAME.library.cards)
DECK_NAMES = [deck.name for deck in GAME.library.decks]


def deck(name, start=0):
    return {"name": name, "cards": NAMES[start : start + 10] * 4}


def card(name="Newt", **more):
    return {"name": name, "health": 1, **more}


def played(*effects):
    return [{"trigger": {"on": "played"}, "effects": list(effects)}]


def set_faults(value):
    with pytest.raises(FaultsError) as caught:
        GAME.with_host_file("cards", value)
    return [str(fault) for fault in caught.value.faults]


def refusal(**setup):
    with pytest.raises(RefusalError) as caught:
        GAME.check_setup(Options(), Setup(**setup))
    assert caught.value.code == "bad_options"
    return caught.value.message


def dealt(setup, seat=0):
    """The decks that a seat is given over many seeds."""
    openings = (GAME.opening(Options(), [setup, Setup()], Chance(bytes([n]))) for n in range(80))
    return {opening.seats[seat].deck for opening in openings}


def respelt(value, spell):
    if isinstance(value, dict):
        own_name = "cards" in value or "energy" in value or "health" in value
        return {
            spell(key): part
            if key in ("name", "description") and own_name
            else respelt(part, spell)
            for key, part in value.items()
        }
    if isinstance(value, list):
        return [respelt(part, spell) for part in value]
    return spell(value) if isinstance(value, str) else value


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.upper,
        lambda word: f" {word.replace('_', ' ').title()}\t",
        lambda word: word.replace(" ", "_"),
        lambda word: word.replace(" ", "\xa0"),
    ],
)
def test_any_spelling_of_the_shipped_set_reads_as_msgspec_reads_the_usual_one(spell):
    library = FileReader(Library()).with_set(respelt(SHIPPED, spell))
    assert library.as_set() == GAME.library.as_set()


def test_numbers_and_truths_in_quotes_and_nulls():
    loose = card(energy=" 3", attack=2.0, mystery="TRUE", traits=None)
    newt = GAME.with_host_file("cards", {"$schema": "x", "cards": [loose]}).library["Newt"]
    assert (newt.energy, newt.attack, newt.mystery, newt.traits) == (3, 2, True, ())


@pytest.mark.parametrize(
    ("more", "path", "reason"),
    [
        ({"helth": 2}, "", 'unknown key "helth": did you mean "health"?'),
        ({"HEALTH": 2}, "", 'the key "HEALTH" is given twice'),
        ({"health": 0}, "", "a minion needs a `health` of at least 1"),
        ({"attack": 1000}, ".attack", "must be a whole number from 0 to 999, not 1000"),
        ({"attack": True}, ".attack", "must be a whole number from 0 to 999, not true"),
        ({"attack": 1.5}, ".attack", "must be a whole number from 0 to 999, not 1.5"),
        ({"traits": "swarm"}, ".traits", 'must be a list in [ ], not "swarm"'),
        ({"elements": ["fier"]}, ".elements[0]", 'unknown value "fier": did you mean "fire"?'),
        ({"weaknesses": [{}]}, ".weaknesses[0]", "the key `to` is missing"),
        ({"auras": [{}] * 9}, ".auras", "has 9 entries, past the limit of 8"),
        ({"abilities": played()}, ".abilities[0].effects", "cannot be empty"),
        ({"abilities": played({})}, ".abilities[0].effects[0]", "needs the key `do`"),
        (
            {"abilities": played({"do": "sumon"})},
            ".abilities[0].effects[0].do",
            'unknown value "sumon": did you mean "summon"?',
        ),
        (
            {"abilities": played({"do": "conjure", "card": "Red Pikin"})},
            ".abilities[0].effects[0].card",
            'unknown card "Red Pikin": did you mean "Red Pikmin"?',
        ),
        (
            {"abilities": played({"do": "summon", "card": "nectar"})},
            ".abilities[0].effects[0].card",
            'only a minion can be summoned, and "Nectar" is of the kind `item`',
        ),
        ({"choose": {"name": "Nectar"}}, ".choose.name", "this never matches"),
        (
            {"onion": "Goolix", "traits": ["passive"]},
            ".onion",
            '"Goolix" does not have the trait `pikmin`',
        ),
        ({"auras": [{"gives": ["swarm"] * 260}]}, "", "a card holds at most 250 values"),
    ],
)
def test_a_fault_in_a_card_is_placed_and_explained(more, path, reason):
    first = set_faults({"cards": [card("Sound"), card(**more)]})[0]
    assert first.startswith(f'cards[1]{path} (card "Newt"): {reason}')


def test_every_fault_is_listed_and_none_follows_from_another():
    cards = [
        card("One", attack=-1, traits=["swam"]),
        card("Two", abilities=played({"do": "summon", "card": "One"})),
        card("two"),
        card("GOOLIX"),
    ]
    faults = set_faults({"cards": cards, "decks": [{"name": "Thin", "cards": ["One"] * 5}]})
    assert [fault.split(" ")[0] for fault in faults] == [
        "cards[0].attack",
        "cards[0].traits[0]",
        "cards[2].name",
        "cards[3].name",
        "decks[0].cards",
        "decks[0].cards",
    ]


@pytest.mark.parametrize("name", ["\x1b[2JNewt", "Ne\nwt", "Newt\u202e", "\x9b0m", " ", "x" * 41])
def test_a_name_cannot_command_a_terminal_or_be_blank_or_long(name):
    (fault,) = set_faults({"cards": [card(name)]})
    assert fault.startswith("cards[0].name")
    assert fault.isprintable()


def test_a_large_set_is_refused_unread_and_a_hopeless_one_early():
    assert set_faults({"cards": [0] * 1001}) == [
        "cards: has 1,001 entries, past the limit of 1,000"
    ]
    assert len(set_faults({f"key {n}": 0 for n in range(5000)})) == 20


def test_a_set_adds_to_a_new_game_and_material_brings_it_back():
    first = GAME.with_host_file("cards", {"cards": [card()]})
    later = {"name": "Newts", "cards": ["newt"] * 4 + NAMES[:9] * 4}
    second = first.with_host_file("cards", {"decks": [later]})
    assert GAME.library.find("Newt") is None
    assert second.library.decks[-1].cards[0] == "Newt"
    restored = GAME.with_material(second.material())
    assert type(restored) is Pikcards
    assert restored.library.as_set() == second.library.as_set()


def test_a_set_that_is_given_twice_changes_nothing():
    assert GAME.with_host_file("cards", SHIPPED).material() == GAME.material()


def test_a_misspelt_card_in_a_deck_is_told_once_with_its_suggestion():
    typo = {"name": "Mine", "cards": ["Red Pikin"] * 4 + NAMES[20:29] * 4}
    assert refusal(decks=[typo]) == (
        'Bad deck list: [0].cards[0] (deck "Mine"): unknown card "Red Pikin":'
        ' did you mean "Red Pikmin"?'
    )


@pytest.mark.parametrize(
    ("decks", "reason"),
    [
        ([{"name": "A", "cards": NAMES[:39]}], "a deck has 40 cards, not 39"),
        ([{"name": "A", "cards": NAMES[:41]}], "a deck has 40 cards, not 41"),
        (
            [{"name": "A", "cards": ["goolix"] * 2 + ["GOOLIX "] * 3 + NAMES[-35:]}],
            'at most 4 of "Goolix", not 5',
        ),
        ([deck("A"), deck(" a")], "[0] has this name already"),
        ([deck("Random")], '"random" means any deck'),
        ("decks.json", 'must be a list such as [{"name": …, "cards": […]}], not "decks.json"'),
        ([None], "must be an object"),
    ],
)
def test_faulty_deck_lists(decks, reason):
    assert reason in refusal(decks=decks)


def test_an_unknown_deck_suggests_the_nearest():
    assert 'did you mean "My Best"?' in refusal(deck="my bset", decks=[deck("My Best")])


def test_random_draws_among_ones_own_decks_and_the_opponent_among_the_shipped():
    own = [deck("A"), deck("B", 10)]
    assert dealt(Setup(decks=own)) == {tuple(one["cards"]) for one in own}
    shipped = {one.cards for one in GAME.library.decks}
    assert dealt(Setup(decks=own), seat=1) == dealt(Setup(decks=[])) == shipped


@pytest.mark.parametrize(
    "wrap", [lambda d: [d], lambda d: d, lambda d: {"$schema": "", "Decks": [d]}]
)
def test_ones_own_deck_wins_over_a_shipped_one_of_its_name(wrap):
    own = deck(DECK_NAMES[0])
    assert dealt(Setup(DECK_NAMES[0].upper(), wrap(own))) == {tuple(own["cards"])}


def test_a_faulty_deck_does_not_bar_the_others():
    own = [{"name": "Elsewhere", "cards": ["Newt"]}, deck("Here")]
    assert dealt(Setup("here", own)) == {tuple(own[1]["cards"])}
    assert dealt(Setup(DECK_NAMES[1], own)) == {GAME.library.decks[1].cards}
    assert "Newt" in refusal(deck="elsewhere", decks=own)


def test_the_form_offers_random_then_own_then_shipped_decks():
    own = [deck("Mine\x1b"), 7, deck(DECK_NAMES[1])]
    choices = GAME.setup_choices({"decks": own})["deck"]
    assert list(choices) == ["random", "Mine", DECK_NAMES[1], DECK_NAMES[0], *DECK_NAMES[2:]]
    assert choices[DECK_NAMES[0]] == SHIPPED["decks"][0]["description"]
    assert list(GAME.setup_choices({"decks": 7})["deck"]) == ["random", *DECK_NAMES]


WORDS = st.sampled_from(
    [
        "name",
        "cards",
        "decks",
        "player",
        "cpu",
        "hand",
        "deck_index",
        "health",
        "abilities",
        "trigger",
        "on",
        "played",
        "effects",
        "do",
        "draw",
        "amount",
        "count",
        "Goolix",
    ]
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.floats() | st.binary() | st.text() | WORDS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(WORDS | st.integers() | st.text(max_size=3), inner, max_size=4)
    ),
)


@settings(max_examples=150, deadline=None, database=None)
@given(ANYTHING)
def test_whatever_a_client_sends_is_taken_or_refused_in_plain_text(value):
    GAME.setup_choices({"decks": value})
    assert len(GAME.shown_names(Options(scenario=value), ["a", "b"])) == 2
    for attempt in (
        lambda: GAME.check_setup(Options(), Setup(decks=value)),
        lambda: GAME.check_options(Options(scenario=value), 2),
        lambda: GAME.check_options(Options(scenario={"cpu": value}, scenario_decks=value), 2),
        lambda: GAME.with_host_file("cards", value),
        lambda: GAME.with_host_file("cards", {"cards": [value]}),
    ):
        try:
            attempt()
        except RefusalError as error:
            assert error.message.isprintable()
