"""What a person sees and enters: picks and typed moves, the log, the scene, and its motions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from msgspec.structs import replace

from cardd.core.cards import tidy
from cardd.core.game import Draft, Event, Picked, Picture, RefusalError, Stage
from cardd.core.games.triad.rules import (
    MOST_REPLAYS,
    Card,
    Cause,
    Cell,
    Counted,
    Dealt,
    Flip,
    Options,
    Outcome,
    Phase,
    Place,
    Placed,
    RoundStarted,
    Rules,
    Tossed,
    TriadEvent,
    View,
    bonus,
    check_empty,
    empty_cells,
    letter,
    resolve,
    scores_of,
    signs,
)
from cardd.protocol.scene import (
    OWNER_SYMBOLS,
    AnyWidget,
    Button,
    Column,
    Grid,
    Line,
    Motion,
    Pickable,
    Row,
    Seat,
    Text,
    Tile,
    Tone,
)

TriadStage = Stage[View, Place]

BACK_ID = "back"
COVER = Tile(edges=[*"7294"], words=""), Tile(edges=[*"3A58"], owner=1, words="")

_MOVE = re.compile(
    r"(?:place |play )?(?:card )?([a-z])?[ ,]*(?:(?:on|at|to) )?(?:cell )?(\d{1,4})?"
)


# Picks and typed words


class Chosen(NamedTuple):
    """A draft: the card picked and, unless 0, a digit that may be the first of a cell's two."""

    card: int
    digit: int = 0


def card_id(seat: int, number: int) -> str:
    return f"card-{seat}-{number}"


def cell_id(cell: int) -> str:
    return f"cell-{cell}"


def parse(stage: TriadStage, entry: Picked | str) -> Place | Draft | None:
    """The id of a cell or a button reads as the words for it."""
    if isinstance(entry, Picked) and entry.widget.startswith("card-"):
        return Draft(Chosen(int(entry.widget.rpartition("-")[2])))
    return _read(stage, tidy(entry) if isinstance(entry, str) else entry.widget.replace("-", " "))


def longer_cells(view: View, digit: int) -> list[int]:
    """The empty cells whose two digits begin with this one."""
    return [cell for cell in empty_cells(view.board) if cell // 10 == digit > 0]


def _read(stage: TriadStage, words: str) -> Place | Draft | None:
    chosen: Chosen | None = stage.draft
    if words in ("back", "undo"):
        return _back(chosen)
    if words == "ok" and chosen and chosen.digit:
        return _place(stage, chosen, chosen.digit)
    move = _MOVE.fullmatch(words)
    if move is None or not any(move.groups()):
        return None
    name, digits = move.groups()
    if name:
        chosen = Chosen(_card_number(stage.view, name))
        if not digits:
            return Draft(chosen)
    # Keys arrive one at a time, so the 1 of 12 must not put the card on cell 1.
    if chosen and len(words) == 1:
        if chosen.digit:
            return _place(stage, chosen, 10 * chosen.digit + int(digits))
        if longer_cells(stage.view, int(digits)):
            return Draft(Chosen(chosen.card, int(digits)))
    return _place(stage, chosen, int(digits))


def _card_number(view: View, name: str) -> int:
    numbers = {letter(number): number for number in view.held[view.to_move]}
    if name not in numbers:
        raise RefusalError(f"You hold no card {name}; your cards are {', '.join(numbers)}.")
    return numbers[name]


def _place(stage: TriadStage, chosen: Chosen | None, cell: int) -> Place:
    if chosen is None:
        raise RefusalError("Pick a card first, and then a cell.")
    check_empty(stage.view.board, cell)
    return Place(chosen.card, cell)


def _back(chosen: Chosen | None) -> Draft:
    if chosen is None:
        raise RefusalError("You have picked no card yet.")
    return Draft(Chosen(chosen.card) if chosen.digit else None)


# The log, and moves and cards in words

_SIDES = ("top", "right", "bottom", "left")
_BY: dict[Cause, str] = {"same": " by Same", "plus": " by Plus", "combo": " by Combo"}


def narrate(event: TriadEvent, names: Sequence[str], seat: int | None) -> list[Line]:
    match event:
        case RoundStarted(round=1):
            players = ", ".join(
                f"{names[player]} is {OWNER_SYMBOLS[player]} ({difficulty} cards)"
                for player, difficulty in enumerate(event.difficulties)
            )
            return [Line(f"{tell_rules(event.options)}. {players}.", "strong")]
        case RoundStarted():
            return [Line(f"{tell_replay(event.round)}, with the cards each side owned.", "strong")]
        case Tossed(player):
            toss = "the coin toss" if len(names) == 2 else "the draw"
            return [Line(f"{names[player]} wins {toss}, and starts.", "notice")]
        case Placed():
            card = "-".join(signs(event.card, event.rules))
            move = f"{names[event.seat]} puts {card} on {event.cell}"
            return [Line(f"{move}: {tell_outcome(event, names)}.", _tone(event.flips, seat))]
        case Counted(again=True):
            return [Line(f"A draw, at {event.scores[0]} cards each.", "notice")]
    return []  # The room gives the final standings.


def tell_rules(options: Options) -> str:
    extras = ", ".join(name.replace("_", " ").title() for name in options.extras())
    return f"{options.rules.capitalize()} rules" + (f" with {extras}" if extras else "")


def tell_replay(round_number: int) -> str:
    return f"Sudden death {round_number - 1} of {MOST_REPLAYS}"


def tell_outcome(move: Outcome | Placed, names: Sequence[str]) -> str:
    """The verdict, the sum, and the cards that change owner."""
    parts: list[str] = [move.verdict]
    if move.sum is not None:
        parts.append(f"sum {move.sum:+}" if move.sum else "sum 0")
    if move.verdict == "losing":
        parts.append(f"goes to {names[move.flips[0].winner]}")
    elif move.flips:
        takings = [
            _listed(flip.cell for flip in move.flips if flip.cause == cause) + _BY.get(cause, "")
            for cause in dict.fromkeys(flip.cause for flip in move.flips)
        ]
        parts.append("takes " + ", ".join(takings))
    else:
        parts.append("takes nothing")
    return ", ".join(parts)


def tell_card(card: Card, rules: Rules) -> str:
    edges = " ".join(f"{s} {sign}" for s, sign in zip(_SIDES, signs(card, rules), strict=True))
    return f"{edges} {card.element}" if card.element else edges


def _listed(cells: Iterable[int]) -> str:
    *most, last = map(str, sorted(cells))
    return f"{', '.join(most)} and {last}" if most else last


def _tone(flips: Sequence[Flip], viewer: int | None) -> Tone:
    if any(flip.winner == viewer for flip in flips):
        return "good"
    return "bad" if any(flip.loser == viewer for flip in flips) else "normal"


# The scene. A card keeps its place in the hand for the whole round, so nothing shifts.

_BACK = Button("Back", id=BACK_ID, pick=Pickable("backspace", "Take back your last choice."))
_LARGEST_GRID_WITH_A_CAPTION = 5


def scene(stage: TriadStage) -> Picture:
    return Picture(_table(stage), _prompt(stage))


def _still_table(stage: TriadStage, view: View) -> Row:
    """The table as it stood in another view, with nothing to pick or to point out."""
    return _table(replace(stage, view=view, legal=(), draft=None, events=(), over=False))


def _face_up(view: View, card: Card, owner: int) -> Tile:
    rules = view.options.rules
    return Tile(
        edges=signs(card, rules), owner=owner, element=card.element, words=tell_card(card, rules)
    )


def _table(stage: TriadStage) -> Row:
    seats, near = len(stage.view.held), stage.seat or 0
    own = [_seat(stage, near, minor=False), _BACK if stage.draft else Text("")]
    others = [_seat(stage, (near + step) % seats, minor=True) for step in range(1, seats)]
    far_side = Column(others, shared=len(others) > 1)
    return Row([Column(own), _middle(stage), far_side], facing=True, id="table")


def _prompt(stage: TriadStage) -> str:
    view, chosen = stage.view, stage.draft
    if stage.over:
        return ""
    if not stage.legal:
        return f"Waiting for {stage.names[view.to_move]}."
    if chosen is None:
        return "Pick a card, and then a cell."
    # The cursor starts on the first of the cells, and shows no hint until it is moved.
    cell, preview = next(iter(_previews(stage).items()))
    ask = f"Pick a cell for card {letter(chosen.card)}"
    if chosen.digit:
        ask = f"Type the digit after {chosen.digit}" + ', or "ok"' * (cell == chosen.digit)
    return f"{ask}. On {cell}: {preview}."


def _seat(stage: TriadStage, seat: int, minor: bool) -> Seat:
    view, seats = stage.view, len(stage.view.held)
    count = view.options.hand_size(seats)
    tiles = [
        replace(_held_tile(stage, seat, number), id=card_id(seat, number), minor=minor)
        for number in range(1, count + 1)
    ]
    started = seat == view.starter and view.phase is not Phase.TOSS
    symbol, score, difficulty = OWNER_SYMBOLS[seat], view.scores[seat], view.difficulties[seat]
    badge, note = f"{symbol} {score}", Text(difficulty + " · won toss" * started, "quiet", False)
    if minor and seats > 2:  # Names must be told apart on a narrow plate.
        badge, note = symbol, Text(f"score {score} · {difficulty}", wrap=False)
    return Seat(
        [Column([note, Grid(tiles, _columns(count, seats, minor), reflow=True)], "start")],
        stage.names[seat],
        badges=[badge],
        active=seat == view.to_move and view.phase is Phase.PLACE and not stage.over,
        own=seat == stage.seat,
        words=_seat_words(stage, seat),
    )


def _columns(count: int, seats: int, minor: bool) -> int:
    """How many of a hand's cards lie side by side. Several minor hands share one side."""
    if count <= 6 and not (minor and seats > 2):
        return 2
    return 3 if count <= 15 or minor else 4


def _seat_words(stage: TriadStage, seat: int) -> str:
    view, hand = stage.view, stage.view.hands[seat]
    name = f"{stage.names[seat]} ({'you, ' * (seat == stage.seat)}{view.difficulties[seat]} cards)"
    words = f"{name}: score {view.scores[seat]}, {len(view.held[seat])} in hand"
    if not hand or (seat == stage.seat and stage.legal):  # The choices then name each card.
        return words + "."
    return f"{words}: {'; '.join(tell_card(card, view.options.rules) for card in hand)}."


def _held_tile(stage: TriadStage, seat: int, number: int) -> Tile:
    view, chosen = stage.view, stage.draft
    if number not in view.held[seat]:
        return Tile("empty", words="")
    if view.hands[seat] is None:
        return Tile("down", owner=seat, words="a hidden card")
    tile = _face_up(view, _held_card(view, seat, number), seat)
    if seat == stage.seat:
        tile.label = letter(number)
        if stage.legal:
            tile.pick = Pickable(tile.label, f"Card {tile.label}: {tile.words}.", bool(chosen))
            tile.mark = "highlight" if not chosen else "chosen" if chosen.card == number else None
    return tile


def _held_card(view: View, seat: int, number: int) -> Card:
    return next(card for card in view.hands[seat] or () if card.number == number)


def _middle(stage: TriadStage) -> Column:
    view, size = stage.view, stage.view.options.size
    tiles = [_cell(stage, number, cell) for number, cell in enumerate(view.board, 1)]
    words = "\n".join(
        f"Row {number}: {'; '.join(tile.words or '' for tile in tiles[start : start + size])}."
        for number, start in enumerate(range(0, len(tiles), size), 1)
    )
    if stage.events and isinstance(last := stage.events[-1], Placed):
        tiles[last.cell - 1].mark = "highlight"
    if stage.legal:
        _make_cells_pickable(stage, tiles)
    parts: list[AnyWidget] = [Grid(tiles, size, words=words)]
    if size <= _LARGEST_GRID_WITH_A_CAPTION:
        caption = tell_replay(view.round) if view.round > 1 else tell_rules(view.options)
        parts.append(Text(caption, "quiet", wrap=False, words=""))
    return Column(parts)


def _cell(stage: TriadStage, number: int, cell: Cell) -> Tile:
    if cell.card is None or cell.owner is None:
        words = f"{number} empty {cell.element or ''}".strip()
        tile = Tile("empty", element=cell.element, words=words)
    else:
        tile = _face_up(stage.view, cell.card, cell.owner)
        tile.shift = bonus(cell.card, cell)
        owner = "yours" if cell.owner == stage.seat else f"{stage.names[cell.owner]}'s"
        tile.words = f"{number} {owner}, {tile.words}" + f", each {tile.shift:+}" * abs(tile.shift)
    return replace(tile, id=cell_id(number), label=str(number), on_board=True)


def _make_cells_pickable(stage: TriadStage, tiles: list[Tile]) -> None:
    """Every cell answers a pick, if only to say why it cannot be had."""
    for tile in tiles:
        tile.pick = Pickable(futile=True)
    for order, (cell, preview) in enumerate(_previews(stage).items() if stage.draft else ()):
        hint = f"Card {letter(stage.draft.card)} on cell {cell}: {preview}."
        tile = tiles[cell - 1]
        tile.pick = Pickable("" if order else "enter", hint)
        tile.mark, tile.words = "target", f"cell {cell}: {preview}"


def _previews(stage: TriadStage) -> dict[int, str]:
    """What the chosen card would do on each cell that it may still go to."""
    view, chosen = stage.view, stage.draft
    cells = empty_cells(view.board)
    if chosen.digit:
        cells = [chosen.digit] if chosen.digit in cells else longer_cells(view, chosen.digit)
    card, previews = _held_card(view, view.to_move, chosen.card), {}
    for cell in cells:
        outcome = resolve(view.options, view.board, view.to_move, card, cell)
        shift = bonus(card, view.board[cell - 1])
        previews[cell] = f"each edge {shift:+}, " * abs(shift) + tell_outcome(outcome, stage.names)
    return previews


# Motions. Each shows the table as it then stood.

_COIN_TURNS = 5
_COIN_TURN_SECONDS = 0.2
_FLIGHT_SECONDS = 0.3
_READING_SECONDS = 0.7
_ROUND_END_SECONDS = 2.5


def motions(stage: TriadStage, index: int) -> list[Motion]:
    start = stage.view if isinstance(stage.fresh[0], RoundStarted) else stage.before
    if start is None:
        return []
    before = reduce(_view_after, stage.fresh[:index], start)
    match event := stage.fresh[index]:
        case Tossed(seat):
            return list(_toss_motions(stage, before, seat))
        case Placed():
            return list(_place_motions(stage, before, event))
        case Counted(again=True):
            table = _still_table(stage, replace(before, phase=Phase.COUNT))
            return [Motion("hold", seconds=_ROUND_END_SECONDS, stand_ins=[table])]
    return []


def _toss_motions(stage: TriadStage, view: View, winner: int) -> Iterator[Motion]:
    """A coin spins in the middle of the grid, showing each player's side in turn."""
    size, table = view.options.size, _still_table(stage, view)
    middle = cell_id(size // 2 * (size + 1) + 1)

    def coin(turns_left: int) -> Tile:
        owner = (winner - turns_left) % len(view.held)
        return Tile("coin", owner=owner, on_board=True, id=middle, words="the coin")

    for left in range(_COIN_TURNS, 0, -1):
        stand_ins = (table, coin(left))
        yield Motion("flip", target=middle, seconds=_COIN_TURN_SECONDS, stand_ins=stand_ins)
    yield Motion("hold", seconds=_READING_SECONDS, stand_ins=(table, coin(0)))


def _place_motions(stage: TriadStage, view: View, placed: Placed) -> Iterator[Motion]:
    """The card flies to its cell, and then each one that changes owner turns over."""
    source, target = card_id(placed.seat, placed.card.number), cell_id(placed.cell)
    piece = replace(_face_up(view, placed.card, placed.seat), on_board=True)
    flying, *tables = (_still_table(stage, each) for each in _placing(view, placed))
    yield Motion("move", source, target, piece, _FLIGHT_SECONDS, [flying])
    if placed.flips:
        yield Motion("hold", seconds=_FLIGHT_SECONDS, stand_ins=tables[:1])
    for flip, table in zip(placed.flips, tables, strict=False):
        yield Motion("flip", target=cell_id(flip.cell), stand_ins=[table])


def _view_after(view: View, event: Event) -> View:
    match event:
        case RoundStarted():
            seats = len(view.held)
            held = (tuple(range(1, view.options.hand_size(seats) + 1)),) * seats
            board = tuple(Cell(element=element) for element in event.elements)
            view = replace(view, phase=Phase.TOSS, round=event.round, hands=(None,) * seats)
            return replace(
                view, board=board, held=held, scores=scores_of(view.options, board, held)
            )
        case Dealt(seat, cards):
            return replace(view, hands=(*view.hands[:seat], cards, *view.hands[seat + 1 :]))
        case Tossed(seat):
            return replace(view, phase=Phase.PLACE, starter=seat, to_move=seat)
        case Placed(seat):
            return replace([*_placing(view, event)][-1], to_move=(seat + 1) % len(view.held))
    return view


def _placing(view: View, placed: Placed) -> Iterator[View]:
    """The views while the card flies, once it has landed, and after each flip."""
    held, board = list(view.held), list(view.board)
    held[placed.seat] = tuple(n for n in held[placed.seat] if n != placed.card.number)
    yield (view := replace(view, held=tuple(held)))
    for at, owner in (placed.cell, placed.seat), *((f.cell, f.winner) for f in placed.flips):
        board[at - 1] = replace(board[at - 1], card=board[at - 1].card or placed.card, owner=owner)
        yield replace(view, board=tuple(board), scores=scores_of(view.options, board, held))
