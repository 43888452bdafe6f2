"""Buy-ins, the ledger, straddles, running it twice, mucking, showing and the sheets."""

import csv
import random
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import msgspec
import pytest

from cardd.core.cards import DECK, card_label
from cardd.core.chance import derive_key
from cardd.core.game import Picked, Range, RefusalError
from cardd.core.games.poker import Holdem, Omaha
from cardd.core.games.poker.formats import phh_reader
from cardd.core.games.poker.rules import events, ledger
from cardd.core.games.poker.rules.moves import (
    CALL,
    CHECK,
    FOLD,
    READY,
    RUN_ONCE,
    RUN_TWICE,
    Raise,
    Rebuy,
    Show,
    Straddle,
    TopUp,
)
from cardd.core.games.poker.rules.options import Options
from cardd.core.games.poker.ui.scene import status
from cardd.core.match import Match
from cardd.core.options import read_options
from cardd.protocol.cells import fits
from cardd.protocol.scene import Chart, Grid, Scene, pickables, walk
from support.holdem_table import GAME, Sitting
from support.playthrough import NAMES
from support.slow_holdem import finishing_stacks

CARDS = "As Ah Ks Kh Qs Qh 2c 7d 9h 3d 4s"


def told_to(table, seat):
    return [event for event, to in table.history if to & (1 if seat is None else 2 << seat)]


def sheet(table, name, seat=None):
    extra = next(one for one in GAME.extras(table.view(seat)) if one.control.id == name)
    return list(walk(extra.sheet(table.stage(seat), told_to(table, seat))))


def texts(widgets):
    return [widget.text for widget in widgets if hasattr(widget, "text")]


def test_omaha_raises_stop_at_the_pot_after_the_call():
    table = Sitting([1000, 1000, 100], game=Omaha())
    assert table.legal == [FOLD, CALL, Raise(20), Raise(35)]
    assert {w.id for w in pickables(table.scene(2))} == {"fold", "call", "raise", "half", "pot"}
    with pytest.raises(RefusalError, match="by 25, to 35, which is the pot"):
        table.play("all in")
    assert table.play("pot").legal[-1] == Raise(115)
    assert table.play(CALL, CALL).legal[-1] == Raise(105)
    assert table.play(CHECK, CHECK).legal[-1] == Raise(65)
    assert "all-in" in {widget.id for widget in pickables(table.scene(2))}


def test_each_chooses_a_buy_in_and_a_newcomer_too():
    match, _ = Match.start(GAME, Options(buy_in=(200, 800)), [None] * 2, b"key")
    assert match.sight(0).legal == [Rebuy(800), Rebuy(200)]
    assert match.sight(0).ranges == [Range("rebuy", "amount", 200, 800)]
    for amount in (199, 801, -1):
        with pytest.raises(RefusalError, match="200 to 800"):
            match.play(0, Rebuy(amount))
    match = match.play(0, GAME.parse(match.stage(0, NAMES), "buy in 300"))[0].play(1, Rebuy())[0]
    match = match.play(2, "join")[0].play(match.deciding[0], FOLD)[0]
    assert [player.bought for player in match.sight(None).view.players] == [300, 800, 0]
    assert match.sight(2).legal == [Rebuy(800), Rebuy(200)]
    assert not GAME.is_rated(Options(buy_in=(200, 800)), [None] * 2)


def test_a_top_up_waits_for_the_end_of_the_hand_and_takes_nothing_off():
    table = Sitting([300, 300, 300], buy_in=(100, 302)).act(0, TopUp(302)).act(1, TopUp(302))
    assert table.stacks == [295, 290, 300]
    assert table.fold_around().stacks == [302, 305, 300]
    assert table.act(2, GAME.parse(table.stage(2), Picked("top-up", ""))).stacks[2] == 302
    assert GAME.result(table.state).scores == [-5, 5, 0]
    for seat, to, reason in [
        (2, 302, "302 already"),
        (1, 200, "taken off"),
        (0, 303, "100 to 302"),
    ]:
        with pytest.raises(RefusalError, match=reason):
            table.act(seat, TopUp(to))


@pytest.mark.parametrize("action", [TopUp(1000), Straddle(), RUN_TWICE, Show()])
def test_a_usual_table_has_none_of_it_during_a_hand(action):
    with pytest.raises(RefusalError):
        Sitting([500] * 3).act(2, action)


def test_a_straddle_is_posted_once_and_acts_last():
    table = Sitting([500] * 4, straddle=True).act(3, Straddle()).fold_around().next_hand()
    assert (table.view().straddler, table.view().price, table.deciding) == (3, 20, [0])
    assert table.legal[2] == Raise(40)
    assert table.play(CALL, CALL).deciding == [2]
    assert GAME.plans(table.view(3))
    assert table.play(CALL).legal[:2] == [FOLD, CHECK]
    for _ in range(4):
        assert table.fold_around().next_hand().view().straddler is None


def test_twice_takes_everyones_word_and_the_odd_chip_goes_to_the_first_board():
    def all_in():
        table = Sitting([50, 50, 50], f"{CARDS} Qd Qc 8c Kd 5s", run_twice=True, ante=1)
        return table.play(FOLD, CALL, CHECK, "all in", CALL)

    assert all_in().deciding == [0, 1]
    assert all_in().play(RUN_TWICE, RUN_ONCE).stacks == [101, 0, 49]
    assert all_in().request(1, "leave").stacks == all_in().request(1, "end").stacks == [101, 0, 49]
    table = all_in().play(RUN_TWICE, RUN_TWICE)
    assert table.stacks == [51, 50, 49]
    assert table.view().second_board == ("2c", "7d", "9h", "Kd", "5s")
    assert status(table.stage(1)).text == "Ben won 50 and Ana 51."
    assert all_in().play("run it twice", "run it twice").stacks == table.stacks


def showdown(table):
    kinds = events.Showed, events.Mucked
    return [(e.seat, type(e).__name__) for e in table.events if isinstance(e, kinds)]


def test_the_last_to_raise_shows_first_and_a_beaten_hand_is_mucked_unless_all_in():
    table = Sitting([500] * 3, CARDS, muck=True).play(CALL, CALL, "raise 10").call_down()
    assert showdown(table) == [(1, "Showed"), (2, "Mucked"), (0, "Showed")]
    assert [bool(player.cards) for player in table.view().players] == [True, True, False]
    table = Sitting([500, 500, 10], CARDS, muck=True).call_down()
    assert showdown(table) == [(0, "Showed"), (1, "Mucked"), (2, "Showed")]
    # The aces are all in for less, so they leave the side pot to be shown for.
    table = Sitting([7, 500, 500], CARDS, muck=True).call_down()
    assert showdown(table) == [(0, "Showed"), (1, "Showed"), (2, "Mucked")]


def test_after_a_hand_anyone_may_show_one_card_or_all():
    table = Sitting([500] * 3, CARDS).fold_around()
    table.act(2, GAME.parse(table.stage(2), Picked("show-Qh")))
    faces = [w.rank + w.suit for w in walk(table.scene(0).body) if w.id.startswith("hole-2-")]
    assert (faces, table.view().players[2].cards, table.legal) == (["Qh", ""], None, [READY])
    for action in (Show(("Qh",)), Show(("As",))):
        with pytest.raises(RefusalError):
            table.act(2, action)
    assert table.act(2, Show()).view().players[2].cards == ("Qs", "Qh")
    assert texts(sheet(table.next_hand(), "last-hand"))[-2:] == ["Cy showed Q♥.", "Cy showed Q♠."]


def test_the_figures_count_hands_and_luck():
    table = Sitting([100] * 3, CARDS, rebuy=True).play(
        FOLD, CALL, CHECK, CHECK, CHECK, "all in", CALL
    )
    widgets = sheet(table, "figures")
    rows = [
        text.strip() for text in texts(next(w for w in widgets if isinstance(w, Grid)).children)
    ]
    # On the turn the kings have 2 cards of 44, so they could expect 9 of the 200 chips.
    assert rows[6:18] == [
        "Ana",
        "1",
        "1",
        "1",
        "1 of 1",
        "+9",
        "Ben",
        "1",
        "1",
        "0",
        "0 of 1",
        "-9",
    ]
    chart = next(widget for widget in widgets if isinstance(widget, Chart))
    assert [series.values for series in chart.series] == [[100, 200], [100, 0], [100, 100]]
    assert texts(widgets)[-1] == "200 in hand 1, to Ana with A♠ A♥ (one pair, aces)."


def test_the_ledger_has_money_and_keeps_names_as_text():
    table = Sitting([1000] * 3, CARDS, rebuy=True, chip_worth="0,005").play(FOLD, "all in", CALL)
    assert "Ben pays 5.000 to Ana." in texts(sheet(table.next_hand(), "ledger"))
    [text] = GAME.formats["csv"](
        ["=1+1", 'B, "b"', "007"], table.state.options, told_to(table, None)
    )
    rows = list(csv.reader(text.splitlines()))
    assert rows[3:5] == [
        ["buy_in", "'007", "1000", "5.000", "1", ""],
        ["buy_in", 'B, "b"', "1000", "5.000", "2", ""],
    ]
    assert rows[-1] == ["payment", 'B, "b"', "1000", "5.000", "", "'=1+1"]
    assert GAME.nets(table.state.options, [1000, -1000]) == [5, -5]


def test_equal_debts_are_paid_outright():
    assert len(ledger.payments([-7, -3, 3, -6, 13, 0])) == 3


@pytest.mark.parametrize(
    "options", [{"buy_in": [9, 8]}, *({"chip_worth": text} for text in ("0", "1,000", "nan", "-1"))]
)
def test_options_that_cannot_work_are_refused(options):
    with pytest.raises(RefusalError, match=r"buy-in|worth"):
        read_options(GAME, options, 2)


def home_game(game, seed):
    """Each match and move of a game with every option, and all that players can do in it."""
    dice = random.Random(seed)
    switches = dict.fromkeys(("straddle", "run_twice", "muck", "auto_deal"), True)
    options = Options(ante=seed % 2, hands=8, buy_in=(30, 400), chip_worth="0.25", **switches)
    match, move = Match.start(game, options, [None] * (2 + seed % 7), derive_key(seed))
    while not match.over:
        yield options, match, move
        before = match
        while match is before:
            seat = dice.randrange(min(9, match.seats + 1))
            if match.deciding and dice.random() < 0.7:
                seat = dice.choice(match.deciding)
                legal = match.legal(seat)
                action = dice.choices(legal, [1, 12, 1, 1][: len(legal)])[0]
            elif seat == match.seats:
                action = "join"
            else:
                one_card = Show(match.sight(seat).view.cards[:1])
                moves = [TopUp(dice.randint(30, 400)), Straddle(), one_card, Show()] * 3
                action = dice.choice([*moves, "leave", "sit_out", *["join", "sit_in"] * 4])
            with suppress(RefusalError):
                match, move = match.play(seat, action)
    yield options, match, move


@pytest.mark.parametrize("game", [Holdem(), Omaha()])
@pytest.mark.parametrize("games", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_no_chip_is_made_or_lost_and_the_ledger_adds_up_to_zero(game, games):
    seen = Counter()
    for seed in range(games):
        told = []
        for options, match, move in home_game(game, seed):  # noqa: B007
            told += [one.event for one in move.told]
            players, pot = match.sight(None).view.players, match.sight(None).view.pot
            assert pot + sum(p.stack for p in players) == sum(p.bought for p in players)
            assert min(player.stack for player in players) >= 0
        seen.update(getattr(event, "kind", type(event).__name__) for event in told)
        seen["twice"] += any(getattr(event, "run", 0) for event in told)
        hands = list(ledger.played_hands(told))
        for hand in hands:
            assert hand.finishing_stacks == finishing_stacks([hand.start, *hand.told])
        for section in phh_reader.sections(game.formats["phhs"](NAMES, options, told)):
            if record := phh_reader.read_hand(section):
                assert phh_reader.replay(record) == record.finishing_stacks

        rows = list(
            csv.DictReader(
                next(game.formats["csv"](NAMES[: match.seats], options, told)).splitlines()
            )
        )
        totals = Counter()
        for row in rows:
            assert Decimal(row["money"]) * 4 == int(row["chips"])
            totals[row["entry"], row["player"]] += int(row["chips"])
            totals["received", row["to"]] += int(row["chips"])
        for player, name in zip(players, NAMES, strict=False):
            assert (totals["buy_in", name], totals["stack", name]) == (player.bought, player.stack)
            assert (
                totals["received", name] - totals["payment", name]
                == totals["net", name]
                == player.net
            )
        assert sum(player.net for player in players) == 0
        assert sum(row["entry"] == "payment" for row in rows) < match.seats
    assert all(seen[kind] for kind in ("straddle", "Mucked", "Revealed", "ToppedUp", "twice"))


def cards_in(value):
    text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
    codes = re.findall(r'(?<=["\s])(?:[2-9TJQKA][cdhs])+(?=["\s])', text)
    named = {code[at : at + 2] for code in codes for at in range(0, len(code), 2)}
    named |= {rank + suit for rank, suit in re.findall(r'"rank":"(.)","suit":"(.)"', text)}
    return named | {card for card in DECK if card_label(card) in text}


@pytest.mark.parametrize("game", [Holdem(), Omaha()])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 3, 6))])
def test_no_mucked_or_unshown_card_reaches_anyone(game, seed):
    """Searches all that is sent from a hand's start to the next, with the sheets and the files."""
    hand, known, dice = [], {}, random.Random(seed)
    for options, match, move in home_game(game, seed):
        for one in move.told:
            if one.event.opens_deal:
                hand, known = [], {}
            hand.append(one)
            match one.event:
                case events.Dealt(seat, cards):
                    known[seat] = set(cards)
                case events.BoardDealt() | events.TurnedUp() | events.Showed() | events.Revealed():
                    known.setdefault(None, set()).update(one.event.cards)
        seat = dice.choice([None, *range(match.seats)])
        told = [one.event for one in hand if one.reaches(seat)]
        fresh = [one.event for one in move.told if one.reaches(seat) and one in hand]
        stage = match.stage(seat, NAMES, fresh=fresh)
        body, prompt = game.scene(stage)
        assert fits(Scene(page="", stamp=0, title="", body=body, prompt=prompt), 80, 24)
        sent = [stage.view, told, body, *(game.motions(stage, n) for n in range(len(fresh)))]
        for extra in match.extras(seat):
            sent += [extra.control, extra.sheet and stage.view.wins and extra.sheet(stage, told)]
        allowed = known.get(seat, set()) | known.get(None, set())
        assert cards_in(sent) <= allowed
        if stage.view.wins:
            assert cards_in("".join(game.formats["phhs"](NAMES, options, told))) <= allowed
            assert cards_in(sent) == allowed
