// The table's two canvases, and the queue of motions that play on them. Motions only replay the way to a scene that is already true.
//
// The table is painted only when it changes. What moves, or runs with a clock, is painted on a clear canvas above it.

import { measure, paintLayout } from "./boxes.js";
import { byId, contextOf, hasKeys, isBigScreen } from "./browser.js";
import { layOut } from "./layout.js";
import { PACE } from "./pace.js";
import { context, middle, paintClock, paintKey, paintOn } from "./paint.js";
import { clamp, isPiece, sum, withStandIns } from "./scene.js";
import { PLATE_RADIUS } from "./seats.js";

/** @import { Place } from "./boxes.js" */

// Painting

/** Where the latest painting put each widget, the innermost last. `rect` is in pixels, and `spot` is before the `zoom`. @type {Place[]} */
export let painted = [];
/** What is on the table's canvas. @type {{body?: Wire.Widget, without?: string, scene?: Wire.Scene}} */
let onTable = {};
let zoom = 1, tableWidth = 0, tableHeight = 0;

/** Has the table laid out anew when it is next painted. */
export function forgetLayout() {
  onTable = {};
}

/** Clears a canvas, at the screen's resolution, and directs painting to it. @param {HTMLElement} canvas @param {number} w @param {number} h */
export function startPainting(canvas, w, h, scale = 1) {
  const [width, height] = [w, h].map((size) => Math.round(size * devicePixelRatio)), old = /** @type {HTMLCanvasElement} */ (canvas);
  if (old.width !== width || old.height !== height) Object.assign(canvas, { width, height });
  paintOn(contextOf(canvas));
  context.resetTransform();
  context.clearRect(0, 0, width, height);
  context.scale(devicePixelRatio * scale, devicePixelRatio * scale);
}

/** Paints a scene's body as large as fits, but for one widget. @param {Wire.Widget} body @param {string} [without] */
function paintTable(body, without) {
  if (onTable.body === body && onTable.without === without) return;
  // From one motion of a scene to the next the table keeps its size, which also spares the browser a layout.
  const steady = Boolean(playing) && onTable.scene === playing?.scene;
  onTable = { body, without, scene: playing?.scene };
  if (!steady) ({ clientWidth: tableWidth, clientHeight: tableHeight } = byId("table"));
  const shorter = Math.min(tableWidth, tableHeight), margin = clamp(shorter / 90, 3, 8);
  // A large screen shows a smaller one's picture, enlarged.
  zoom = Math.max(1, shorter / (isBigScreen ? 470 : 600));
  startPainting(byId("table"), tableWidth, tableHeight);
  painted = [];
  if (shorter < 100) return;
  const layout = layOut(body, tableWidth / zoom - 2 * margin, tableHeight / zoom - 2 * margin, steady);
  // What is too large even at the smallest unit is shrunk as a whole.
  zoom = Math.min(zoom, tableWidth / layout.w, tableHeight / layout.h);
  context.scale(zoom, zoom);
  const places = paintLayout(layout, (tableWidth / zoom - layout.w) / 2, (tableHeight / zoom - layout.h) / 2, without);
  for (const { widget, rect } of hasKeys ? places : []) {
    if (!isPiece(widget) || widget.pick?.key?.length !== 1 || widget.pick.futile) continue;
    if (widget.kind === "stack") paintKey(widget.pick.key, middle(rect).x, rect.y + (widget.grows === "down" ? 8 : rect.h - 8));
    else paintKey(widget.pick.key, rect.x + 7, rect.y + rect.h - 6);
  }
  painted = places.map(({ rect, ...place }) => ({ ...place, rect: { x: rect.x * zoom, y: rect.y * zoom, w: rect.w * zoom, h: rect.h * zoom } }));
}

/** The running clocks: whose each is, how much of it is left, and its colour. @type {{name: string, share: number, colour: string}[]} */
let clocks = [];
/** The piece under a finger, and where that is on the canvas. @typedef {{piece: Wire.Widget, from: Place, x: number, y: number}} Dragged */
/** @type {Dragged | undefined} */
let dragged;

/** @param {typeof clocks} running */
export function setClocks(running) {
  const changed = clocks.length || running.length;
  clocks = running;
  if (changed && onTable.body) paintFrame(onTable.body);
}

/** @param {Dragged | undefined} held */
export function setDragged(held) {
  dragged = held;
  if (onTable.body) paintFrame(onTable.body);
}

/** @param {Wire.Widget} piece @param {Place} place Gives its size. @param {{x: number, y: number}} centre */
function paintPiece(piece, place, { x, y }, width = 1) {
  const drawn = measure(piece.kind === "card" && place.widget.kind === "card" ? { ...piece, minor: place.widget.minor } : piece, place.space);
  context.save();
  context.transform(width, 0, 0, 1, x, y);
  paintLayout(drawn, -drawn.w / 2, -drawn.h / 2);
  context.restore();
}

/** @param {string | undefined} id */
const placeOf = (id) => painted.find((place) => id && place.widget.id === id);

/** Paints the present motion as far as it has come, or else this body. @param {Wire.Widget} body */
export function paintFrame(body) {
  const motion = playing?.motion, progress = motion ? elapsed / duration(motion) : 0, turned = motion?.kind === "flip" ? motion.target : undefined;
  paintTable((turned && progress > 0.5 ? playing?.after : playing?.before) ?? body, turned);
  startPainting(byId("moving"), tableWidth, tableHeight, zoom);
  for (const { widget, spot } of motion ? [] : painted) {
    const clock = "active" in widget && widget.active && clocks.find(({ name }) => widget.name === name);
    if (clock) paintClock(spot, widget.kind === "seat" ? PLATE_RADIUS : spot.h / 2, clock.share, clock.colour);
  }
  if (dragged) paintPiece(dragged.piece, dragged.from, { x: dragged.x / zoom, y: dragged.y / zoom });
  const flipping = placeOf(turned), eased = progress * progress * (3 - 2 * progress);
  if (flipping) paintPiece(flipping.widget, flipping, middle(flipping.spot), Math.max(0.02, Math.abs(1 - 2 * progress)));
  for (const { piece, source, target } of playing?.flights ?? []) {
    const start = placeOf(source), end = placeOf(target);
    if (!piece || !start || !end) continue;
    const from = middle(start.spot), to = middle(end.spot);
    paintPiece(piece, end, { x: from.x + (to.x - from.x) * eased, y: from.y + (to.y - from.y) * eased });
  }
}

// The queue of motions

/**
 * A motion and its scene. `flights` are the moves that it plays at once. `own` marks a flip that answers the person's pick.
 * @typedef {{scene: Wire.Scene, motion: Wire.Motion, flights: Wire.Motion[], own: boolean}} Queued
 */

/** @type {Queued[]} */
let queue = [];
/** The first of the queue, with its scene's body before and after it. @type {Queued & {before: Wire.Widget, after: Wire.Widget} | undefined} */
export let playing;
let elapsed = 0, lastFrame = 0, frameRequest = 0, onNextMotion = () => {};
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {Wire.Motion} motion */
const duration = (motion) => Math.min(motion.seconds || (PACE[motion.kind] ?? PACE.hold), PACE.longest);
/** @param {Wire.Motion | undefined} motion */
const movesABet = (motion) => motion?.piece?.kind === "pile" && motion.piece.bet;

/** Makes one motion of each run of bets that go to one place. Each bet leaves its seat as it sets off. @param {Wire.Motion[]} motions */
function gathered(motions) {
  /** @type {Wire.Motion[][]} */
  const runs = [];
  for (const motion of motions) {
    const run = runs.at(-1);
    if (run && movesABet(motion) && movesABet(run[0]) && run[0].target === motion.target) run.push(motion);
    else runs.push([motion]);
  }
  return runs.map((run) => {
    if (!movesABet(run[0])) return { motion: run[0], flights: run[0].kind === "move" ? run : [] };
    const emptied = run.map(({ source }) => /** @type {Wire.Pile} */ ({ kind: "pile", id: source, count: 0, bet: true }));
    return { motion: { ...run[0], seconds: PACE.gather, stand_ins: [...emptied, ...run.flatMap((each) => each.stand_ins ?? [])] }, flights: run };
  });
}

/**
 * Adds a scene's motions to the queue. `redraw` is called whenever one has ended.
 * @param {Wire.Scene} scene @param {{newPage: boolean, answer: boolean}} about @param {() => void} redraw
 */
export function queueMotions(scene, { newPage, answer }, redraw) {
  onNextMotion = redraw;
  if (document.hidden || newPage) queue = [];
  if (!queue.length) elapsed = 0;
  const kept = (document.hidden ? [] : scene.motions ?? []).filter((motion) => motion.essential || !reducedMotion.matches);
  queue.push(...gathered(kept).map((each) => ({ ...each, scene, own: answer && each.motion.kind === "flip" })));
  updatePlaying();
  if (queue.length && !frameRequest) {
    lastFrame = performance.now();
    frameRequest = requestAnimationFrame(advance);
  }
}

/** Makes `playing` the first of the queue, and says whether that changed it. */
function updatePlaying() {
  const first = queue.at(0);
  if (first?.motion === playing?.motion) return false;
  const [now, ...later] = queue.filter((each) => each.scene === first?.scene);
  // Until their turn, bets lie where their own stand-ins put them.
  const waiting = later.flatMap(({ motion, flights }) => (movesABet(motion) ? flights : [motion]));
  playing = first && { ...first, before: withStandIns(first.scene.body, [now.motion, ...waiting]), after: withStandIns(first.scene.body, waiting) };
  return true;
}

/** Plays one frame. */
function advance() {
  const now = performance.now(), backlog = sum(queue.filter(({ scene }) => scene !== queue[0].scene).map(({ motion }) => duration(motion)));
  elapsed += clamp((now - lastFrame) / 1000, 0, PACE.longestFrame) * Math.max(1, backlog / PACE.backlog);
  lastFrame = now;
  while (queue.length && elapsed >= duration(queue[0].motion)) elapsed -= duration(queue.splice(0, 1)[0].motion);
  frameRequest = queue.length ? requestAnimationFrame(advance) : 0;
  if (updatePlaying()) onNextMotion();
  else if (playing && playing.motion.kind !== "hold" && onTable.body) paintFrame(playing.before);
}

/** Ends all motions. Says whether that has spent a tap on the table, as it does unless they were one's own flips. */
export function skipMotions() {
  const spent = queue.some(({ own }) => !own);
  queue = [];
  if (updatePlaying()) onNextMotion();
  return spent;
}
