// Lays out a board of points, with its counters, its dice and its two players.

import { GAP, below, beside, box, down, measure, padded, places } from "./boxes.js";
import { MARKS, circle, context, fillAndStroke, gradient, inset, middle, paintChecker, paintText, raisedRect, roundedRect } from "./paint.js";

/** @import { Box, Measure, Space } from "./boxes.js" */
/** @import { Rect } from "./paint.js" */
/** Gives the part of a stack's strip that begins so far in from its edge. @typedef {(from: number, size: number) => Rect} Strip */

const FRAME = 16, SIDE_FRAME = 4;

/** Upright, the trays and the players lie above and below, which leaves all the width to the points. @type {Measure<Wire.Board>} */
export function measureBoard(board, space) {
  const { children } = board, { tall, size } = space, stacks = children.filter((child) => child.kind === "stack");
  const share = tall ? space.w * 0.5 - 10 : size * 8;
  const [far, near] = children.filter((child) => child.kind === "seat").map((seat) => measure(seat, { ...space, w: share + 10, share }));
  const loose = children.filter((child) => child.kind !== "stack" && child.kind !== "seat").map((child) => measure(child, { ...space, w: size * 9 }));
  /** @param {Wire.Stack[]} shown @param {number} w @param {number} h */
  const felt = (shown, w, h) => box(w, h, (rect) => paintBoard(shown, loose, rect, space));
  if (!near) return felt(stacks, space.w, space.h);
  if (!tall) {
    const side = Math.max(far.w, near.w), w = Math.min(space.w - side - GAP, space.h * 1.45), h = Math.min(space.h, w * 0.9);
    return beside([felt(stacks, w, h), padded(down([far, near], h), side, h)], GAP);
  }
  /** @param {Box} seat @param {boolean} isFar */
  const withTray = (seat, isFar) => beside([seat, box(space.w - seat.w - GAP, seat.h, (rect) => {
    const tray = stacks.find((stack) => stack.place === "tray" && (stack.grows === "down") === isFar);
    if (tray) paintStack(tray, (from, length) => ({ ...rect, x: rect.x + from, w: length }), rect.w, rect.h * 0.7, rect, space);
  })], GAP);
  const h = Math.min(space.h - far.h - near.h - 2 * GAP, space.w * 1.15);
  return below([withTray(far, true), felt(stacks.filter((stack) => stack.place !== "tray"), space.w, h), withTray(near, false)], GAP);
}

/** @param {Wire.Stack[]} stacks @param {Box[]} loose The dice, and then what else lies on the board. @param {Rect} rect @param {Space} space */
function paintBoard(stacks, [dice, ...others], rect, space) {
  const depth = rect.h / 2 - FRAME, free = (dice?.h ?? 0) / 2 + 3, barWidth = space.tall ? 0.6 : 1;
  raisedRect(rect, 8, gradient(rect, "#80522c", "#56341a"));
  for (const far of [true, false]) {
    const edge = stacks.filter((stack) => (stack.grows === "down") === far), bars = edge.filter((stack) => stack.place === "bar").length;
    const pitch = (rect.w - 2 * SIDE_FRAME) / (edge.length - bars * (1 - barWidth));
    let points = Number(far), next = rect.x + SIDE_FRAME;
    const strips = edge.map((stack) => {
      const x = next, w = stack.place === "bar" ? pitch * barWidth : pitch;
      next += w;
      /** @type {Strip} */
      const part = (from, h) => ({ x, y: far ? rect.y + FRAME + from : rect.y + rect.h - FRAME - from - h, w, h });
      if (!stack.place) paintPoint(part, depth, depth - free, ++points % 2 ? "#e3cf9f" : "#b5452f");
      return part;
    });
    edge.forEach((stack, index) => {
      const part = strips[index], { x, y } = middle(part(-FRAME, FRAME));
      const name = stack.place ? "" : String(stack.number || (stack.label ?? ""));
      paintText(name, x, y, { size: 11, colour: MARKS[stack.mark ?? ""] ?? "#f0dfc0", bold: Boolean(stack.mark) });
      paintStack(stack, part, depth - (stack.place === "tray" ? 0 : free), Math.min(pitch - 1, depth / 4.4), part(-FRAME, depth + FRAME), space);
    });
  }
  const centre = middle(rect), rest = beside(others, GAP);
  dice?.paint(centre.x + rect.w * 0.23 - dice.w / 2, centre.y - dice.h / 2);
  rest.paint(Math.max(rect.x + 8, centre.x - rect.w * 0.26 - rest.w / 2), centre.y - rest.h / 2);
}

/** @param {Strip} part @param {number} depth @param {number} length @param {string} colour */
function paintPoint(part, depth, length, colour) {
  const base = part(0, 0), tip = middle(part(length, 0));
  roundedRect(inset(part(0, depth), -0.3), 0, "#17603f");
  context.beginPath();
  context.moveTo(base.x + 1, base.y);
  context.lineTo(tip.x, tip.y);
  context.lineTo(base.x + base.w - 1, base.y);
  fillAndStroke(colour);
}

/** @param {Wire.Stack} stack @param {Strip} part @param {number} depth @param {number} side @param {Rect} rect @param {Space} space */
function paintStack(stack, part, depth, side, rect, space) {
  if (stack.place === "tray") roundedRect(inset(part(0, depth), 2), 7, "#2c1a0c", "#6b4424", 2);
  places.push({ widget: stack, rect, spot: paintCounters(stack, part, depth, side), space: { ...space, cell: side } });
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
      const piece = part(5 + index * slot, slot), [dx, dy] = piece.w > piece.h ? [6, 0.5] : [0.5, 6];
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
