"""How events are replayed on the way to a scene, without giving away what comes next."""

from collections import Counter
from itertools import takewhile

from msgspec.structs import replace

from cardd.core.games.poker.rules import events
from cardd.core.games.poker.rules.state import Phase, View
from cardd.core.games.poker.rules.strength import hand_name
from cardd.core.games.poker.ui import scene
from cardd.core.games.poker.ui.scene import PokerStage
from cardd.protocol.scene import AnyWidget, Card, Motion, Pile

_SUSPENSE_SECONDS = 0.6
_CHANCES_SECONDS = 1.5
_LAST_LOOK_SECONDS = 2.5


def motions(stage: PokerStage, index: int) -> list[Motion]:
    """The motions that replay `stage.fresh[index]`."""
    if any(
        isinstance(later, events.HandStarted | events.CalledOff)
        for later in stage.fresh[index + 1 :]
    ):
        return []  # The scene no longer shows the hand that this event belongs to.
    if stage.over and not stage.view.ring:
        return _last_hand(stage, index)
    present = {player.seat for player in scene.seated(stage.view)}
    match event := stage.fresh[index]:
        case events.HandStarted():
            seats = [seat for seat in event.seats if seat in present]
            return [
                _deal_card(stage, seat, n) for n in range(stage.view.hole_cards) for seat in seats
            ]
        case events.Dealt() if event.seat in present and _holds_cards(stage.view, event.seat):
            return _turn_up(stage, event.seat)
        case events.Called() | events.Raised() if event.seat in present:
            target = "pots" if stage.view.wins else f"bet-{event.seat}"
            return [_chips(f"seat-{event.seat}", target, event.amount)]
        case events.Returned() if event.seat in present:
            return [_chips("pots", f"seat-{event.seat}", event.amount)]
        case events.BoardDealt(run=2):
            return [_second_board(stage, event)]
        case events.BoardDealt():
            return _gather_bets(stage, event) + _turn_board(stage, event)
        case events.RunOut():
            return _show_chances(stage, event)
        case events.TurnedUp() | events.Showed() if event.seat in present:
            turned_before = isinstance(event, events.Showed) and any(
                isinstance(earlier, events.TurnedUp) for earlier in stage.events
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


def _deal_card(stage: PokerStage, seat: int, index: int) -> Motion:
    place = Card("empty", minor=seat != stage.seat, id=f"hole-{seat}-{index}")
    stand_ins: list[AnyWidget] = [place, _status_with(stage, None)]
    return Motion("move", "center", place.id, Card("down", minor=True), stand_ins=stand_ins)


def _turn_up(stage: PokerStage, seat: int) -> list[Motion]:
    own = seat == stage.seat
    backs = [
        Card("down", minor=not own, id=f"hole-{seat}-{index}")
        for index in range(stage.view.hole_cards)
    ]
    unnamed = [_status_with(stage, None)] if own else []
    return [Motion("flip", target=back.id, stand_ins=[back, *unnamed]) for back in backs]


def _gather_bets(stage: PokerStage, dealt: events.BoardDealt) -> list[Motion]:
    """The bets of the round before a street go into the pot, unless the hand is over by now."""
    bets = Counter[int]()
    for event in takewhile(lambda event: event != dealt and not stage.view.wins, stage.events):
        match event:
            case events.BoardDealt():
                bets.clear()
            case events.Posted(kind="ante"):
                pass
            case events.Posted() | events.Called() | events.Raised():
                bets[event.seat] += event.amount
    seats = [player.seat for player in scene.seated(stage.view) if bets[player.seat]]
    piles = [Pile(bets[seat], "bet", bet=True, id=f"bet-{seat}") for seat in seats]
    return [Motion("move", p.id, "pots", Pile(p.count, bet=True), stand_ins=[p]) for p in piles]


def _second_board(stage: PokerStage, dealt: events.BoardDealt) -> Motion:
    board = stage.view.second_board
    so_far = replace(stage.view, second_board=board[: board.index(dealt.cards[-1]) + 1])
    return Motion("hold", seconds=_CHANCES_SECONDS, stand_ins=[scene.heading(so_far)])


def _turn_board(stage: PokerStage, dealt: events.BoardDealt) -> list[Motion]:
    view = stage.view
    first = view.board.index(dealt.cards[0])
    status = _status_with(stage, hand_name(view.cards, view.board[:first]) if view.cards else None)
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
    live = {hand.seat for hand in run_out.hands}
    return [scene.figures(stage, p) for p in scene.seated(stage.view) if p.seat in live]


def _status_with(stage: PokerStage, best_hand: str | None) -> AnyWidget:
    return scene.status(replace(stage, view=replace(stage.view, best_hand=best_hand, wins=())))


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
    view, winnings = stage.view, scene.winnings(stage.view)
    winnings.update({e.seat: e.amount for e in stage.fresh if isinstance(e, events.ToppedUp)})
    players = []
    for player in view.players:
        stack = max(0, player.stack - winnings[player.seat])
        all_in = player.status == "playing" and not stack
        players.append(replace(player, stack=stack, status="all_in" if all_in else player.status))
    view = replace(view, phase=Phase.RIVER, players=tuple(players), shown=(), wins=())
    return replace(stage, view=view, legal=(), events=())


def _before_settling(stage: PokerStage) -> list[AnyWidget]:
    """All that tells who won, as it was before anyone had."""
    stage = _unsettled(stage)
    view = stage.view
    widgets: list[AnyWidget] = [scene.status(stage), scene.controls(stage)]
    widgets += [scene.board_card(view, index) for index in range(len(view.board))]
    for player in scene.seated(view):
        widgets.append(scene.figures(stage, player))
        if player.cards:
            widgets += scene.hole_cards(view, player)
    return widgets
