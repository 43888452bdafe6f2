// Paints shapes, text and single pieces on a canvas, each in a rectangle that it is given.

import { plainSuits, sum } from "./scene.js";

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
/** Suits, stats and emblems. Each is a colour and a path in a square of 100, so no font can make an emoji of it. */
export const ICONS = new Map(Object.entries({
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
  fire: ["#ff7a45", "M50 0C56 28 86 38 86 66C86 108 14 108 14 66C14 52 22 42 30 34Q32 48 40 50Q36 22 50 0Z"],
  water: ["#6fc3ff", "M50 0C64 28 84 44 84 66C84 108 16 108 16 66C16 44 36 28 50 0Z"],
  earth: ["#c9e07a", "M0 90L36 14L58 56L72 36L100 90Z"],
  ice: ["#dcf8ff", "M50 0L59 34L93 25L68 50L93 75L59 66L50 100L41 66L7 75L32 50L7 25L41 34Z"],
  lightning: ["#ffd93b", "M62 0L14 58H44L36 100L86 40H55Z"],
  rock: ["#a9a39a", "M4 86L14 40L42 12L76 22L96 60L88 86Z"],
  blast: ["#ffab40", "M50 0L60 28L88 12L74 40L100 50L74 60L88 88L60 73L50 100L40 73L12 88L26 60L0 50L26 40L12 12L40 28Z"],
  poison: ["#d58cf5", "M38 2H62V34L92 84Q96 98 82 98H18Q4 98 8 84L38 34Z"],
  moon: ["#8f86e0", "M62 2A48 48 0 1 0 96 66A38 38 0 0 1 62 2Z"],
  mushroom: ["#f08bb0", "M2 56C2-10 98-10 98 56H62L66 96H34L38 56Z"],
  arrow: ["#9fe0d8", "M98 2L88 52L74 36L14 96L4 86L64 26L48 12Z"],
  leaf: ["#7ed957", "M6 96C-4 36 40 4 96 4C96 60 66 94 22 86Z"],
  wall: ["#d19a6a", "M0 12H46V36H0ZM52 12H100V36H52ZM0 41H22V65H0ZM28 41H72V65H28ZM78 41H100V65H78ZM0 70H46V94H0ZM52 70H100V94H52Z"],
  wing: ["#d9efff", "M98 84C60 100 40 84 34 72L48 70C26 66 16 56 12 44L30 46C10 36 2 24 2 8C50 22 92 30 98 84Z"],
  spade: ["#c7a276", "M34 0H66V12H56V46H78V70Q74 90 50 100Q26 90 22 70V46H44V12H34Z"],
  swarm: ["#f5c66b", "M30 26a20 20 0 1 1 0 1ZM4 72a20 20 0 1 1 0 1ZM56 72a20 20 0 1 1 0 1Z"],
  gem: ["#6ee7c8", "M24 10H76L100 38L50 96L0 38Z"],
  gear: ["#b7c4d1", "M40 0H60L64 18L70 22L88 16L98 34L85 46V54L98 66L88 84L70 78L64 82L60 100H40L36 82L30 78L12 84L2 66L15 54V46L2 34L12 16L30 22L36 18ZM34 50a16 16 0 1 0 0-1Z"],
  star: ["#ffe08a", "M50 2L63 36L99 38L71 61L80 96L50 76L20 96L29 61L1 38L37 36Z"],
  flag: ["#e8c15a", "M12 0H22V6H94L74 32L94 58H22V100H12Z"],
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
  // Older phones have no `roundRect`. The path runs clockwise from the top's middle, as a clock does.
  const corner = Math.max(0, Math.min(radius, w / 2, h / 2));
  context.beginPath();
  context.moveTo(x + w / 2, y);
  context.arcTo(x + w, y, x + w, y + h, corner);
  context.arcTo(x + w, y + h, x, y + h, corner);
  context.arcTo(x, y + h, x, y, corner);
  context.arcTo(x, y, x + w, y, corner);
  context.closePath();
  fillAndStroke(colour, edge, width);
}

/** A rounded rectangle with a shadow. @param {Rect} rect @param {number} radius @param {string | CanvasGradient} colour */
export function raisedRect(rect, radius, colour) {
  roundedRect({ ...inset(rect, -0.5), y: rect.y + 1.5 }, radius, "#0005");
  roundedRect(rect, radius, colour, "#0005");
}

/** The empty place for a piece. @param {Rect} rect @param {number} radius */
export const emptySlot = (rect, radius) => roundedRect(inset(rect, 0.5), radius, "#0000001f", "#ffffff26");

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
export function paintIcon(name, x, y, size) {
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
const font = (size, bold) => `${bold ? 700 : 400} ${size}px -apple-system, "Segoe UI", Roboto, system-ui, sans-serif`;
/** The widths of texts in letters of 100 pixels. A layout asks for each at many sizes. @type {Map<string, number>} */
const textWidths = new Map();

/** @param {string} text @param {number} size @param {boolean} [bold] */
export function textWidth(text, size, bold) {
  const key = `${Number(bold ?? 0)}${text}`;
  if (textWidths.size > 5000) textWidths.clear();
  if (!textWidths.has(key)) {
    context.font = font(100, bold);
    textWidths.set(key, context.measureText(plainSuits(text)).width);
  }
  return ((textWidths.get(key) ?? 0) * size) / 100;
}

/**
 * Paints one line, whose middle is at `y`. Past `most` it gets a little smaller, and is then cut short.
 * An amount is never cut. Nor is a name's closing number, which may be all that tells two apart.
 * @param {string} text @param {number} x @param {number} y @param {TextStyle} style
 */
export function paintText(text, x, y, { size, colour = TONES.normal, bold, align = "center", most = 1e4 }) {
  if (!text) return;
  const ending = /\s(\d{1,2})$/.exec(text)?.[1] ?? "", letters = /\d,\d{3}/.test(text) ? [] : [...text.slice(0, text.length - ending.length)];
  let shown = text;
  while (textWidth(shown, size, bold) > most * 1.25 && letters.pop()) shown = `${letters.join("")}…${ending}`;
  const fitted = textWidth(shown, size, bold) > most * 1.05 ? size * 0.9 : size;
  context.font = font(Math.round(fitted * 2) / 2, bold);
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(plainSuits(shown), x, y + fitted * 0.35, Math.max(1, most));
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
export function paintMark({ mark }, rect, radius) {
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
export const statsWidth = (stats, size) => sum(stats.map(([, value]) => size * 1.45 + textWidth(String(value), size, true)));

/** @param {Wire.Stat[]} stats @param {number} left @param {number} y @param {number} size */
export function paintStats(stats, left, y, size) {
  stats.forEach(([kind, value, tone], index) => {
    const x = left + statsWidth(stats.slice(0, index), size);
    paintIcon(kind, x + size * 0.55, y, size * 0.9);
    paintText(String(value), x + size * 1.1, y, { size, bold: true, align: "left", colour: TONES[tone ?? "normal"] });
  });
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

const CHIP_COLOURS = ["#3b82d6", "#cf3a40", "#2b2d35", "#8b4fd0", "#d9930d"];

/** A heap of chips, whose colour and height tell its size. @param {number} count @param {number} x @param {number} y @param {number} radius */
export function paintChips(count, x, y, radius) {
  const digits = String(count).length, colour = CHIP_COLOURS[(digits - 1) % CHIP_COLOURS.length], step = radius * 0.24;
  const height = Math.min(digits, 3), top = y - (height * step) / 2;
  for (let level = height; level >= 0; level--) circle(x, top + level * step, radius, colour, level ? "#fff9" : "#0008", 0.8);
  context.setLineDash([radius * 0.42]);
  circle(x, top, radius * 0.8, "", "#fff", radius * 0.3);
  context.setLineDash([]);
}

/** The part of a plate's outline that stands for the time left. @param {Rect} rect @param {number} radius @param {number} share @param {string} colour */
export function paintClock(rect, radius, share, colour) {
  const length = 2 * (rect.w + rect.h) - (8 - 2 * Math.PI) * Math.min(radius, rect.h / 2);
  roundedRect(rect, radius, "", "#22322c", 4);
  context.setLineDash([0, length * (1 - share), length * share, 0]);
  roundedRect(rect, radius, "", colour, 4);
  context.setLineDash([]);
}

/** The key that picks a piece. @param {string} key @param {number} x @param {number} y */
export function paintKey(key, x, y) {
  roundedRect({ x: x - 8, y: y - 8, w: 16, h: 16 }, 4, "#101a17e6", "#ffffff66");
  paintText(key, x, y, { size: 11, colour: TONES.notice });
}

const SERIES_COLOURS = ["#ffd166", "#6fc3ff", "#ff8a80", "#9cf5b2", "#d5a6ff", "#ffab40", "#ffffff", "#4dd0c4", "#f48fb1"];

/** @param {Wire.Chart} chart @param {Rect} rect */
export function paintChart({ series, label = "", first = 0 }, rect) {
  const values = series.flatMap((each) => each.values).filter((value) => value !== undefined), size = 12, colour = TONES.quiet;
  const [low, high] = [Math.min, Math.max].map((keep) => values.reduce((kept, value) => keep(kept, value), values[0] ?? 0));
  const steps = Math.max(2, ...series.map((each) => each.values.length)) - 1, columns = Math.max(1, Math.floor(rect.w / 105));
  const ticks = [high, (low + high) / 2, low].map((value) => value.toLocaleString("en", { maximumFractionDigits: high - low > 20 ? 0 : 2 }));
  const left = Math.max(...ticks.map((tick) => textWidth(tick, size))) + 8, legend = Math.ceil(series.length / columns) * 18;
  const plot = { x: rect.x + left, y: rect.y + 8, w: rect.w - left - 4, h: rect.h - legend - 34 }, under = plot.y + plot.h + 13;
  ticks.forEach((tick, row) => {
    roundedRect({ ...plot, y: plot.y + (row * plot.h) / 2, h: 1 }, 0, "#ffffff22");
    paintText(tick, plot.x - 6, plot.y + (row * plot.h) / 2, { size, colour, align: "right" });
  });
  paintText(`${label} ${first}`.trim(), plot.x, under, { size, colour, align: "left" });
  paintText(String(first + steps), plot.x + plot.w, under, { size, colour, align: "right" });
  context.lineJoin = "round";
  series.forEach((each, index) => {
    const ink = SERIES_COLOURS[index % SERIES_COLOURS.length];
    context.beginPath();
    each.values.forEach((value, step) => {
      const draw = each.values[step - 1] === undefined ? "moveTo" : "lineTo";
      if (value !== undefined) context[draw](plot.x + (plot.w * step) / steps, plot.y + (plot.h * (high - value)) / (high - low || 1));
    });
    fillAndStroke("", ink, 2);
    const x = rect.x + ((index % columns) * rect.w) / columns, y = under + 20 + Math.floor(index / columns) * 18;
    circle(x + 6, y, 4.5, ink);
    paintText(each.name, x + 15, y, { size, align: "left", most: rect.w / columns - 18 });
  });
}
