// Lays out seats, and the table that they sit around.

import { GAP, across, below, beside, box, down, lineHeight, measure, measureChildren, padded, places } from "./boxes.js";
import {
  OWNER_COLOURS, OWNER_SYMBOLS, TONES, context, gradient, inset, middle, paintChecker, paintText, raisedRect, roundedRect, textWidth,
} from "./paint.js";
import { childrenOf, clamp, sum, walk, wording } from "./scene.js";

/** @import { Box, Measure, Space } from "./boxes.js" */
/** @import { Rect } from "./paint.js" */

export const PLATE_RADIUS = 10;

/** @param {Wire.Seat} seat @param {Rect} rect */
function paintPlate(seat, rect) {
  roundedRect({ ...rect, y: rect.y + 2 }, PLATE_RADIUS, "#0005");
  roundedRect(rect, PLATE_RADIUS, gradient(rect, "#22332d", "#101a17"), seat.active ? TONES.notice : "#ffffff30", seat.active ? 2.5 : 1);
}

/** Paints badges leftwards from `right`, and gives where they end. @param {string[]} badges @param {number} right @param {number} y @param {number} size */
function paintBadges(badges, right, y, size) {
  for (const badge of [...badges].reverse()) {
    const h = size + 5, w = Math.max(h, textWidth(badge, size, true) + 8);
    roundedRect({ x: right - w, y: y - h / 2, w, h }, h, "#f3efe2", "#0006");
    paintText(badge, right - w / 2, y, { size, bold: true, colour: OWNER_COLOURS[OWNER_SYMBOLS.indexOf(badge[0])] ?? "#1b1d24" });
    right -= w + 2;
  }
  return right;
}

/** @type {Measure<Wire.Seat>} */
export function measureSeat(seat, space) {
  const pad = 5, { size } = space, head = lineHeight(space) + 3, inner = space.w - 2 * pad;
  /** @param {Wire.Widget} child @param {number} w */
  const part = (child, w) => measure(child, { ...space, w, seated: true });
  const [first, ...others] = seat.children, rest = beside(others.map((child) => part(child, inner)), GAP);
  let things = first ? part(first, inner) : rest;
  if (others.length) {
    const inLine = beside([part(first, inner - rest.w - GAP), rest], GAP), stacked = below([rest, things], GAP);
    things = inLine.h <= stacked.h ? inLine : stacked;
  }
  return box(Math.max(things.w, Math.min(inner, space.share ?? size * 6)) + 2 * pad, things.h + head + pad + 2, (rect) => {
    const y = rect.y + head / 2 + 2, counter = seat.shade ? head - 3 : 0, left = rect.x + pad + 2 + counter;
    paintPlate(seat, rect);
    if (seat.shade) paintChecker(seat.shade, { x: rect.x + pad + 1, y: y - size / 2, w: size, h: size });
    const right = paintBadges(seat.badges ?? [], rect.x + rect.w - pad, y, size - 2);
    paintText(seat.name, left, y, { size, bold: true, colour: seat.active ? TONES.notice : TONES.normal, align: "left", most: right - left - 2 });
    things.paint(seat.shade ? left : rect.x + (rect.w - things.w) / 2, rect.y + head + 2);
  });
}

/** @param {Rect} table */
function paintFelt(table) {
  const radius = Math.min(table.w, table.h) * 0.46, rail = clamp(radius / 14, 9, 18), { x, y } = middle(table);
  const felt = context.createRadialGradient(x, y, 0, x, y, Math.max(table.w, table.h) * 0.6);
  felt.addColorStop(0, "#279561");
  felt.addColorStop(1, "#14603d");
  raisedRect(table, radius, gradient(table, "#6f4526", "#3d2412"));
  roundedRect(inset(table, rail), radius - rail, felt, "#0007", 3);
  roundedRect(inset(table, rail * 2.6), radius - rail * 2.6, "", "#ffffff14", 2);
}

// A table of large seats, in rows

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
export function measureRing(ring, space) {
  if (ring.children.length && ring.children.length <= SLOTS.tall.length && ring.children.every(isCompact)) return measureCompactRing(ring, space);
  const inner = ring.center, center = measure(inner, space), seats = measureChildren(ring, space);
  if (!seats.length) return measure(inner, { ...space, slack: Math.max(0, space.h - center.h) });
  const clear = padded(center, center.w + space.unit * 0.7, center.h + space.unit * 0.2);
  const rows = padded(down(seatRows(seats, clear, space), space.h), space.w, space.h);
  return box(rows.w, rows.h, (rect) => {
    const rim = Math.min(...seats.map((seat) => seat.h)) * 0.35, side = space.tall ? 2 : rim / 2;
    paintFelt({ x: rect.x + side, y: rect.y + rim, w: rect.w - 2 * side, h: rect.h - 2 * rim });
    rows.paint(rect.x, rect.y);
  });
}

// A table of compact seats: a few cards over a name plate, and a bet on the felt

/** By the number of other seats, where those on the left are, going up, in parts of the free width and height. An odd one is at the top. */
const SLOTS = {
  tall: [
    [], [], [[0.04, 0.1]], [[0, 0.17]], [[0, 0.76], [0.06, 0.08]], [[0, 0.76], [0, 0.15]], [[0, 0.76], [0, 0.2], [0.3, 0]],
    [[0, 1], [0, 0.72], [0, 0.17]], [[0, 1], [0, 0.72], [0, 0.2], [0.31, 0]],
  ],
  wide: [
    [], [], [[0.14, 0.03]], [[0, 0.42]], [[0, 0.62], [0.22, 0]], [[0.03, 0.85], [0.05, 0.08]], [[0.08, 0.95], [0, 0.3], [0.3, 0]],
    [[0.18, 1], [0, 0.48], [0.18, 0]], [[0.2, 1], [0, 0.64], [0.05, 0.1], [0.35, 0]],
  ],
};

/** Whether a seat holds only a row of cards and a steady column. @param {Wire.Widget} seat */
function isCompact(seat) {
  const [hand, lines, ...more] = childrenOf(seat);
  return seat.kind === "seat" && hand?.kind === "row" && lines?.kind === "column" && lines.steady && !more.length;
}

/** The sizes are the same whatever a seat holds, so that nothing moves as a hand goes on. @param {Wire.Seat} seat @param {Space} space */
function measureCompactSeat(seat, space) {
  const [hand, figures] = seat.children, cards = childrenOf(hand).filter((each) => each.kind === "card");
  const [first, ...notes] = childrenOf(figures).filter((each) => each.kind === "text");
  const size = clamp(space.unit * 0.25, 10, 16), cardSize = space.unit * (cards.some((card) => !card.minor) ? 1.08 : 0.78);
  const w = Math.max(size * 6.6, cardSize * (cards.length > 2 && !cards[0].minor ? 2.7 : 2.05)), above = cardSize * 1.12, plateHeight = size * 2.75;
  return box(w, above + plateHeight + size * 0.9, (rect) => {
    const plate = { x: rect.x, y: rect.y + above, w, h: plateHeight }, { x } = middle(plate), most = w - 10;
    places.push({ widget: seat, rect, spot: plate, space });
    cards.forEach((card, index) => {
      // Backs need no reading, and leave the felt free.
      const width = card.minor && card.face ? cardSize * 0.72 : cardSize, step = Math.min(width * (card.face ? 0.7 : 1.02), (w - width) / (cards.length - 1));
      context.globalAlpha = card.face === "empty" ? 0 : 1;
      measure({ ...card, minor: false }, { ...space, unit: width }).paint(x + (index - (cards.length - 1) / 2) * step - width / 2, plate.y - width * 1.12);
    });
    context.globalAlpha = 1;
    paintPlate(seat, plate);
    const out = cards.every((card) => card.face === "empty");
    paintText(seat.name, x, plate.y + size * 0.85, { size: size * 0.95, colour: seat.active ? TONES.notice : out ? "#8fa69a" : TONES.normal, most });
    paintText(first ? wording(first) : "", x, plate.y + size * 1.95, { size: size * 1.08, bold: true, colour: out ? "#8fa69a" : TONES.strong, most });
    (seat.badges ?? []).forEach((badge, row) => paintBadges([badge], plate.x + w + 2, plate.y - size * (0.8 + 1.2 * row), size * 0.75));
    const said = notes.filter(wording), note = said.map(wording).join(" · "), noteWidth = Math.min(w + 8, textWidth(note, size * 0.88, true) + 12);
    if (!note) return;
    roundedRect({ x: x - noteWidth / 2, y: plate.y + plateHeight - 2, w: noteWidth, h: size * 1.2 }, size, "#07140f", "#ffffff30");
    paintText(note, x, plate.y + plateHeight - 2 + size * 0.6, { size: size * 0.88, bold: true, colour: TONES[said[0].tone ?? "normal"], most: noteWidth - 6 });
  });
}

/** The area that two rectangles share. @param {Rect} a @param {Rect} b */
function overlap(a, b) {
  return Math.max(0, Math.min(a.x + a.w, b.x + b.w) - Math.max(a.x, b.x)) * Math.max(0, Math.min(a.y + a.h, b.y + b.h) - Math.max(a.y, b.y));
}

/** The free place for a bet that is nearest to straight in front of a seat. @param {Rect} seat @param {Rect[]} taken @param {Space} space */
function placeForBet(seat, taken, space) {
  const w = space.size * 4.9, h = space.size * 1.6, centre = middle(seat), isLeft = centre.x < space.w / 2;
  const inner = isLeft ? seat.x + seat.w + 3 : seat.x - w - 3, facing = centre.y < space.h / 2 ? seat.y + seat.h + 2 : seat.y - h - 2;
  const sides = [0.6, 0.3, 0.85, 0.1].map((part) => ({ x: inner, y: seat.y + seat.h * part - h / 2 }));
  const front = { x: centre.x - w / 2, y: facing }, corner = { x: inner, y: facing }, isAtASide = Math.abs(centre.x / space.w - 0.5) > 0.33;
  // In a near corner it lies over the seat's shoulder, since further in it would seem to be the neighbour's.
  const tucked = { x: inner + (isLeft ? -w : w) * 0.5, y: seat.y - h * 0.25 };
  const tried = (!isAtASide ? [front, { ...front, x: front.x + (isLeft ? -w : w) / 2 }, corner, ...sides] : seat.y + seat.h > space.h - 1 ? [tucked, corner] : [...sides, corner]).map((at) => ({ ...at, w, h }));
  const costs = tried.map((each) => sum(taken.filter((other) => other !== seat).map((other) => overlap(each, other))));
  return tried[costs.indexOf(Math.min(...costs))];
}

/** @type {Measure<Wire.Ring>} */
function measureCompactRing(ring, space) {
  const { w, h, tall, unit } = space, seats = ring.children.filter((each) => each.kind === "seat");
  const left = SLOTS[tall ? "tall" : "wide"][seats.length - 1];
  const slots = [[0.5, 1], ...left, ...(seats.length % 2 ? [] : [[0.5, 0]]), ...left.map(([x, y]) => [1 - x, y]).reverse()];
  const boxes = seats.map((seat) => measureCompactSeat(seat, space));
  const rects = boxes.map((each, at) => ({ x: 3 + slots[at][0] * (w - each.w - 6), y: slots[at][1] * (h - each.h), w: each.w, h: each.h }));
  // The center's largest part has a fixed place, and the others hang from it.
  const parts = (ring.center.kind === "column" ? ring.center.children : [ring.center]).map((each) => measure(each, space));
  const main = Math.max(0, parts.findIndex((each) => each.w * each.h === Math.max(...parts.map((part) => part.w * part.h))));
  const board = { x: (w - parts[main].w) / 2, y: h * (tall ? 0.465 : 0.44) - parts[main].h / 2, w: parts[main].w, h: parts[main].h };
  // Bets and the center's other parts need room above and below it.
  const lane = { x: w / 2 - unit, y: board.y - unit * 0.8, w: 2 * unit, h: board.h + unit * 2 };
  const crowded = board.w > w * 0.8 || rects.some((rect, at) => [inset(board, -2), lane, ...rects.slice(at + 1)].some((other) => overlap(rect, other)));
  return box(crowded ? w + 1 : w, h, ({ x, y }) => {
    const side = boxes[boxes.length - 1].w * (tall ? 0.14 : 0.4);
    paintFelt({ x: x + side, y: y + unit * 0.75, w: w - 2 * side, h: h - unit * 1.3 });
    const center = below(parts, 4), top = y + board.y - sum(parts.slice(0, main).map((each) => each.h + 4));
    places.push({ widget: ring.center, rect: { ...board, x: x + board.x, y: y + board.y }, spot: { ...board, x: x + board.x, y: y + board.y }, space });
    center.paint(x + (w - center.w) / 2, top);
    rects.forEach((rect, at) => boxes[at].paint(x + rect.x, y + rect.y));
    const forBets = { ...space, size: Math.min(space.size, Math.max(10, unit * 0.235)) };
    const taken = [...rects, board, { x: w / 2 - space.size * 4.5, y: board.y - space.size * 1.6, w: space.size * 9, h: board.h + space.size * 3.7 }];
    // Those at the ends have the fewest places for a bet, and choose first.
    for (const [at, rect] of [...rects.entries()].sort(([a], [b]) => Math.abs(slots[b][1] - 0.5) - Math.abs(slots[a][1] - 0.5))) {
      const pile = walk(seats[at]).find((each) => each.kind === "pile" && each.bet), bet = pile && measure(pile, forBets);
      const place = placeForBet(rect, taken, forBets), lean = Math.sign(Math.round(middle(rect).x - middle(place).x));
      taken.push(place);
      bet?.paint(x + place.x + ((place.w - bet.w) * (1 + lean)) / 2, y + place.y);
    }
  });
}
