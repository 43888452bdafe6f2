// Paints a figure: a card with a name, and a picture that is made from its emblems and that name.

import {
  ICONS, TONES, circle, context, emptySlot, fillAndStroke, gradient, inset, middle, paintIcon, paintMark, paintStats, paintText,
  raisedRect, roundedRect, statsWidth, wrapText,
} from "./paint.js";
import { clamp } from "./scene.js";

/** @import { Rect } from "./paint.js" */

/** The emblems that colour a whole card, with their hues. @type {Record<string, number | undefined>} */
const HUES = { fire: 8, blast: 26, lightning: 48, earth: 80, arrow: 168, ice: 188, water: 212, moon: 252, poison: 284, mushroom: 330 };
/** The emblems of things, which are shown as themselves. All else is a creature. */
const THINGS = ["wall", "gem", "gear", "flag", "star"];

/** The same number for the same name. @param {string} name */
const seedOf = (name) => [...name].reduce((seed, letter) => Math.imul(seed ^ letter.charCodeAt(0), 16777619) >>> 0, 2166136261);

/** @param {number} x @param {number} y @param {number} across @param {number} down @param {string} colour @param {string} [edge] */
function ellipse(x, y, across, down, colour, edge) {
  context.beginPath();
  context.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  fillAndStroke(colour, edge, 3);
}

/** A creature in a square of 100 around the origin. @param {string[]} emblems @param {number} seed @param {(light: number) => string} tint */
function paintCreature(emblems, seed, tint) {
  const sprout = emblems.includes("leaf"), edge = tint(14);
  const wide = sprout ? 23 : 30 + ((seed >>> 4) % 14), tall = sprout ? 26 : 26 + ((seed >>> 8) % 9), y = 42 - tall, top = y - tall;
  for (const side of [-1, 1]) {
    context.save();
    context.scale(side, 1);
    if (emblems.includes("wing")) paintIcon("wing", -wide - 10, y - 14, 42);
    ellipse(wide * 0.5, 43, 10, 6, tint(36), edge);
    if (!sprout && seed & 1) ellipse(wide * 0.6, top + 2, 7 + (seed & 6) / 2, 13, tint(48), edge);
    context.restore();
  }
  if (sprout) {
    roundedRect({ x: -2.5, y: top - 16, w: 5, h: 20 }, 2, tint(58));
    paintIcon("leaf", 12, top - 26, 30);
  }
  ellipse(0, y, wide, tall, tint(58), edge);
  if (!sprout && seed & 8) for (const x of [-0.7, 0.7]) circle(x * wide, y + tall * 0.25, 4.5, tint(84));
  if (emblems.includes("mushroom")) paintIcon("mushroom", 0, top - 8, 36);
  for (const side of [-1, 1]) {
    circle(side * wide * 0.4, y - tall * 0.2, 9, "#fff", edge, 1.5);
    circle(side * wide * 0.4 + ((seed >>> 12) % 5) - 2, y - tall * 0.2 + 1, 4.2, "#14161c");
  }
  if (sprout) return;
  context.beginPath();
  context.arc(0, y + tall * 0.25, wide * 0.3, 0, Math.PI);
  fillAndStroke(edge);
}

/** @param {Wire.Figure} figure @param {Rect} rect @param {(light: number) => string} tint */
function paintPortrait({ name = "", emblems = [], face }, rect, tint) {
  const { x, y } = middle(rect), side = Math.min(rect.w * 0.8, rect.h), thing = THINGS.find((each) => emblems.includes(/** @type {any} */ (each)));
  if (face === "down") return paintText("?", x, y, { size: side * 0.8, bold: true, colour: tint(70) });
  circle(x, y, side * 0.5, "#ffffff1f");
  if (thing) paintIcon(thing, x, y, side * 0.68);
  else {
    context.save();
    context.translate(x, y - side * 0.04);
    context.scale(side / 100, side / 100);
    paintCreature(emblems, seedOf(name), tint);
    context.restore();
  }
  const badge = clamp(rect.w * 0.17, 13, 24);
  emblems.filter((each) => each !== thing && each !== "leaf" && ICONS.has(each)).slice(0, Math.max(1, rect.h / (badge + 1))).forEach((each, row) => {
    const across = rect.x + rect.w - badge / 2 - 1, down = rect.y + (row + 0.5) * (badge + 1);
    circle(across, down, badge / 2, "#000a");
    paintIcon(each, across, down, badge * 0.68);
  });
}

/** @param {Wire.Figure} figure @param {Rect} rect */
export function paintFigure(figure, rect) {
  const { x, y, w, h } = rect, centre = middle(rect), size = clamp(Math.min(w / 7.8, h / 6), 10, 15), most = w - 8, step = size * 1.15;
  if (figure.face === "empty") {
    emptySlot(rect, 8);
    paintText(figure.label ?? "", centre.x, centre.y, { size, colour: TONES.quiet });
  } else if (figure.place === "ground") {
    raisedRect(rect, 8, gradient(rect, "#7d6829", "#584818"));
    paintText(`${figure.label ?? ""} ${figure.name ?? ""}`, centre.x, centre.y, { size: size + 1, bold: true, most });
  } else {
    const { name = "", emblems = [], costs = [], stats = [] } = figure, element = HUES[emblems[0]];
    const hue = figure.face === "down" ? 255 : element ?? seedOf(name) % 360, vivid = element === undefined ? 32 : 68;
    /** @param {number} light */
    const tint = (light) => `hsl(${hue}, ${emblems[0] === "rock" ? 6 : vivid}%, ${light}%)`;
    raisedRect(rect, 8, figure.place === "hand" ? "#e9dfc2" : figure.far ? "#e0665c" : "#5b9be6");
    roundedRect(inset(rect, 2), 6, gradient(rect, tint(32), tint(15)));

    const whole = wrapText(name, most * 1.12, size, true), names = whole.length > 2 ? [whole[0], whole.slice(1).join(" ")] : whole;
    const rows = (statsWidth([...costs, ...stats], size) <= most * (h > 100 ? 1 : 1.25) ? [[...costs, ...stats]] : [costs, stats]).filter((row) => row.length);
    const top = y + 5 + names.length * step, bottom = y + h - 3 - rows.length * (step + 2), small = Math.max(10, size - 2);
    // Small cards leave their text to the detail, but for what has changed them.
    const said = h > 150 ? [...(figure.notes ?? []), ...(figure.text ?? [])].join(" · ") : figure.notes?.find((note) => note.startsWith("+")) ?? "";
    const all = said ? wrapText(said, most, small) : [], lines = all.slice(0, Math.max(1, (bottom - top) * 0.42 / step));
    const words = bottom - lines.length * step;
    // Where there is no room between the name and the numbers, the picture lies faintly behind them.
    const isCramped = words - top < 24;
    context.globalAlpha = isCramped ? 0.45 : 1;
    paintPortrait(figure, isCramped ? inset(rect, 3) : { x: x + 3, y: top, w: w - 6, h: words - top - 1 }, tint);
    context.globalAlpha = 1;
    names.forEach((line, row) => paintText(line, centre.x, y + 4 + (row + 0.5) * step, { size, bold: true, colour: "#fff", most }));
    lines.forEach((line, row) => {
      const cut = row === lines.length - 1 && lines.length < all.length ? "…" : "";
      paintText(line + cut, centre.x, words + (row + 0.4) * step, { size: small, most });
    });
    roundedRect({ x: x + 2, y: bottom, w: w - 4, h: y + h - 2 - bottom }, 6, rows.length ? "#000a" : "");
    rows.forEach((row, index) => {
      const fitted = Math.min(size + 1, (size * most) / statsWidth(row, size));
      paintStats(row, centre.x - statsWidth(row, fitted) / 2, bottom + (index + 0.5) * (step + 2) + 0.5, fitted);
    });
  }
  paintMark(figure, rect, 8);
}
