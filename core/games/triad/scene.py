"""The table: the viewer's hand, the grid, and the other hands.

A card keeps its place in the hand for the whole round, so nothing shifts as the game goes on.
"""

from msgspec.structs import replace

from cardd.core.game import Picture
from cardd.core.games.triad.captures import bonus, resolve
from cardd.core.games.triad.cards import Card, Cell, letter, signs
from cardd.core.games.triad.entry import BACK_ID, TriadStage, card_id, cell_id, longer_cells
from cardd.core.games.triad.events import Placed
from cardd.core.games.triad.narration import tell_card, tell_outcome, tell_replay, tell_rules
from cardd.core.games.triad.phases import empty_cells
from cardd.core.games.triad.state import Phase, View
from cardd.protocol.scene import (
    OWNER_SYMBOLS,
    AnyWidget,
    Button,
    Column,
    Grid,
    Pickable,
    Row,
    Seat,
    Text,
    Tile,
)

_BACK = Button("Back", id=BACK_ID, pick=Pickable("backspace", "Take back your last choice."))
_LARGEST_GRID_WITH_A_CAPTION = 5


def picture(stage: TriadStage) -> Picture:
    return Picture(_table(stage), _prompt(stage))


def still(stage: TriadStage, view: View) -> Row:
    """The table as it stood in another view, with nothing to pick or to point out."""
    return _table(replace(stage, view=view, legal=(), draft=None, events=(), over=False))


def face(view: View, card: Card, owner: int) -> Tile:
    rules = view.options.rules
    return Tile(
        edges=signs(card, rules), owner=owner, element=card.element, words=tell_card(card, rules)
    )


def _table(stage: TriadStage) -> Row:
    seats, near = len(stage.view.held), stage.seat or 0
    own = [_seat(stage, near, minor=False), _BACK if stage.draft else Text("")]
    others = [_seat(stage, (near + step) % seats, minor=True) for step in range(1, seats)]
    return Row([Column(own), _middle(stage), Column(others)], id="table")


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
        replace(_held(stage, seat, number), id=card_id(seat, number), minor=minor)
        for number in range(1, count + 1)
    ]
    started = seat == view.starter and view.phase is not Phase.TOSS
    symbol, score, difficulty = OWNER_SYMBOLS[seat], view.scores[seat], view.difficulties[seat]
    badge, note = f"{symbol} {score}", Text(difficulty + " · won toss" * started, "quiet", False)
    if minor and seats > 2:  # Names must be told apart on a narrow plate.
        badge, note = symbol, Text(f"score {score} · {difficulty}", wrap=False)
    return Seat(
        [Column([note, Grid(tiles, _columns(count, seats, minor))], "start")],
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


def _held(stage: TriadStage, seat: int, number: int) -> Tile:
    view, chosen = stage.view, stage.draft
    if number not in view.held[seat]:
        return Tile("empty", words="")
    if view.hands[seat] is None:
        return Tile("down", owner=seat, words="a hidden card")
    tile = face(view, _card(view, seat, number), seat)
    if seat == stage.seat:
        tile.label = letter(number)
        if stage.legal:
            tile.pick = Pickable(tile.label, f"Card {tile.label}: {tile.words}.", bool(chosen))
            tile.mark = "highlight" if not chosen else "chosen" if chosen.card == number else None
    return tile


def _card(view: View, seat: int, number: int) -> Card:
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
        _offer_cells(stage, tiles)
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
        tile = face(stage.view, cell.card, cell.owner)
        tile.shift = bonus(cell.card, cell)
        owner = "yours" if cell.owner == stage.seat else f"{stage.names[cell.owner]}'s"
        tile.words = f"{number} {owner}, {tile.words}" + f", each {tile.shift:+}" * abs(tile.shift)
    return replace(tile, id=cell_id(number), label=str(number), on_board=True)


def _offer_cells(stage: TriadStage, tiles: list[Tile]) -> None:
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
    card, previews = _card(view, view.to_move, chosen.card), {}
    for cell in cells:
        outcome = resolve(view.options, view.board, view.to_move, card, cell)
        shift = bonus(card, view.board[cell - 1])
        previews[cell] = f"each edge {shift:+}, " * abs(shift) + tell_outcome(outcome, stage.names)
    return previews
