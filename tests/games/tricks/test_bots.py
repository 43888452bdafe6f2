import pytest

from cardd.core.chance import Chance
from cardd.core.games.tricks import rules
from cardd.core.games.tricks.bots import Knowledge, Search, easy, hard, medium, perfect_move
from cardd.core.games.tricks.rules import PASS, Exchange, Play
from support.rigged_tricks import act, minimax, random_game, rigged, start


def choice(bot, match):
    seat = match.deciding[0]
    return bot(match.sight(seat), match.bot_chance(seat))


@pytest.mark.parametrize(
    ("hand", "led", "options", "card"),
    [
        ("As 8d 9h", None, {}, "8d"),
        ("7c 7h 7d", None, {}, "7h"),
        ("7c 7h 7d", None, {"suits": ["dchs"]}, "7d"),
        ("7c Ah 9d", None, {"ranks": ["A789"]}, "Ah"),
        ("As Qs 7s", "Ts", {}, "Qs"),
        ("9s 8s 7h", "Ts", {}, "8s"),
        ("9c 8d 8h", "Ts", {}, "8h"),
        ("Kc 9c 7h", "Ts", {"trump": "7c"}, "9c"),
        ("Kc 9s 7h", "Ts", {"trump": "7c"}, "9s"),
    ],
)
def test_easy_plays_its_lowest_winner_or_else_its_lowest(hand, led, options, card):
    match = rigged(hand, "7s 8s 9s", **options)
    if led:
        match, _ = act(rigged(f"{led} Ad Kd", hand, **options), led)
    assert choice(easy, match) == Play(card)


def test_easy_passes_and_medium_exchanges_a_low_plain_card():
    match = rigged("7s 8h Ad", "9s 9h 9d", "Ac Kc Qc", "Ts", exchange=True)
    assert (choice(easy, match), choice(medium, match)) == (PASS, Exchange("8h"))


@pytest.mark.parametrize("trumps", [False, True])
@pytest.mark.parametrize(
    ("suits", "ranks", "size"),
    [("shdc", "789TJQKA", 6), ("hs", "23456789TJQKA", 6), ("cdh", "A9JQKT", 7)],
)
@pytest.mark.parametrize("seeds", [3, pytest.param(12, marks=pytest.mark.slow)])
def test_with_the_deck_empty_hard_agrees_with_a_plain_minimax(suits, ranks, size, trumps, seeds):
    options = {"suits": [suits], "ranks": [ranks], "hand_size": size, "trumps": trumps}
    mattered = 0
    for match in (m for seed in range(seeds) for m, _, _ in random_game(seed, **options)):
        seat = match.deciding[0]
        sight, hands = match.sight(seat), match.state.hands
        view = sight.view
        if not view.deck:
            own, other = frozenset(hands[seat]), frozenset(hands[1 - seat])
            values = minimax(own, other, view.led, view.trump and view.trump[1], ranks)
            found = Search(view, size, 10**6).tricks(sight.legal, hands[1 - seat], ())
            assert found == [values[action.card] for action in sight.legal]
            assert values[choice(hard, match).card] == max(values.values())
            mattered += len(set(values.values())) > 1
    minimax.cache_clear()
    assert mattered >= seeds


def test_hard_still_moves_where_the_ending_is_out_of_reach():
    match, _ = start(ranks=["23456789TJQKA"], hand_size=26)
    sight = match.sight(match.deciding[0])
    assert perfect_move(sight) is None
    assert choice(hard, match) in sight.legal


@pytest.mark.parametrize("size", [3, 7, 9])
def test_samples_agree_with_all_that_a_seat_knows(size):
    chance, voids, tracked = Chance(b"samples"), 0, 0
    options = {"ranks": ["TJQKA"], "hand_size": size, "trumps": True, "exchange": True}
    for _, _, match in (step for seed in range(15) for step in random_game(seed, **options)):
        state = match.state
        for seat in match.deciding:
            sight = match.sight(seat)
            real_hand, real_deck = state.hands[1 - seat], state.deck + state.face_up
            hand, deck = Knowledge(sight.view, sight.events).sample(chance)
            assert len(hand) == len(real_hand)
            assert sorted(hand + deck) == sorted(real_hand + real_deck)
            put_under = [e.card for e in sight.events if isinstance(e, rules.Exchanged)]
            for card in {state.trump, *put_under} & set(hand + deck):
                assert card in hand if card in real_hand else deck[real_deck.index(card)] == card
                tracked += card != state.trump
            for suit, drawn_since in shown_voids(sight.events, 1 - seat):
                assert sum(card[1] == suit for card in hand) <= drawn_since
                voids += 1
    assert min(voids, tracked) >= 10


def shown_voids(told, seat):
    """Each suit that the seat did not follow, and the most of it that the seat can now hold."""
    voids, led = {}, ""
    for event in told:
        if isinstance(event, rules.Played) and event.lead:
            led = event.card[1]
        if isinstance(event, rules.Played) and event.seat == seat:
            if event.card[1] in voids:
                voids[event.card[1]] -= 1
            if event.card[1] != led:
                voids[led] = 0
        if isinstance(event, rules.Drew) and event.seat == seat:
            voids = {suit: most + 1 for suit, most in voids.items()}
    return voids.items()
