// Paints shapes, text and single pieces on a canvas, each in a rectangle that it is given.

import { clamp, plainSuits, sum } from "./scene.js";

/** The colour of each tone of text. @type {Record<Wire.Line[1] & string, string>} */
export const TONES = {
  normal: "#f3efe2", quiet: "#b9d6c6", strong: "#ffffff",
  good: "#9cf5b2", bad: "#ffa89c", notice: "#ffd166",
};
/** The colour of the outline that each mark gives. @type {Record<string, string | undefined>} */
export const MARKS = { chosen: "#6fd3ff", target: "#9cf5b2", highlight: "#ffd166" };
export const OWNER_COLOURS = ["#2c66c4", "#c03a35", "#9a7410", "#7c45b5"];
export const OWNER_SYMBOLS = "●▲■◆";

const HEART = "M50 94C20 66 3 50 3 30C3 4 40-2 50 26C60-2 97 4 97 30C97 50 80 66 50 94Z";
/** Suits, stats and elements. Each is a colour and a path in a square of 100, so no font can make an emoji of it. */
const ICONS = new Map(Object.entries({
  h: ["#cf2530", HEART],
  d: ["#cf2530", "M50 0Q68 28 90 50Q68 72 50 100Q32 72 10 50Q32 28 50 0Z"],
  s: ["#1b1d24", "M50 0C70 26 95 38 95 59C95 80 66 86 55 68Q56 88 68 98H32Q44 88 45 68C34 86 5 80 5 59C5 38 30 26 50 0Z"],
  c: ["#1b1d24", "M36 40A22 22 0 1 1 64 40A22 22 0 1 1 55 68Q56 88 68 98H32Q44 88 45 68A22 22 0 1 1 36 40Z"],
  attack: ["#f0923a", "M96 4L92 28L48 68L58 80L50 88L36 74L14 96L4 86L26 64L12 50L20 42L32 52L72 8Z"],
  health: ["#f2545b", HEART],
  defense: ["#6aa7e8", "M50 2L92 16C92 60 80 82 50 98C20 82 8 60 8 16Z"],
  energy: ["#f2b90f", "M62 0L14 58H44L36 100L86 40H55Z"],
  time: ["#a78bfa", "M16 2H84V16L58 50L84 84V98H16V84L42 50L16 16Z"],
  hand: ["#e6e0cc", "M2 24L34 12V90L24 94ZM42 8H96V92H42Z"],
  deck: ["#9fc0d8", "M6 14H94V32H6ZM6 42H94V60H6ZM6 70H94V88H6Z"],
  fire: ["#ff9a3d", "M50 0C56 28 86 38 86 66C86 108 14 108 14 66C14 52 22 42 30 34Q32 48 40 50Q36 22 50 0Z"],
  water: ["#6fc3ff", "M50 0C64 28 84 44 84 66C84 108 16 108 16 66C16 44 36 28 50 0Z"],
  earth: ["#c9e07a", "M0 90L36 14L58 56L72 36L100 90Z"],
  ice: ["#dcf8ff", "M50 0L59 34L93 25L68 50L93 75L59 66L50 100L41 66L7 75L32 50L7 25L41 34Z"],
}).map(([name, [colour, path]]) => [name, { colour, path: new Path2D(path) }]));

// Shapes and words

/** @typedef {{x: number, y: number, w: number, h: number}} Rect */
/** @typedef {{size: number, colour?: string, bold?: boolean, align?: CanvasTextAlign, most?: number}} TextStyle */

/** What all painting and measuring of text goes to. @type {CanvasRenderingContext2D} */
export let context;

/** @param {CanvasRenderingContext2D} target */
export function paintOn(target) {
  context = target;
}

/** @param {Rect} rect @param {number} by @returns {Rect} */
export const inset = ({ x, y, w, h }, by) => ({ x: x + by, y: y + by, w: w - 2 * by, h: h - 2 * by });
/** @param {Rect} rect */
export const middle = ({ x, y, w, h }) => ({ x: x + w / 2, y: y + h / 2 });

/** Fills and outlines the present path. @param {string | CanvasGradient} colour @param {string} [edge] @param {number} [width] */
export function fillAndStroke(colour, edge, width = 1) {
  if (colour) {
    context.fillStyle = colour;
    context.fill();
  }
  if (edge) {
    context.strokeStyle = edge;
    context.lineWidth = width;
    context.stroke();
  }
}

/**
 * @param {Rect} rect @param {number} radius @param {string | CanvasGradient} colour
 * @param {string} [edge] @param {number} [width]
 */
export function roundedRect({ x, y, w, h }, radius, colour, edge, width) {
  context.beginPath();
  context.roundRect(x, y, w, h, Math.max(0, radius));
  fillAndStroke(colour, edge, width);
}

/** A rounded rectangle with a shadow. @param {Rect} rect @param {number} radius @param {string | CanvasGradient} colour */
export function raisedRect(rect, radius, colour) {
  roundedRect({ ...inset(rect, -0.5), y: rect.y + 1.5 }, radius, "#0005");
  roundedRect(rect, radius, colour, "#0005");
}

/** The empty place for a piece. @param {Rect} rect @param {number} radius */
const emptySlot = (rect, radius) => roundedRect(inset(rect, 0.5), radius, "#0000001f", "#ffffff26");

/**
 * @param {number} x @param {number} y @param {number} radius @param {string | CanvasGradient} colour
 * @param {string} [edge] @param {number} [width]
 */
export function circle(x, y, radius, colour, edge, width) {
  context.beginPath();
  context.arc(x, y, Math.max(0, radius), 0, 2 * Math.PI);
  fillAndStroke(colour, edge, width);
}

/** A fill that runs from one colour down to another. @param {Rect} rect @param {string} top @param {string} bottom */
export function gradient({ x, y, h }, top, bottom) {
  const fill = context.createLinearGradient(x, y, x, y + h);
  fill.addColorStop(0, top);
  fill.addColorStop(1, bottom);
  return fill;
}

/** Paints one of `ICONS`, centred on the point. @param {string} name @param {number} x @param {number} y @param {number} size */
function paintIcon(name, x, y, size) {
  const found = ICONS.get(name);
  if (!found) return;
  context.save();
  context.translate(x - size / 2, y - size / 2);
  context.scale(size / 100, size / 100);
  context.fillStyle = found.colour;
  context.fill(found.path);
  context.restore();
}

/** @param {number} size @param {boolean} [bold] */
const font = (size, bold) => `${bold ? 700 : 400} ${size}px system-ui, sans-serif`;

/** @param {string} text @param {number} size @param {boolean} [bold] */
export function textWidth(text, size, bold) {
  context.font = font(size, bold);
  return context.measureText(plainSuits(text)).width;
}

/**
 * Paints one line, whose middle is at `y`. Past `most` it is squeezed a little, and then cut short.
 * A closing number is kept, since it may be all that tells two names apart.
 * @param {string} text @param {number} x @param {number} y @param {TextStyle} style
 */
export function paintText(text, x, y, { size, colour = TONES.normal, bold, align = "center", most = 1e4 }) {
  const ending = /\s(\d{1,2})$/.exec(text)?.[1] ?? "", letters = [...text.slice(0, text.length - ending.length)];
  let shown = text;
  while (textWidth(shown, size, bold) > most * 1.2 && letters.pop()) shown = `${letters.join("")}…${ending}`;
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(plainSuits(shown), x, y + size * 0.35, Math.max(1, most));
}

/** Breaks text into lines at spaces. @param {string} text @param {number} width @param {number} size @param {boolean} [bold] */
export function wrapText(text, width, size, bold) {
  return text.split("\n").flatMap((part) => {
    /** @type {string[]} */
    const lines = [];
    for (const word of part.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && textWidth(longer, size, bold) <= width) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  });
}

/** @param {Wire.Widget} widget @param {Rect} rect @param {number} radius */
function paintMark({ mark }, rect, radius) {
  if (mark === "dim") roundedRect(rect, radius, "#0a1f1780");
  else if (mark && MARKS[mark]) roundedRect(rect, radius, mark === "target" ? "#9cf5b226" : "", MARKS[mark], mark === "chosen" ? 4 : 2.5);
}

// The pieces

/** @param {Rect} rect @param {number} radius @param {string} colour */
function paintBack(rect, radius, colour) {
  const side = Math.min(rect.w, rect.h), field = inset(rect, Math.max(2, side * 0.06));
  raisedRect(rect, radius, "#f3efe2");
  roundedRect(field, radius * 0.6, colour);
  context.save();
  context.clip();
  context.beginPath();
  for (let along = -field.h; along < field.w; along += Math.max(6, side / 6)) {
    context.moveTo(field.x + along, field.y);
    context.lineTo(field.x + along + field.h, field.y + field.h);
    context.moveTo(field.x + along + field.h, field.y);
    context.lineTo(field.x + along, field.y + field.h);
  }
  fillAndStroke("", "#ffffff38");
  context.restore();
}

/** @param {Wire.Card} card @param {Rect} rect */
export function paintCard(card, rect) {
  const { x, y, w, h } = rect, radius = w * 0.11, suit = card.suit ?? "";
  if (card.face === "empty") emptySlot(rect, radius);
  else if (card.face === "down") paintBack(rect, radius, "#9c2b35");
  else {
    raisedRect(rect, radius, gradient(rect, "#ffffff", "#f1ecdd"));
    const rank = card.rank === "T" ? "10" : card.rank ?? "", colour = ICONS.get(suit)?.colour;
    context.save();
    context.translate(x + w * 0.27, y + w * 0.28);
    context.scale(Math.min(1, (w * 0.45) / textWidth(rank, w * 0.44, true)), 1);
    paintText(rank, 0, 0, { size: w * 0.44, colour, bold: true });
    context.restore();
    paintIcon(suit, x + w * 0.25, y + w * 0.65, w * 0.27);
    paintIcon(suit, x + w * 0.64, y + h - w * 0.37, w * 0.54);
  }
  paintMark(card, rect, radius);
}

/** @param {Wire.Tile} tile @param {Rect} rect */
export function paintTile(tile, rect) {
  const { w } = rect, { x, y } = middle(rect), radius = w * 0.1, owner = (tile.owner ?? 0) % OWNER_COLOURS.length;
  const colour = OWNER_COLOURS[owner], small = Math.max(9, w * 0.15), corner = w * 0.35;
  if (tile.face === "down") paintBack(rect, radius, colour);
  else if (tile.face === "coin") {
    circle(x, y, w * 0.44, colour, TONES.notice, w * 0.07);
    paintText(OWNER_SYMBOLS[owner], x, y, { size: w * 0.4 });
  } else if (tile.face === "empty") {
    if (tile.on_board) roundedRect(rect, radius, "#00000040", "#ffffff33");
    else emptySlot(rect, radius);
    paintIcon(tile.element ?? "", x, y, w * 0.4);
  } else {
    raisedRect(rect, radius, colour);
    roundedRect(inset(rect, 2), radius - 1, gradient(rect, "#ffffff2e", "#0000002e"), "#ffffff55");
    [[0, -1], [1, 0], [0, 1], [-1, 0]].forEach(([across, down], side) => {
      paintText(tile.edges?.[side] ?? "", x + across * w * 0.31, y + down * w * 0.3, { size: w * 0.3, bold: true, colour: "#fff" });
    });
    paintText(OWNER_SYMBOLS[owner], x, y, { size: w * 0.16, colour: "#ffffff88" });
    if (tile.element) circle(x + corner * 0.92, y - corner * 0.92, w * 0.135, "#000a");
    paintIcon(tile.element ?? "", x + corner * 0.92, y - corner * 0.92, w * 0.19);
    if (tile.shift) {
      const style = { size: small, bold: true, colour: tile.shift > 0 ? TONES.good : TONES.notice };
      paintText(`${tile.shift > 0 ? "+" : "−"}${Math.abs(tile.shift)}`, x + corner * 0.9, y + corner, style);
    }
  }
  if (tile.face !== "coin") paintText(tile.label ?? "", x - corner, y - corner, { size: small, colour: "#ffffffaa" });
  paintMark(tile, rect, radius);
}

/** @param {Wire.Stat[]} stats @param {number} size */
const statsWidth = (stats, size) => sum(stats.map(([, value]) => size * 1.45 + textWidth(String(value), size, true)));

/** @param {Wire.Stat[]} stats @param {number} left @param {number} y @param {number} size */
function paintStats(stats, left, y, size) {
  stats.forEach(([kind, value, tone], index) => {
    const x = left + statsWidth(stats.slice(0, index), size);
    paintIcon(kind, x + size * 0.55, y, size * 0.9);
    paintText(String(value), x + size * 1.1, y, { size, bold: true, align: "left", colour: TONES[tone ?? "normal"] });
  });
}

/** @param {Wire.Figure} figure @param {Rect} rect */
export function paintFigure(figure, rect) {
  const { x, y, w, h } = rect, centre = middle(rect), size = clamp(Math.min(w / 7.5, h / 5), 11, 15);
  const ground = figure.place === "ground", most = w - 8, step = size * 1.2;
  if (figure.face === "empty") {
    emptySlot(rect, 8);
    paintText(figure.label ?? "", centre.x, centre.y, { size, colour: TONES.quiet });
    return paintMark(figure, rect, 8);
  }
  const colour = figure.face === "down" ? "#4b3f72" : ground ? "#6b5a25" : figure.far ? "#8c3630" : "#2a5c9c";
  raisedRect(rect, 8, ground ? colour : "#1d2530");
  if (ground) {
    paintText(`${figure.label ?? ""} ${figure.name ?? ""}`, centre.x, centre.y, { size, bold: true, most });
    return paintMark(figure, rect, 8);
  }
  const numbers = [figure.costs ?? [], figure.stats ?? []].filter((stats) => stats.length);
  const together = statsWidth(numbers.flat(), size) <= most;
  const footer = together ? [numbers.flat()] : numbers, bottom = y + h - footer.length * (step + 2) - 3;
  const whole = wrapText(figure.name ?? "", most * 1.1, size, true), fitting = Math.max(1, Math.floor((bottom - y - 4) / step));
  const name = whole.length <= fitting ? whole : [...whole.slice(0, fitting - 1), whole.slice(fitting - 1).join(" ")];
  const top = y + name.length * step + 6;
  context.beginPath();
  context.roundRect(x, y, w, top - y, [8, 8, 0, 0]);
  fillAndStroke(colour);
  name.forEach((line, row) => paintText(line, centre.x, y + 3 + (row + 0.5) * step, { size, bold: true, most }));
  const small = Math.max(10, size - 2), leading = small * 1.2;
  /** @param {string} text @param {string} colour */
  const linesOf = (text, colour) => (text ? wrapText(text, most, small).map((line) => [line, colour]) : []);
  const lines = [...linesOf((figure.notes ?? []).join(", "), TONES.notice), ...linesOf((figure.text ?? []).join(" "), TONES.normal)];
  lines.slice(0, Math.max(0, Math.floor((bottom - top - 2) / leading))).forEach(([line, colour], row, shown) => {
    const cut = row === shown.length - 1 && shown.length < lines.length ? "…" : "";
    paintText(line + cut, centre.x, top + 3 + (row + 0.5) * leading, { size: small, colour, most });
  });
  footer.forEach((stats, row) => {
    const fitted = Math.min(size + 1, (size * most) / statsWidth(stats, size));
    paintStats(stats, centre.x - statsWidth(stats, fitted) / 2, bottom + (row + 0.5) * (step + 2), fitted);
  });
  roundedRect(rect, 8, "", "#ffffff44");
  paintMark(figure, rect, 8);
}

/** @param {Wire.Banner} banner @param {Rect} rect @param {number} size */
export function paintBanner(banner, rect, size) {
  const stats = banner.stats ?? [], { y } = middle(rect), left = rect.x + rect.w - statsWidth(stats, size + 1) - 8;
  roundedRect(rect, rect.h / 2, "#07140fb3", banner.active ? TONES.notice : "#ffffff1f", banner.active ? 2 : 1);
  const colour = banner.active ? TONES.notice : TONES.normal;
  paintText(`${banner.name} ${banner.note ?? ""}`, rect.x + 14, y, { size, colour, bold: true, align: "left", most: left - rect.x - 20 });
  paintStats(stats, left, y, size + 1);
  paintMark(banner, rect, rect.h / 2);
}

/** For each value, its pips' places in a square of nine. */
const PIPS = ["", "4", "26", "246", "0268", "02468", "023568"];

/** @param {Wire.Die} die @param {Rect} rect */
export function paintDie(die, rect) {
  const { x, y } = middle(rect), dark = die.shade === "dark", colour = dark ? "#fff" : "#1b1d24";
  context.save();
  context.globalAlpha = die.used ? 0.5 : 1;
  raisedRect(rect, rect.w * 0.2, dark ? gradient(rect, "#44444f", "#1b1b21") : gradient(rect, "#fff", "#e4dcc4"));
  if (dark) roundedRect(rect, rect.w * 0.2, "", "#ffffff66");
  if (die.numeral) paintText(String(die.value ?? ""), x, y, { size: rect.w * 0.55, colour, bold: true, most: rect.w - 4 });
  for (const pip of die.numeral ? [] : [...(PIPS[die.value ?? 0] ?? "")].map(Number)) {
    circle(x + ((pip % 3) - 1) * rect.w * 0.26, y + (Math.floor(pip / 3) - 1) * rect.w * 0.26, rect.w * 0.09, colour);
  }
  context.restore();
}

/** @param {string | undefined} shade @param {Rect} rect @param {string} [label] */
export function paintChecker(shade, rect, label = "") {
  const { x, y } = middle(rect), radius = rect.w / 2 - 0.5, dark = shade === "dark";
  circle(x, y + 1.5, radius, "#0006");
  circle(x, y, radius, dark ? gradient(rect, "#4a4a55", "#17171c") : gradient(rect, "#fffdf5", "#d9cfb2"), dark ? "#9a9aa5" : "#7d7358");
  circle(x, y, radius * 0.66, "", dark ? "#ffffff2e" : "#0000002b", 1.5);
  paintText(label, x, y, { size: radius, bold: true, colour: dark ? "#fff" : "#1b1d24" });
}

/** @param {number} x @param {number} y @param {number} radius */
export function paintChip(x, y, radius) {
  circle(x, y + 2, radius, "#5c1519");
  circle(x, y, radius, "#cf3a40");
  context.setLineDash([radius * 0.42]);
  circle(x, y, radius * 0.8, "", "#fff", radius * 0.3);
  context.setLineDash([]);
}
