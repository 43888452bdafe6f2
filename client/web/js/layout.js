// Lays out a scene's body for the canvas. Each widget is measured into a box, which can then be painted.

import {
  MARKS, OWNER_COLOURS, OWNER_SYMBOLS, TONES, circle, context, fillAndStroke, gradient, inset, middle, paintBanner, paintCard,
  paintChecker, paintChip, paintDie, paintFigure, paintText, paintTile, raisedRect, roundedRect, textWidth, wrapText,
} from "./paint.js";
import { chunks, clamp, contains, evenRows, isControl, isPiece, sum } from "./scene.js";

// Boxes

/** @import { Rect } from "./paint.js" */
/**
 * What a widget may take. `unit` is about the width of a card, `size` that of the letters, `cell`
 * the side of a tile on a board, `share` a width to fill, and `slack` the height that a column may
 * spend on gaps. A `tall` table is seen upright. What is `seated` is a player's own.
 * @typedef {{
 *   w: number, h: number, unit: number, size: number, tall: boolean,
 *   cell?: number, share?: number, slack?: number, seated?: boolean,
 * }} Space
 */
/** A size, and a way to paint at a place. @typedef {{w: number, h: number, paint: (x: number, y: number) => void}} Box */
/**
 * Where a widget was painted. `rect` is the part that can be tapped, and `spot` where pieces fly.
 * @typedef {{widget: Wire.Widget, rect: Rect, spot: Rect, space: Space}} Place
 */

const GAP = 6;
/** The least size of a target for a finger. */
const THUMB = 40;
/** The width of a steady column, in sizes of its letters. */
const STEADY_WIDTH = 4.7;
/** The places of the painting under way, the innermost last. @type {Place[]} */
let places = [];
/** The widget that is being turned over, and how much of its width shows. @type {{id?: string, width: number} | undefined} */
let turning;

/** @param {number} w @param {number} h @param {(rect: Rect) => void} paint @returns {Box} */
const box = (w, h, paint) => ({ w, h, paint: (x, y) => paint({ x, y, w, h }) });
/** @param {Box[]} boxes */
const widest = (boxes) => Math.max(0, ...boxes.map((each) => each.w));
/** @param {Box[]} boxes */
const tallest = (boxes) => Math.max(0, ...boxes.map((each) => each.h));
/** @param {Space} space */
const lineHeight = (space) => Math.round(space.size * 1.25);

/** @param {Box[]} boxes @param {number} gap */
function beside(boxes, gap) {
  const shown = boxes.filter((each) => each.w);
  return box(sum(shown.map((each) => each.w)) + gap * Math.max(0, shown.length - 1), tallest(boxes), ({ x, y, h }) => {
    for (const each of boxes) {
      each.paint(x, y + (h - each.h) / 2);
      x += each.w && each.w + gap;
    }
  });
}

/** @param {Box[]} boxes @param {number} gap @param {string} [align] */
function below(boxes, gap, align) {
  return box(widest(boxes), sum(boxes.map((each) => each.h)) + gap * Math.max(0, boxes.length - 1), ({ x, y, w }) => {
    for (const each of boxes) {
      each.paint(align === "start" ? x : x + (w - each.w) / 2, y);
      y += each.h + gap;
    }
  });
}

/** A box centred in at least that size. @param {Box} inner @param {number} w @param {number} h */
function padded(inner, w, h) {
  return box(Math.max(w, inner.w), Math.max(h, inner.h), (rect) => {
    inner.paint(rect.x + (rect.w - inner.w) / 2, rect.y + (rect.h - inner.h) / 2);
  });
}

/** Boxes spread from end to end of that width. @param {Box[]} boxes @param {number} w */
const across = (boxes, w) => beside(boxes, Math.max(2, (w - sum(boxes.map((each) => each.w))) / Math.max(1, boxes.length - 1)));
/** Boxes spread from top to bottom of that height. @param {Box[]} boxes @param {number} h */
const down = (boxes, h) => below(boxes, Math.max(2, (h - sum(boxes.map((each) => each.h))) / Math.max(1, boxes.length - 1)));

/** The box for a widget. One of an unknown kind is a column, or else its words. @param {Wire.Widget} widget @param {Space} space @returns {Box} */
export function measure(widget, space) {
  const ofKind = /** @type {Measure<any>} */ (MEASURES[widget.kind] ?? ("children" in widget ? measureColumn : measureWords));
  const inner = ofKind(widget, space);
  return box(inner.w, inner.h, (rect) => {
    if (widget.id && !isControl(widget)) places.push({ widget, rect: { ...rect }, spot: rect, space });
    context.save();
    if (widget.id && widget.id === turning?.id) context.transform(turning.width, 0, 0, 1, middle(rect).x * (1 - turning.width), 0);
    inner.paint(rect.x, rect.y);
    context.restore();
  });
}

/** @param {{children: Wire.Widget[]}} group @param {Space} space */
const measureChildren = (group, space) => group.children.map((child) => measure(child, space));

/** The largest drawing that fits. @param {Wire.Widget} body @param {number} w @param {number} h */
export function layOut(body, w, h) {
  const tall = h > w * 0.95, letters = clamp(Math.min(w, h) / 36, 13, 17);
  for (let unit = 170; ; unit *= 0.96) {
    const size = Math.round(clamp(unit / 3.8, 11, letters));
    const found = measure(body, { w, h, unit, size, tall });
    if ((found.w <= w + 0.5 && found.h <= h + 0.5) || unit < 24) return found;
  }
}

/**
 * Paints a box, and gives the places of its widgets that have an id.
 * @param {Box} layout @param {number} x @param {number} y @param {typeof turning} [flip]
 */
export function paintLayout(layout, x, y, flip) {
  places = [];
  turning = flip;
  layout.paint(x, y);
  return places;
}

// Each kind of widget

/** @template Kind @typedef {(widget: Kind, space: Space) => Box} Measure */

/** @type {Measure<Wire.Text>} */
function measureText(widget, space) {
  const text = widget.text, { size } = space;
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

/** Controls stand under the table, near the thumb. Their place keeps a line, so nothing shifts. @type {Measure<Wire.Widget>} */
const measureControl = (_, space) => box(0, lineHeight(space), () => {});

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
  const height = figure.place === "ground" ? clamp(space.unit * 0.4, 20, THUMB) : space.unit * (figure.place === "hand" ? 1.5 : 1.15);
  return box(Math.min(space.share ?? space.unit * 1.3, 190), height, (rect) => paintFigure(figure, rect));
}

/** @type {Measure<Wire.Banner>} */
function measureBanner(banner, space) {
  return box(Math.min(space.w, 900), clamp(space.unit * 0.42, 24, THUMB), (rect) => paintBanner(banner, rect, space.size));
}

/** @type {Measure<Wire.Pile>} */
function measurePile(pile, space) {
  const size = space.size + 1, text = `${pile.label ?? ""} ${pile.count.toLocaleString("en")}`.trim();
  const indent = size * (pile.icon ? 1.9 : 0.7);
  return box(indent + textWidth(text, size, true) + size * 0.7, size * 1.7, (rect) => {
    const { y } = middle(rect);
    roundedRect(rect, rect.h / 2, "#07140f99");
    if (pile.icon) paintChip(rect.x + size * 0.95, y - 1, size * 0.58);
    paintText(text, rect.x + indent, y, { size, bold: true, colour: TONES.notice, align: "left" });
  });
}

/** @type {Measure<Wire.Die>} */
function measureDie(die, space) {
  const side = clamp(space.size * 3.2, 30, 56) * (die.numeral ? 0.8 : 1);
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
  if (!children.length) return measureControl(row, space);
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
  const rows = flows ? evenRows(cells, (space.w + 4) / (w + 4)) : chunks(cells, columns);
  const inner = below(rows.map((row) => beside(row, 4)), flows ? 3 : 4, "start");
  if (!isBoard) return inner;
  return box(inner.w + 20, inner.h + 20, (rect) => {
    raisedRect(rect, 14, gradient(rect, "#80522c", "#56341a"));
    roundedRect(inset(rect, 6), 9, "#17583d");
    inner.paint(rect.x + 10, rect.y + 10);
  });
}

/** @type {Measure<Wire.Seat>} */
function measureSeat(seat, space) {
  const pad = 5, { size } = space, head = lineHeight(space) + 3, inner = space.w - 2 * pad;
  /** @param {Wire.Widget} child @param {number} w */
  const part = (child, w) => measure(child, { ...space, w, seated: true });
  const [first, ...others] = seat.children, rest = beside(others.map((child) => part(child, inner)), GAP);
  let things = first ? part(first, inner) : rest;
  if (others.length) {
    const inLine = beside([part(first, inner - rest.w - GAP), rest], GAP), stacked = below([rest, things], GAP);
    things = inLine.h <= stacked.h ? inLine : stacked;
  }
  const badges = seat.badges ?? [], badgeSize = size - 2;
  const widths = badges.map((badge) => Math.max(head - 4, textWidth(badge, badgeSize, true) + 8));
  return box(Math.max(things.w, Math.min(inner, size * 6)) + 2 * pad, things.h + head + pad + 2, (rect) => {
    roundedRect(rect, 10, "#0f2a20", seat.active ? TONES.notice : "#ffffff26", seat.active ? 2.5 : 1);
    const y = rect.y + head / 2 + 2;
    let right = rect.x + rect.w - pad;
    for (const [index, badge] of [...badges.entries()].reverse()) {
      const w = widths[index];
      roundedRect({ x: right - w, y: y - head / 2 + 2, w, h: head - 4 }, head, "#f3efe2");
      const colour = OWNER_COLOURS[OWNER_SYMBOLS.indexOf(badge[0])] ?? "#1b1d24";
      paintText(badge, right - w / 2, y, { size: badgeSize, bold: true, colour });
      right -= w + 2;
    }
    const colour = seat.active ? TONES.notice : TONES.normal, left = rect.x + pad + 2;
    paintText(seat.name, left, y, { size, bold: true, colour, align: "left", most: right - left - 2 });
    things.paint(rect.x + (rect.w - things.w) / 2, rect.y + head + 2);
  });
}

/** Rows from far to near, with the seats clockwise from the nearest. @param {Box[]} seats @param {Box} center @param {Space} space */
function seatRows([own, ...others], center, space) {
  const count = others.length;
  /** The next two from the viewer, to the left and to the right. */
  const pair = () => [...others.splice(0, 1), ...others.splice(-1)];
  /** @param {Box[]} row @param {number} part Of the width. */
  const spanning = (row, part) => across(row, space.w * part);
  if (space.tall) {
    const near = Array.from({ length: Math.floor(count / 4) }, () => spanning(pair(), 1));
    const far = [];
    while (others.length > 2) far.unshift(spanning(pair(), 1));
    return [spanning(others, far.length ? 0.84 : 1), ...far, center, ...near.reverse(), own];
  }
  /** @param {Box} inner @param {boolean} flanked @param {number} part */
  const between = (inner, flanked, part) => {
    const [left, right] = flanked ? pair() : [];
    return flanked ? spanning([left, inner, right], part) : inner;
  };
  const near = between(own, count >= 6, 0.88), mid = between(center, count >= 3, 1);
  return [spanning(others, others.length > 2 ? 0.8 : 0.6), mid, near];
}

/** @type {Measure<Wire.Ring>} */
function measureRing(ring, space) {
  const inner = ring.center, center = measure(inner, space), seats = measureChildren(ring, space);
  if (!seats.length) return measure(inner, { ...space, slack: Math.max(0, space.h - center.h) });
  const clear = padded(center, center.w + space.unit * 0.7, center.h + space.unit * 0.2);
  const rows = padded(down(seatRows(seats, clear, space), space.h), space.w, space.h);
  return box(rows.w, rows.h, (rect) => {
    const rim = Math.min(...seats.map((seat) => seat.h)) * 0.35, side = space.tall ? 2 : rim / 2;
    const table = { x: rect.x + side, y: rect.y + rim, w: rect.w - 2 * side, h: rect.h - 2 * rim };
    const radius = Math.min(table.w, table.h) / 2, rail = clamp(radius / 14, 9, 20);
    raisedRect(table, radius, gradient(table, "#80522c", "#4a2c15"));
    roundedRect(inset(table, rail), radius, gradient(table, "#23895a", "#1a7049"), "#0007", 3);
    roundedRect(inset(table, rail * 2.6), radius, "", "#ffffff1c", 2);
    rows.paint(rect.x, rect.y);
  });
}

// A board of points

const FRAME = 17;

/** A board and what stands beside it. Upright, it is turned a quarter, so that a thumb can hit its points. @type {Measure<Wire.Board>} */
function measureBoard(board, space) {
  const { children } = board, stacks = children.filter((child) => child.kind === "stack");
  const others = children.filter((child) => child.kind !== "stack").map((child) => measure(child, { ...space, w: space.size * 12 }));
  /** @param {number} w @param {number} h */
  const felt = (w, h) => box(w, h, (rect) => paintBoard(stacks, rect, space));
  if (others.length < 2) return below([felt(space.w, space.h - tallest(others)), ...others], 0);
  const [far, ...between] = others, near = between.splice(-1)[0];
  if (space.tall) {
    const top = across([far, padded(beside(between.slice(1), GAP), 1, 0)], space.w), bottom = across([near, ...between.slice(0, 1)], space.w);
    return below([top, felt(space.w, space.h - top.h - bottom.h - 2 * GAP), bottom], GAP);
  }
  const side = space.size * 12 + GAP, w = Math.min(space.w - side - GAP, space.h * 1.5), h = Math.min(space.h, w * 0.9);
  return beside([felt(w, h), padded(down([far, below(between, GAP), near], h), side, h)], GAP);
}

/** @param {Wire.Stack[]} stacks @param {Rect} rect @param {Space} space */
function paintBoard(stacks, rect, space) {
  const [length, breadth] = space.tall ? [rect.h, rect.w] : [rect.w, rect.h], depth = breadth / 2 - FRAME;
  raisedRect(rect, 10, gradient(rect, "#80522c", "#56341a"));
  for (const far of [true, false]) {
    const edge = stacks.filter((stack) => (stack.grows === "down") === far), pitch = (length - 14) / edge.length;
    let points = Number(far);
    edge.forEach((stack, index) => {
      const along = 7 + index * pitch;
      /** The part of this stack's strip that begins so far in from its edge. @param {number} from @param {number} size */
      const part = (from, size) => {
        const off = far ? FRAME + from : breadth - FRAME - from - size;
        return space.tall
          ? { x: rect.x + breadth - off - size, y: rect.y + along, w: size, h: pitch }
          : { x: rect.x + along, y: rect.y + off, w: pitch, h: size };
      };
      if (!stack.place) paintPoint(part, depth, ++points % 2 ? "#e3cf9f" : "#b5452f", space.tall);
      if (stack.place === "tray") roundedRect(inset(part(0, depth), 3), 4, "#2c1a0c");
      paintLabel(stack, part(-FRAME, FRAME), space.tall);
      const side = Math.min(pitch - 1, depth / 4.4), spot = paintCounters(stack, part, depth, side);
      places.push({ widget: stack, rect: part(-FRAME, depth + FRAME), spot, space: { ...space, cell: side } });
    });
  }
}

/** Gives a part of the strip that one stack has on a board. @typedef {(from: number, size: number) => Rect} Strip */

/** @param {Strip} part @param {number} depth @param {string} colour @param {boolean} turned */
function paintPoint(part, depth, colour, turned) {
  const base = part(0, 0), tip = middle(part(depth * 0.9, 0));
  roundedRect(inset(part(0, depth), -0.3), 0, "#17603f");
  context.beginPath();
  context.moveTo(base.x + Number(!turned), base.y + Number(turned));
  context.lineTo(tip.x, tip.y);
  context.lineTo(base.x + base.w - Number(!turned), base.y + base.h - Number(turned));
  fillAndStroke(colour);
}

/** @param {Wire.Stack} stack @param {Rect} rect @param {boolean} turned */
function paintLabel(stack, rect, turned) {
  const { x, y } = middle(rect), names = [String(stack.number ?? ""), stack.label ?? ""].filter(Boolean);
  const roomy = turned ? names.every((name) => name.length < 3) : rect.w > 36;
  const style = { size: roomy ? 11 : 9, colour: MARKS[stack.mark ?? ""] ?? "#f0dfc0", bold: Boolean(stack.mark), most: rect.w - 1 };
  if (turned) names.forEach((name, row) => paintText(name, x, y + (row - (names.length - 1) / 2) * 12, style));
  else paintText(names.join(" "), x, y, style);
}

/** Paints a stack's counters, and gives the place of the topmost. @param {Wire.Stack} stack @param {Strip} part @param {number} depth @param {number} side */
function paintCounters(stack, part, depth, side) {
  const { count } = stack, tray = stack.place === "tray", colour = MARKS[stack.mark ?? ""];
  const shown = Math.min(count, 5), step = Math.min(side, (depth - side - 4) / 4);
  /** Those on the bar wait near the middle. @param {number} index */
  const spot = (index) => {
    const { x, y } = middle(part(stack.place === "bar" ? depth - side - 4 - index * step : index * step, side));
    return { x: x - side / 2, y: y - side / 2, w: side, h: side };
  };
  if (stack.mark === "target") roundedRect(inset(part(0, depth), 1.5), 5, "#9cf5b24d", colour, 2.5);
  if (tray) {
    const slot = (depth - 10) / Math.max(15, count);
    for (let index = 0; index < count; index++) {
      const piece = part(5 + index * slot, slot), [dx, dy] = piece.w > piece.h ? [5, 0.5] : [0.5, 5];
      const edgeOn = { x: piece.x + dx, y: piece.y + dy, w: piece.w - 2 * dx, h: piece.h - 2 * dy };
      roundedRect(edgeOn, 2, stack.shade === "dark" ? "#33333c" : "#f3ecd6", "#8c8577");
    }
    return spot(2);
  }
  for (let index = 0; index < shown; index++) {
    paintChecker(stack.shade, spot(index), index === shown - 1 && count > shown ? String(count) : "");
  }
  const top = spot(Math.max(0, shown - 1)), { x, y } = middle(top);
  if (colour && stack.mark !== "target") circle(x, y, side / 2 - 1, stack.mark === "chosen" ? "#6fd3ff66" : "", colour, 3.5);
  return top;
}

/** @type {{[Kind in Wire.Widget["kind"]]?: Measure<Extract<Wire.Widget, {kind: Kind}>>}} */
const MEASURES = {
  text: measureText, card: measureCard, tile: measureTile, figure: measureFigure,
  banner: measureBanner, pile: measurePile, die: measureDie, stack: measureStack,
  button: measureControl, field: measureControl, row: measureRow, column: measureColumn,
  spread: measureSpread, grid: measureGrid, seat: measureSeat, ring: measureRing, board: measureBoard,
};
