"""The pages beside the table: the closing sheet, the ledger, the last hand and the figures."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from itertools import takewhile
from typing import Any

from cardd.core.cards import card_widget
from cardd.core.game import Event, Stage
from cardd.core.games.poker.rules import events, ledger
from cardd.core.games.poker.rules.ledger import PlayedHand, money, played_hands
from cardd.core.games.poker.rules.state import Phase, PlayerView, View
from cardd.core.games.poker.rules.strength import pot_chances
from cardd.core.games.poker.ui.narration import labels, listed, narrate
from cardd.protocol.scene import AnyWidget, Chart, Column, Grid, Row, Series, Text, Tone
from cardd.protocol.text import shorten

_MOST_ROWS = 14
_MOST_LINES = 12
_NAME_CELLS = 24
_BIGGEST_POTS = 3
_MOST_POINTS = 300
_MOST_CURVES = 12
_GAP = Text("")


def closing_sheet(stage: Stage[View, Any]) -> Column:
    """Everyone's net, with the payments and the last showdown as far as they fit on a screen."""
    view, names = stage.view, stage.names
    ranked = sorted(view.players, key=lambda player: -player.net)
    shown = [p for place, p in enumerate(ranked) if place < _MOST_ROWS - 1 or p.seat == view.seat]
    if len(ranked) <= _MOST_ROWS:
        shown = ranked
    parts: list[AnyWidget] = [Text("Closing sheet", "strong"), _accounts(stage, shown)]
    if more := len(ranked) - len(shown):
        parts.append(Text(f"The other {more} are in the final standings.", "quiet"))
    for_stakes = view.buy_in or view.chip_worth or len({p.bought for p in ranked}) > 1
    owed = _payments(stage) if for_stakes else []
    room = _MOST_LINES - len(ranked)
    if owed and len(owed) <= room + 1:
        parts += [_GAP, *map(Text, owed)]
        room -= 1 + len(owed)
    elif owed and not more:
        parts.append(Text("The payments are in the ledger.", "quiet"))
        room -= 1
    hands = {one.seat: f"{_short(names[one.seat])}: {labels(one.cards)}" for one in view.shown}
    if hands and len(hands) <= room:
        boards = " and ".join(map(labels, filter(None, (view.board, view.second_board))))
        parts += [_GAP, Column([Text(f"Last board: {boards}"), *map(Text, hands.values())])]
    spoken = [_account_words(view, player, names[player.seat]) for player in ranked]
    return Column(parts, id="sheet", words="\n".join(["Closing sheet:", *spoken, *owed]))


def ledger_sheet(stage: Stage[View, Any], told: Sequence[Event]) -> Column:
    """Everyone's net, the payments that would settle them, and each buy-in."""
    view, names = stage.view, stage.names
    ranked = sorted(view.players, key=lambda player: -player.net)
    bought = [
        (_short(names[seat]), f"{hand:,}", f"{chips:,}", money(chips, view.chip_worth, ","))
        for seat, hand, chips in ledger.BuyIns(told).found
    ]
    headings = "Player", "For hand", "Chips", "Money" * bool(view.chip_worth)
    playing = view.phase not in (Phase.WAITING, Phase.OVER)
    return Column(
        [
            Text("Ledger" + ", as it stood before this hand" * playing, "strong"),
            _accounts(stage, ranked),
            *_section("Payments", *map(Text, _payments(stage) or ["Nobody owes anything."])),
            *_section("Buy-ins", _table(headings, bought)),
        ]
    )


def last_hand_sheet(stage: Stage[View, Any], told: Sequence[Event]) -> Column:
    """The board and the log of the last finished hand, with what was shown after it."""
    ends = [
        at for at, event in enumerate(told) if isinstance(event, events.Won) and event.ends_hand
    ]
    if not ends:
        return Column([Text("No hand has been played to its end yet.")])
    first = next(at for at in range(ends[-1], -1, -1) if told[at].opens_deal)
    hand: list[Any] = [told[first], *takewhile(lambda one: not one.opens_deal, told[first + 1 :])]
    dealt = [event for event in hand if isinstance(event, events.BoardDealt) and event.run < 2]
    board = [card_widget(card) for event in dealt for card in event.cards]
    lines = [line for event in hand for line in narrate(event, stage.names, stage.seat)]
    log = Column([Text(line.text, line.tone) for line in lines], "start")
    return Column([Row(board, tight=True), log] if board else [log])


def figures_sheet(stage: Stage[View, Any], told: Sequence[Event]) -> Column:
    """The stacks over time, each player's figures and the biggest pots. It names no hidden card."""
    hands, names = list(played_hands(told)), stage.names
    if not hands:
        return Column([Text("No hand has been played to its end yet.")])
    biggest = nlargest(_BIGGEST_POTS, hands, key=lambda hand: hand.won.total())
    legend = (
        "Played counts the hands with a call or a raise. Won counts showdowns, "
        "out of those reached. Luck is the chips won at all-ins, less those to be expected."
    )
    return Column(
        [
            Text("Stacks", "strong"),
            _graph(hands, names),
            *_section("Players", _figures(hands, names), Text(legend, "quiet")),
            *_section("Biggest pots", *[Text(_tell_pot(hand, names)) for hand in biggest]),
        ]
    )


def _section(heading: str, *parts: AnyWidget) -> list[AnyWidget]:
    return [_GAP, Text(heading, "strong"), *parts]


def _table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], tones: Sequence[Tone] = ()
) -> Grid:
    """Names, and then numbers. A column with an empty heading is left out."""
    columns = [column for column, heading in enumerate(headings) if heading]
    lines = [headings, *rows]
    width = [max(len(line[column]) for line in lines) for column in range(len(headings))]
    toned: list[Tone] = ["quiet", *(tones or ["normal"] * len(rows))]
    cells: list[AnyWidget] = [
        Text(line[at].rjust(width[at] * (at > 0)), tone, wrap=False, numeric=at > 0)
        for line, tone in zip(lines, toned, strict=True)
        for at in columns
    ]
    facts = [", ".join(f"{headings[at].lower()} {row[at]}" for at in columns[1:]) for row in rows]
    words = "\n".join(f"{row[0]}: {fact}." for row, fact in zip(rows, facts, strict=True))
    return Grid(cells, len(columns), headed=True, words=words)


def _short(name: str) -> str:
    return shorten(name, _NAME_CELLS)


def _signed(net: int) -> str:
    return f"{net:+,}" if net else "0"


# The accounts


def _accounts(stage: Stage[View, Any], players: Sequence[PlayerView]) -> Grid:
    view, rows = stage.view, []
    for player in players:
        note = " (left)" if player.presence == "left" else " (you)" * (player.seat == view.seat)
        chips = f"{player.bought:,}", f"{player.bought + player.net:,}", _signed(player.net)
        rows.append((_short(stage.names[player.seat]) + note, *chips, _net_money(view, player)))
    tones: list[Tone] = ["good" if p.net > 0 else "bad" if p.net else "normal" for p in players]
    return _table(
        ("Player", "Bought in", "Chips", "Net", "Money" * bool(view.chip_worth)), rows, tones
    )


def _net_money(view: View, player: PlayerView) -> str:
    return money(player.net, view.chip_worth, "+," if player.net else "")


def _account_words(view: View, player: PlayerView, name: str) -> str:
    ending = "left" if player.presence == "left" else "ended"
    worth = f", or {_net_money(view, player)} in money" if view.chip_worth else ""
    return (
        f"{name} bought in for {player.bought:,} and {ending} with {player.stack:,}: "
        f"net {_signed(player.net)}{worth}."
    )


def _payments(stage: Stage[View, Any]) -> list[str]:
    view, names, lines = stage.view, list(map(_short, stage.names)), []
    for payer, payee, chips in ledger.payments([player.net for player in view.players]):
        amount = money(chips, view.chip_worth, ",") or f"{chips:,} chips"
        lines.append(f"{names[payer]} pays {amount} to {names[payee]}.")
    return lines


# The figures


def _graph(hands: Sequence[PlayedHand], names: Sequence[str]) -> Chart:
    """Each stack after each hand, and at the point before a player's first."""
    stacks: dict[int, dict[int, int]] = {}
    for at, hand in enumerate(hands, 1):
        for (seat, after), before in zip(
            hand.finishing_stacks.items(), hand.start.stacks, strict=True
        ):
            stacks.setdefault(seat, {}).setdefault(at - 1, before)
            stacks[seat][at] = after
    step = 1 + len(hands) // _MOST_POINTS
    points = range(len(hands) % step, len(hands) + 1, step)
    seats = sorted(nlargest(_MOST_CURVES, stacks, key=lambda seat: len(stacks[seat])))
    series = [Series(names[seat], [stacks[seat].get(at) for at in points]) for seat in seats]
    words = [
        f"{names[seat]} went from {chips[0]:,} to {chips[-1]:,}, "
        f"with {min(chips):,} at least and {max(chips):,} at most."
        for seat in seats
        for chips in [list(stacks[seat].values())]
    ]
    label = "Hand" if step == 1 else f"{step} hands"
    return Chart(series, label, id="stacks", words="\n".join(words))


def _figures(hands: Sequence[PlayedHand], names: Sequence[str]) -> Grid:
    dealt, played, raised, reached, won = (Counter[int]() for _ in range(5))
    luck = dict.fromkeys(range(len(names)), 0.0)
    for hand in hands:
        raisers = {one.seat for one in hand.told if isinstance(one, events.Raised)}
        showdown = {one.seat for one in hand.told if isinstance(one, events.Showed | events.Mucked)}
        dealt.update(hand.start.seats)
        played.update(raisers | {one.seat for one in hand.told if isinstance(one, events.Called)})
        raised.update(raisers)
        reached.update(showdown)
        won.update(showdown & set(+hand.won))
        if all_in := next((one for one in hand.told if isinstance(one, events.RunOut)), None):
            for pot, chances in zip(all_in.pots, pot_chances(all_in), strict=True):
                for seat, chance in chances.items():
                    luck[seat] -= chance * pot.amount
            for seat, chips in hand.won.items():
                luck[seat] += chips
    rows = [
        (
            _short(names[seat]),
            *(f"{count[seat]:,}" for count in (dealt, played, raised)),
            f"{won[seat]:,} of {reached[seat]:,}",
            _signed(round(luck[seat])),
        )
        for seat in sorted(dealt)
    ]
    return _table(("Player", "Dealt", "Played", "Raised", "Won", "Luck"), rows)


def _tell_pot(hand: PlayedHand, names: Sequence[str]) -> str:
    shown = {one.seat: one for one in hand.told if isinstance(one, events.Showed)}
    best = {
        seat: one.hand
        for one in hand.told[::-1]
        if isinstance(one, events.Won)
        for seat in one.seats
    }
    winners = [
        names[seat] + (f" with {labels(shown[seat].cards)} ({name.lower()})" if name else "")
        for seat, _ in hand.won.most_common()
        for name in [best[seat]]
    ]
    return f"{hand.won.total():,} in hand {hand.start.number:,}, to {listed(winners)}."
