"""How events are replayed on the way to a scene, without giving away what comes next."""

from functools import cache

from msgspec.structs import replace

from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.state import Phase, View
from cardd.core.games.poker.rules.strength import hand_name
from cardd.core.games.poker.ui import scene, seats
from cardd.core.games.poker.ui.seats import PokerStage
from cardd.protocol.scene import AnyWidget, Card, Motion, Pile, Text

_SUSPENSE_SECONDS = 0.6
_CHANCES_SECONDS = 1.5
_LAST_LOOK_SECONDS = 2.5
_MOTIONLESS = frozenset({events.Readied, events.Posted, events.Folded, events.Checked})
_ENDING_A_HAND = frozenset({events.HandStarted, events.CalledOff})
_BETS = events.Posted, events.Called, events.Raised
_NO_HAND_YET = Text("", wrap=False, id="status")


def motions(stage: PokerStage, index: int) -> list[Motion]:
    """The motions that replay `stage.fresh[index]`."""
    if type(stage.fresh[index]) in _MOTIONLESS:
        return []
    if not _ENDING_A_HAND.isdisjoint(map(type, stage.fresh[index + 1 :])):
        return []  # The scene no longer shows the hand that this event belongs to.
    if stage.over and not stage.view.ring:
        return _last_hand(stage, index)
    present = {player.seat for player in stage.view.players if player.presence != "left"}
    match event := stage.fresh[index]:
        case events.Called() | events.Raised() if event.seat in present:
            target = "pots" if stage.view.wins else f"bet-{event.seat}"
            return [_chips(f"seat-{event.seat}", target, event.amount)]
        case events.HandStarted():
            dealt = [seat for seat in event.seats if seat in present]
            cards = range(stage.view.hole_cards)
            return [_deal_card(seat, n, seat == stage.seat) for n in cards for seat in dealt]
        case events.Dealt() if event.seat in present and _holds_cards(stage.view, event.seat):
            return _turn_up(stage, event.seat)
        case events.Returned() if event.seat in present:
            return [_chips("pots", f"seat-{event.seat}", event.amount)]
        case events.BoardDealt(run=2):
            return [_second_board(stage, event)]
        case events.BoardDealt():
            return _gather_bets(stage, event) + _turn_board(stage, event)
        case events.RunOut():
            return _show_chances(stage, event)
        case events.TurnedUp() | events.Showed() if event.seat in present:
            turned_before = type(event) is events.Showed and events.TurnedUp in map(
                type, stage.events
            )
            return [] if turned_before or event.seat == stage.seat else _turn_up(stage, event.seat)
        case events.Won():
            return _pay(stage, event, present)
    return []


def _last_hand(stage: PokerStage, index: int) -> list[Motion]:
    """The last hand's motions. Each shows the whole table in the closing sheet's place."""
    event, view = stage.fresh[index], stage.view
    if isinstance(event, events.RunOut):
        earlier = scene.table_widget(_during(stage, event))
        return [Motion("hold", seconds=_CHANCES_SECONDS, stand_ins=[earlier])]
    if isinstance(event, events.Won) and event == view.wins[-1]:
        table_widget = [scene.table_widget(stage)]
        return [Motion("hold", seconds=_LAST_LOOK_SECONDS, stand_ins=table_widget, essential=True)]
    return []


def _holds_cards(view: View, seat: int) -> bool:
    return view.players[seat].status != "folded"


def _chips(source: str, target: str, amount: int) -> Motion:
    return Motion("move", source, target, Pile(amount, icon=scene.POT_ICON))


@cache
def _deal_card(seat: int, index: int, own: bool) -> Motion:
    place = Card("empty", minor=not own, id=f"hole-{seat}-{index}")
    stand_ins: list[AnyWidget] = [place, _NO_HAND_YET]
    return Motion("move", "center", place.id, Card("down", minor=True), stand_ins=stand_ins)


def _turn_up(stage: PokerStage, seat: int) -> list[Motion]:
    return [_flip(seat, index, seat == stage.seat) for index in range(stage.view.hole_cards)]


@cache
def _flip(seat: int, index: int, own: bool) -> Motion:
    back = Card("down", minor=not own, id=f"hole-{seat}-{index}")
    return Motion("flip", target=back.id, stand_ins=[back, _NO_HAND_YET] if own else [back])


def _gather_bets(stage: PokerStage, dealt: events.BoardDealt) -> list[Motion]:
    """The bets of the round before a street go into the pot, unless the hand is over by now."""
    bets: dict[int, int] = {}
    for event in () if stage.view.wins else stage.events:
        if type(event) is events.BoardDealt:
            if event == dealt:
                break
            bets.clear()
        elif isinstance(event, _BETS) and getattr(event, "kind", "") != "ante":
            bets[event.seat] = bets.get(event.seat, 0) + event.amount
    paying = [player.seat for player in seats.seated(stage.view) if bets.get(player.seat)]
    piles = [Pile(bets[seat], "bet", bet=True, id=f"bet-{seat}") for seat in paying]
    return [Motion("move", p.id, "pots", Pile(p.count, bet=True), stand_ins=[p]) for p in piles]


def _second_board(stage: PokerStage, dealt: events.BoardDealt) -> Motion:
    board = stage.view.second_board
    so_far = replace(stage.view, second_board=board[: board.index(dealt.cards[-1]) + 1])
    return Motion("hold", seconds=_CHANCES_SECONDS, stand_ins=[scene.heading(so_far)])


def _turn_board(stage: PokerStage, dealt: events.BoardDealt) -> list[Motion]:
    view = stage.view
    first = view.board.index(dealt.cards[0])
    status = scene.own_hand(view, hand_name(view.cards, view.board[:first]) if view.cards else None)
    backs = [Card("down", id=f"board-{index}") for index in range(first, first + len(dealt.cards))]
    kept = [status, scene.heading(replace(view, second_board=()))] if dealt.run else [status]
    steps = [Motion("flip", target=back.id, stand_ins=[back, *kept]) for back in backs]
    for event in stage.fresh:
        if isinstance(event, events.RunOut) and event.board == view.board[:first]:
            # A street's chances stand from the hold before it until its last card is up.
            steps[-1].stand_ins = [*steps[-1].stand_ins, *_figures(_during(stage, event), event)]
    return steps


def _show_chances(stage: PokerStage, run_out: events.RunOut) -> list[Motion]:
    steps = [Motion("hold", seconds=_CHANCES_SECONDS)]
    if run_out == next(event for event in stage.fresh if isinstance(event, events.RunOut)):
        # Otherwise the chances would be drawn while the hands are still being turned up.
        steps.insert(0, Motion("hold", stand_ins=_figures(_unsettled(stage), run_out)))
    return steps


def _during(stage: PokerStage, run_out: events.RunOut) -> PokerStage:
    stage = _unsettled(stage)
    view = replace(
        stage.view, board=run_out.board, second_board=(), pots=run_out.pots, best_hand=None
    )
    return replace(stage, view=view, events=(run_out,))


def _figures(stage: PokerStage, run_out: events.RunOut) -> list[AnyWidget]:
    live, backdrop = {hand.seat for hand in run_out.hands}, seats.backdrop_of(stage)
    return [seats.figures(backdrop, p, "") for p in seats.seated(stage.view) if p.seat in live]


def _pay(stage: PokerStage, won: events.Won, present: set[int]) -> list[Motion]:
    steps = [
        _chips("pots", f"seat-{seat}", share)
        for seat, share in zip(won.seats, won.shares, strict=True)
        if share and seat in present
    ]
    if won.pot == 0 and won.run < 2:
        seconds = _SUSPENSE_SECONDS if won.hand else 0.0
        steps.insert(0, Motion("hold", seconds=seconds, stand_ins=_before_settling(stage)))
    return steps


def _unsettled(stage: PokerStage) -> PokerStage:
    """The stage as it was before the pots were paid."""
    view, gains = stage.view, seats.winnings(stage.view.wins)
    for event in stage.fresh:
        if type(event) is events.ToppedUp:
            gains[event.seat] = gains.get(event.seat, 0) + event.amount
    players = []
    for player in view.players:
        if player.seat in gains or not player.stack:
            stack = max(0, player.stack - gains.get(player.seat, 0))
            all_in = player.status == "playing" and not stack
            player = replace(player, stack=stack, status="all_in" if all_in else player.status)
        players.append(player)
    view = replace(view, phase=Phase.RIVER, players=tuple(players), shown=(), wins=())
    return replace(stage, view=view, legal=(), events=())


def _before_settling(stage: PokerStage) -> list[AnyWidget]:
    """All that tells who won, as it was before anyone had."""
    stage = _unsettled(stage)
    view, backdrop = stage.view, seats.backdrop_of(stage)
    widgets: list[AnyWidget] = [scene.status(stage), scene.controls(stage)]
    widgets += scene.board(backdrop, view.board).children[: len(view.board)]
    for player in seats.seated(view):
        widgets.append(seats.figures(backdrop, player, ""))
        if player.cards:
            widgets += seats.hole_cards(backdrop, player, player.seat == view.seat).children
    return widgets
