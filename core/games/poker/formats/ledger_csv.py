"""Writes a game's ledger as CSV: each buy-in, each stack and net, and the payments."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from cardd.core.game import Event
from cardd.core.games.poker.rules import ledger
from cardd.core.games.poker.rules.options import Options
from cardd.protocol.text import for_spreadsheet


def write_ledger(names: Sequence[str], options: Options, told: Iterable[Event]) -> Iterator[str]:
    """The ledger after the last finished hand."""
    buy_ins, nets = ledger.BuyIns(), [0] * len(names)
    for hand in ledger.played_hands(map(buy_ins.note, told)):
        for seat in hand.start.seats:
            nets[seat] += hand.won[seat] - hand.paid[seat]
    players, text = list(map(for_spreadsheet, names)), io.StringIO()
    rows = csv.writer(text)
    rows.writerow(("entry", "player", "chips", "money", "hand", "to"))

    def write(entry: str, seat: int, chips: int, hand: int | None = None, to: str = "") -> None:
        rows.writerow(
            (entry, players[seat], chips, ledger.money(chips, options.chip_worth), hand, to)
        )

    for seat, number, chips in buy_ins.found:
        write("buy_in", seat, chips, number)
    for seat, net in enumerate(nets):
        write("stack", seat, net + sum(one.chips for one in buy_ins.found if one.seat == seat))
    for seat, net in enumerate(nets):
        write("net", seat, net)
    for payer, payee, chips in ledger.payments(nets):
        write("payment", payer, chips, to=players[payee])
    yield text.getvalue()
