// Boxes: what widgets are measured into, the ways to arrange them, and the painting of the whole.

import { isControl, sum } from "./scene.js";

/** @import { Rect } from "./paint.js" */
/**
 * What a widget may take. `unit` is about the width of a card, `size` that of the letters, `cell`
 * the side of a tile on a board, `share` a width to fill, and `slack` the height that a column may
 * spend on gaps. A `tall` table is seen upright. What is `seated` is a player's own.
 * @typedef {{
 *   w: number, h: number, unit: number, size: number, tall: boolean,
 *   kinds: Record<string, Measure<any> | undefined>, cell?: number, share?: number, slack?: number, seated?: boolean,
 * }} Space
 */
/** A size, and a way to paint at a place. @typedef {{w: number, h: number, paint: (x: number, y: number) => void}} Box */
/**
 * Where a widget was painted. `rect` is the part that can be tapped, and `spot` where pieces fly, or a clock runs.
 * @typedef {{widget: Wire.Widget, rect: Rect, spot: Rect, space: Space}} Place
 */
/** @template Kind @typedef {(widget: Kind, space: Space) => Box} Measure */

export const GAP = 6;
/** The least size of a target for a finger. */
export const THUMB = 40;
/** The places of the painting under way, the innermost last. @type {Place[]} */
export let places = [];
/** The id of a widget that keeps its place but is not painted. @type {string | undefined} */
let leftOut;

/** @param {number} w @param {number} h @param {(rect: Rect) => void} paint @returns {Box} */
export const box = (w, h, paint) => ({ w, h, paint: (x, y) => paint({ x, y, w, h }) });
/** @param {Box[]} boxes */
export const widest = (boxes) => Math.max(0, ...boxes.map((each) => each.w));
/** @param {Box[]} boxes */
export const tallest = (boxes) => Math.max(0, ...boxes.map((each) => each.h));
/** @param {Space} space */
export const lineHeight = (space) => Math.round(space.size * 1.25);

/** @param {Box[]} boxes @param {number} gap */
export function beside(boxes, gap) {
  const shown = boxes.filter((each) => each.w);
  return box(sum(shown.map((each) => each.w)) + gap * Math.max(0, shown.length - 1), tallest(boxes), ({ x, y, h }) => {
    for (const each of boxes) {
      each.paint(x, y + (h - each.h) / 2);
      x += each.w && each.w + gap;
    }
  });
}

/** @param {Box[]} boxes @param {number} gap @param {string} [align] */
export function below(boxes, gap, align) {
  return box(widest(boxes), sum(boxes.map((each) => each.h)) + gap * Math.max(0, boxes.length - 1), ({ x, y, w }) => {
    for (const each of boxes) {
      each.paint(align === "start" ? x : x + (w - each.w) / 2, y);
      y += each.h + gap;
    }
  });
}

/** A box centred in at least that size. @param {Box} inner @param {number} w @param {number} h */
export function padded(inner, w, h) {
  return box(Math.max(w, inner.w), Math.max(h, inner.h), (rect) => {
    inner.paint(rect.x + (rect.w - inner.w) / 2, rect.y + (rect.h - inner.h) / 2);
  });
}

/** Boxes spread from end to end of that width. @param {Box[]} boxes @param {number} w */
export const across = (boxes, w) => beside(boxes, Math.max(2, (w - sum(boxes.map((each) => each.w))) / Math.max(1, boxes.length - 1)));
/** Boxes spread from top to bottom of that height. @param {Box[]} boxes @param {number} h */
export const down = (boxes, h) => below(boxes, Math.max(2, (h - sum(boxes.map((each) => each.h))) / Math.max(1, boxes.length - 1)));

/** The box for a widget. One of an unknown kind is a column, or else its words. @param {Wire.Widget} widget @param {Space} space @returns {Box} */
export function measure(widget, space) {
  const ofKind = /** @type {Measure<any>} */ (space.kinds[widget.kind] ?? space.kinds["children" in widget ? "column" : "words"]);
  const inner = ofKind(widget, space);
  return box(inner.w, inner.h, (rect) => {
    if ((widget.id && !isControl(widget)) || "active" in widget) places.push({ widget, rect: { ...rect }, spot: rect, space });
    if (!leftOut || widget.id !== leftOut) inner.paint(rect.x, rect.y);
  });
}

/** @param {{children: Wire.Widget[]}} group @param {Space} space */
export const measureChildren = (group, space) => group.children.map((child) => measure(child, space));

/**
 * Paints a box, and gives the places of its widgets that have an id or are to act.
 * @param {Box} layout @param {number} x @param {number} y @param {string} [without]
 */
export function paintLayout(layout, x, y, without) {
  places = [];
  leftOut = without;
  layout.paint(x, y);
  return places;
}
