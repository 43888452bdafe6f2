// The table's canvas, and the queue of motions that play on it. Motions only replay the way to a scene that is already true.

import { byId, contextOf } from "./browser.js";
import { layOut, measure, paintLayout } from "./layout.js";
import { PACE } from "./pace.js";
import { context, middle, paintOn } from "./paint.js";
import { clamp, sum, withStandIns } from "./scene.js";

/** @import { Box, Place } from "./layout.js" */

// Painting

/** Where the latest painting put each widget, the innermost last. @type {Place[]} */
export let painted = [];
/** @type {WeakMap<Wire.Widget, Box>} */
let layouts = new WeakMap();

/** Drops the cached layouts, which fit only one size of canvas. */
export function forgetLayouts() {
  layouts = new WeakMap();
}

/** Clears a canvas, at the screen's resolution, and directs painting to it. @param {string} id @param {number} w @param {number} h */
export function startPainting(id, w, h) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const [width, height] = [w, h].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  paintOn(contextOf(canvas));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, w, h);
}

/** Paints a scene's body as large as fits. @param {Wire.Widget} body @param {Parameters<typeof paintLayout>[3]} [flip] */
export function paintTable(body, flip) {
  const { clientWidth: w, clientHeight: h } = byId("table"), margin = clamp(Math.min(w, h) / 60, 4, 14);
  startPainting("table", w, h);
  painted = [];
  if (Math.min(w, h) < 100) return;
  const layout = layouts.get(body) ?? layOut(body, w - 2 * margin, h - 2 * margin);
  layouts.set(body, layout);
  // What is too large even at the smallest unit is shrunk as a whole.
  const zoom = Math.min(1, w / layout.w, h / layout.h);
  context.scale(zoom, zoom);
  painted = paintLayout(layout, (w / zoom - layout.w) / 2, (h / zoom - layout.h) / 2, flip).map(({ rect, ...place }) => (
    { ...place, rect: { x: rect.x * zoom, y: rect.y * zoom, w: rect.w * zoom, h: rect.h * zoom } }
  ));
}

/** Paints a motion as far as it has come. @param {Playing} now */
export function paintMotion({ motion, before, after }) {
  const progress = elapsed / duration(motion);
  if (motion.kind === "flip") {
    return paintTable(progress > 0.5 ? after : before, { id: motion.target, width: Math.max(0.02, Math.abs(1 - 2 * progress)) });
  }
  paintTable(before);
  const [source, target] = [motion.source, motion.target].map((id) => painted.find((place) => place.widget.id === id));
  if (motion.kind !== "move" || !motion.piece || !source || !target) return;
  const piece = measure(motion.piece, target.space), eased = progress * progress * (3 - 2 * progress);
  const from = middle(source.spot), to = middle(target.spot);
  paintLayout(piece, from.x + (to.x - from.x) * eased - piece.w / 2, from.y + (to.y - from.y) * eased - piece.h / 2);
}

// The queue of motions

/**
 * A motion, with its scene, and that scene's body before and after it.
 * @typedef {{scene: Wire.Scene, motion: Wire.Motion, before: Wire.Widget, after: Wire.Widget}} Playing
 */

/** @type {{scene: Wire.Scene, motion: Wire.Motion}[]} */
let queue = [];
/** The first motion of the queue. @type {Playing | undefined} */
export let playing;
let elapsed = 0, lastFrame = 0, frameRequest = 0, onNextMotion = () => {};
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

/** @param {Wire.Motion} motion */
const duration = (motion) => Math.min(motion.seconds || (PACE[motion.kind] ?? PACE.hold), PACE.longest);

/**
 * Adds a scene's motions to the queue. `redraw` is called whenever one has ended.
 * @param {Wire.Scene} scene @param {boolean} newPage @param {() => void} redraw
 */
export function queueMotions(scene, newPage, redraw) {
  onNextMotion = redraw;
  if (document.hidden || newPage) queue = [];
  if (!queue.length) elapsed = 0;
  const kept = (document.hidden ? [] : scene.motions ?? []).filter((motion) => motion.essential || !reducedMotion.matches);
  queue.push(...kept.map((motion) => ({ scene, motion })));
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
  const motions = queue.filter((each) => each.scene === first?.scene).map((each) => each.motion);
  playing = first && { ...first, before: withStandIns(first.scene.body, motions), after: withStandIns(first.scene.body, motions.slice(1)) };
  return true;
}

/** Plays one frame. */
function advance() {
  const now = performance.now(), backlog = sum(queue.map(({ motion }) => duration(motion))) - elapsed;
  elapsed += clamp((now - lastFrame) / 1000, 0, PACE.longestFrame) * Math.max(1, backlog / PACE.backlog);
  lastFrame = now;
  while (queue.length && elapsed >= duration(queue[0].motion)) elapsed -= duration(queue.splice(0, 1)[0].motion);
  frameRequest = queue.length ? requestAnimationFrame(advance) : 0;
  if (updatePlaying()) onNextMotion();
  else if (playing && playing.motion.kind !== "hold") paintMotion(playing);
}

/** Ends all motions. Says whether there were any, in which case the tap or key is spent. */
export function skipMotions() {
  queue = [];
  const skipped = updatePlaying();
  if (skipped) onNextMotion();
  return skipped;
}
