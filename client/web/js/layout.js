// Lays out a scene's body for the canvas. Each widget is measured into a box, which can then be painted.

import { measureBoard } from "./board.js";
import {
  GAP, THUMB, below, beside, box, lineHeight, measure, measureChildren, padded, places, tallest, widest,
} from "./boxes.js";
import { paintFigure } from "./figures.js";
import {
  MARKS, TONES, context, gradient, inset, middle, paintBanner, paintCard, paintChart, paintChecker, paintChips, paintDie,
  paintText, paintTile, raisedRect, roundedRect, textWidth, wrapText,
} from "./paint.js";
import { chunks, clamp, contains, evenRows, isControl, isPiece, sum, wording } from "./scene.js";
import { measureRing, measureSeat } from "./seats.js";

/** @import { Measure, Space } from "./boxes.js" */

/** The width of a steady column, in sizes of its letters. */
const STEADY_WIDTH = 4.7;
/** The units that are tried, the largest first. */
const UNITS = Array.from({ length: 64 }, (_, step) => 170 * 0.97 ** step);

/** @param {number} w @param {number} h @param {number} unit @returns {Space} */
export function spaceOf(w, h, unit) {
  const size = Math.round(clamp(unit / 3.8, 11, clamp(Math.min(w, h) / 30, 13, 17)));
  return { w, h, unit, size, tall: h > w * 0.95, kinds: MEASURES };
}

let lastFitting = 0;

/**
 * The largest drawing that fits, or else the smallest. With `steady`, it is of the last one's size if that fits.
 * @param {Wire.Widget} body @param {number} w @param {number} h @param {boolean} [steady]
 */
export function layOut(body, w, h, steady) {
  let [low, high] = [steady ? lastFitting : 0, UNITS.length - 1], best;
  for (let tried = steady ? low : high >> 1; low < high; tried = (low + high) >> 1) {
    const found = measure(body, spaceOf(w, h, UNITS[tried]));
    if (found.w <= w + 0.5 && found.h <= h + 0.5) [high, best] = [tried, found];
    else low = tried + 1;
  }
  lastFitting = high;
  return best ?? measure(body, spaceOf(w, h, UNITS[high]));
}

// Each kind of widget

/** @type {Measure<Wire.Text>} */
function measureText(widget, space) {
  const text = wording(widget), { size } = space;
  if (widget.touch === "") return box(0, 0, () => {});
  const bold = widget.tone === "strong" || widget.tone === "notice", step = lineHeight(space);
  const lines = widget.wrap === false ? [text] : wrapText(text, space.w, size, bold);
  const width = Math.min(space.w, Math.max(...lines.map((line) => textWidth(line, size, bold))));
  return box(width, lines.length * step, (rect) => {
    if (widget.mark) roundedRect(inset(rect, -3), 8, "#07140f", MARKS[widget.mark]);
    const style = { size, bold, colour: TONES[widget.tone ?? "normal"], most: width + 1 };
    lines.forEach((line, row) => paintText(line, middle(rect).x, rect.y + (row + 0.5) * step, style));
  });
}

/** For a kind that has no picture here. @type {Measure<Wire.Widget>} */
function measureWords(widget, space) {
  const text = widget.kind === "log" ? widget.lines.at(-1)?.[0] : widget.words;
  return measureText({ kind: "text", text: text ?? "", mark: widget.mark }, space);
}

/** Controls stand under the table, near the thumb. @type {Measure<Wire.Widget>} */
const measureControl = () => box(0, 0, () => {});

/** @param {Wire.Card} card @param {Space} space */
const cardWidth = (card, space) => (card.minor ? Math.min(space.unit * 0.62, 88) : Math.min(space.unit, 112));

/** @type {Measure<Wire.Card>} */
function measureCard(card, space) {
  const width = cardWidth(card, space);
  return box(width, width * 1.4, (rect) => paintCard(card, rect));
}

/** @type {Measure<Wire.Tile>} */
function measureTile(tile, space) {
  const side = tile.on_board ? space.cell ?? space.unit : space.unit * (tile.minor ? 0.7 : 0.92);
  return box(side, side, (rect) => paintTile(tile, rect));
}

/** @type {Measure<Wire.Figure>} */
function measureFigure(figure, space) {
  const height = figure.place === "ground" ? clamp(space.unit * 0.3, 24, THUMB) : space.unit * (figure.place === "hand" ? 1.75 : 1.1);
  return box(Math.min(space.share ?? space.unit * 1.3, 190), height, (rect) => paintFigure(figure, rect));
}

/** @type {Measure<Wire.Banner>} */
function measureBanner(banner, space) {
  return box(Math.min(space.w, 900), clamp(space.unit * 0.42, 24, THUMB), (rect) => paintBanner(banner, rect, space.size));
}

/** @type {Measure<Wire.Pile>} */
function measurePile(pile, space) {
  const size = space.size + (pile.bet ? 0 : 1), chips = pile.icon || pile.bet;
  const text = `${pile.bet ? "" : pile.label ?? ""} ${pile.count.toLocaleString("en")}`.trim(), indent = size * (chips ? 1.75 : 0.7);
  return box(indent + textWidth(text, size, true) + size * 0.55, size * 1.55, (rect) => {
    if (pile.bet && !pile.count) return;
    const { y } = middle(rect);
    roundedRect(rect, rect.h / 2, "#07140fa6");
    if (chips) paintChips(pile.count, rect.x + size * 0.8, y, size * 0.66);
    paintText(text, rect.x + indent, y, { size, bold: true, colour: pile.bet ? TONES.strong : TONES.notice, align: "left" });
  });
}

/** @type {Measure<Wire.Chart>} */
const measureChart = (chart, space) => box(Math.min(space.w, 640), space.unit * 2 + 90, (rect) => paintChart(chart, rect));

/** @type {Measure<Wire.Die>} */
function measureDie(die, space) {
  const side = clamp(space.size * 2.8, 30, 50) * (die.numeral ? 0.8 : 1);
  return box(side, side, (rect) => paintDie(die, rect));
}

/** A stack that is off a board. @type {Measure<Wire.Stack>} */
function measureStack(stack, space) {
  const side = space.cell ?? space.unit / 2, { count } = stack;
  return box(side, side, (rect) => count && paintChecker(stack.shade, rect, count > 1 ? String(count) : ""));
}

/** Cards that overlap as far as they must. Those too narrow for a thumb take more rows. @type {Measure<Wire.Card[]>} */
function measureFan(cards, space) {
  const width = cardWidth(cards[0], space);
  const least = cards[0].minor ? width * 0.25 : Math.max(width * 0.52, space.tall ? THUMB : 0);
  return below(evenRows(cards, (space.w - width) / least + 1).map((members) => {
    const step = Math.min(width + 3, (space.w - width) / Math.max(1, members.length - 1));
    return box(width + step * (members.length - 1), width * 1.4, ({ x, y }) => {
      // Empty places lie underneath.
      const order = [...members.entries()].sort(([, a], [, b]) => Number(b.face === "empty") - Number(a.face === "empty"));
      for (const [index, card] of order) {
        if (card.face === "empty" && step < width) context.globalAlpha = 0.35;
        measure(card, space).paint(x + index * step, y);
        context.globalAlpha = 1;
        const covered = index + 1 < members.length && members[index + 1].face !== "empty";
        if (card.id && covered) places[places.length - 1].rect.w = Math.min(width, step);
      }
    });
  }), 4);
}

/** @type {Measure<Wire.Row>} */
function measureRow(row, space) {
  const { children } = row, cards = children.filter((child) => child.kind === "card");
  // A row of controls may come to hold a line of words. It keeps room for one unless it is a bare row, so that nothing shifts.
  if (children.every(isControl)) return box(0, row.id ? lineHeight(space) : 0, () => {});
  if (row.fan && cards.length === children.length) return measureFan(cards, space);
  if (row.facing) {
    if (space.tall) return below(measureChildren(row, space).reverse(), 4);
    return beside(measureChildren(row, space), space.unit * 0.25);
  }
  const boxes = measureChildren(row, space);
  if (!children.some((child) => child.kind === "seat")) return beside(boxes, row.tight ? 3 : GAP);
  return below(evenRows(boxes, (space.w + GAP) / (widest(boxes) + GAP)).map((each) => beside(each, GAP)), GAP);
}

/** @type {Measure<Wire.Column>} */
function measureColumn(column, space) {
  const { children } = column;
  if (column.shared) {
    // Hands that show only backs give way.
    const unit = space.unit * (contains(column, (each) => isPiece(each) && !("face" in each)) ? 1 : 0.55);
    const w = space.tall ? (space.w + GAP) / children.length - GAP : space.w / 4;
    return (space.tall ? beside : below)(measureChildren(column, { ...space, w, unit, tall: true }), GAP);
  }
  if (column.steady) {
    const w = space.size * STEADY_WIDTH;
    return { ...measureColumn({ ...column, steady: false }, { ...space, w }), w };
  }
  const gap = children.every((child) => child.kind === "text") ? 0 : children.length > 3 ? clamp(space.unit / 9, 3, 12) : 3;
  // A ring or a board takes all the height that the others leave.
  const greedy = children.find((child) => child.kind === "ring" || child.kind === "board");
  const boxes = children.map((child) => (child === greedy ? undefined : measure(child, { ...space, slack: 0 })));
  const h = space.h - sum(boxes.map((each) => (each ? each.h + gap : 0)));
  const airy = gap + (space.slack ?? 0) / (children.length + 1);
  return below(boxes.map((each, index) => each ?? measure(children[index], { ...space, h })), airy, column.align);
}

/** @type {Measure<Wire.Spread>} */
function measureSpread(spread, space) {
  const { children } = spread, hand = children.every((child) => child.kind === "figure" && child.place === "hand");
  const rows = evenRows(children, hand ? (space.w + 4) / 72 : children.length);
  const share = (space.w + 4) / Math.max(rows[0]?.length ?? 1, hand ? 4 : 1) - 4;
  // A hand of several rows is no higher than one of a single row, so that the lanes keep still.
  const unit = (space.unit - (rows.length - 1) * 3) / Math.max(1, rows.length);
  return below(rows.map((row) => beside(row.map((child) => measure(child, { ...space, unit, share, w: share })), 4)), 4);
}

/** A grid, in a frame if its tiles are a board. Sideways, one in a seat keeps its columns, to stay narrow. @type {Measure<Wire.Grid>} */
function measureGrid(grid, space) {
  const { columns } = grid, isBoard = grid.children.some((child) => child.kind === "tile" && child.on_board);
  const boxes = measureChildren(grid, { ...space, cell: (space.unit * (3.5 + columns * 0.3)) / columns });
  const w = widest(boxes), h = tallest(boxes), cells = boxes.map((each) => padded(each, w, h));
  const flows = grid.reflow && (space.tall || !space.seated);
  // What lies on the table takes one shape for both ways of holding a phone, so that it keeps its places.
  const fitting = space.seated ? (space.w + 4) / (w + 4) : Math.round(Math.sqrt(1.4 * cells.length));
  const rows = flows ? evenRows(cells, fitting) : chunks(cells, columns);
  const inner = below(rows.map((row) => beside(row, 4)), flows ? 3 : 4, "start");
  if (!isBoard) return inner;
  return box(inner.w + 20, inner.h + 20, (rect) => {
    raisedRect(rect, 14, gradient(rect, "#80522c", "#56341a"));
    roundedRect(inset(rect, 6), 9, "#17583d");
    inner.paint(rect.x + 10, rect.y + 10);
  });
}

/** @type {Space["kinds"]} */
const MEASURES = {
  text: measureText, words: measureWords, card: measureCard, tile: measureTile, figure: measureFigure, banner: measureBanner,
  pile: measurePile, die: measureDie, stack: measureStack, chart: measureChart, button: measureControl, field: measureControl,
  row: measureRow, column: measureColumn, spread: measureSpread, grid: measureGrid, seat: measureSeat, ring: measureRing, board: measureBoard,
};
