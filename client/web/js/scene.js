// Reads scenes and their trees of widgets. `Wire` holds the types that docs/schemas/ describes.

/** The page that a scene shows: its address without the state that follows a `?`. @param {Wire.Scene | undefined} scene */
export const pageOf = (scene) => scene?.page.split("?")[0];

/** @param {Wire.Widget} widget @returns {Wire.Widget[]} */
export function childrenOf(widget) {
  return [...("children" in widget ? widget.children : []), ...("center" in widget ? [widget.center] : [])];
}

/** The widget and all within it, in reading order. @param {Wire.Widget} widget @returns {Wire.Widget[]} */
export function walk(widget) {
  return [widget, ...childrenOf(widget).flatMap(walk)];
}

/** Whether the widget, or any within it, passes a test. @param {Wire.Widget} widget @param {(each: Wire.Widget) => unknown} test @returns {boolean} */
export function contains(widget, test) {
  return Boolean(test(widget)) || childrenOf(widget).some((each) => contains(each, test));
}

/** @param {Wire.Widget} widget */
export const isPiece = (widget) => ["card", "tile", "figure", "pile", "die", "stack"].includes(widget.kind);
/** @param {Wire.Widget} widget */
export const isControl = (widget) => widget.kind === "button" || widget.kind === "field";
/** False for Quit, since a page cannot close its own tab. @param {Wire.Widget} widget */
export const isOffered = (widget) => widget.id !== "quit";
/** @param {Wire.Scene} scene @param {Wire.Widget | undefined} widget */
export const isInMenu = (scene, widget) => Boolean(widget && scene.menu?.some((each) => each.id === widget.id));

/** All that can be picked: the body's widgets, then the menu's. @param {Wire.Scene} scene */
export function pickables(scene) {
  return [...walk(scene.body), ...(scene.menu ?? [])].filter((each) => each.pick && isOffered(each));
}

/** The buttons that are shown as presets of a number field. @param {Wire.Widget} body */
export function presetsOf(body) {
  const widgets = walk(body), hasField = widgets.some((each) => each.kind === "field" && each.limits);
  return widgets.filter((each) => each.kind === "button").filter((each) => hasField && each.pick && each.amount !== undefined);
}

/** A text as it is worded for a browser. @param {Wire.Text} text */
export const wording = (text) => text.touch ?? text.text;

/** A log's lines as they are worded for a browser. @param {Wire.Line[]} lines @returns {Wire.Line[]} */
export function worded(lines) {
  return lines.flatMap((line) => (line.at(2) === "" ? [] : [[line.at(2) ?? line[0], line[1]]]));
}

/** A widget's own name, label, text and count, as one line. @param {Wire.Widget} widget */
export function caption(widget) {
  const { name, label, text, touch, count } = /** @type {Record<string, unknown>} */ (widget);
  return [name, label, touch ?? text, count].filter((part) => part !== undefined).join(" ");
}

/** What a screen reader is told, a line at a time. @param {Wire.Widget} widget @returns {string[]} */
export function spoken(widget) {
  if (isControl(widget)) return [];
  return widget.words?.split("\n") ?? [caption(widget), ...childrenOf(widget).flatMap(spoken)];
}

/** The body as it is while these motions are still to come. @param {Wire.Widget} body @param {Wire.Motion[]} motions */
export function withStandIns(body, motions) {
  const standIns = new Map(motions.flatMap((motion) => motion.stand_ins ?? []).reverse().map((each) => [each.id, each]));
  standIns.delete(undefined);
  /** @param {Wire.Widget} original @returns {Wire.Widget} */
  const swapped = (original) => {
    const widget = { ...(standIns.get(original.id) ?? original) };
    standIns.delete(original.id);
    if ("children" in widget) widget.children = widget.children.map(swapped);
    if ("center" in widget) widget.center = swapped(widget.center);
    return widget;
  };
  return swapped(body);
}

// Small helpers for text, numbers and lists

/** Asks for suits as letters, not as emoji. @param {string} text */
export const plainSuits = (text) => text.replace(/[♠♣♥♦]/g, "$&\uFE0E");
/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/** @template T @param {T[]} items @param {number} size */
export function chunks(items, size) {
  const count = Math.ceil(items.length / size);
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/** The fewest rows of at most so many, as even as can be. @template T @param {T[]} items @param {number} most */
export function evenRows(items, most) {
  const rows = Math.ceil(items.length / Math.max(1, Math.floor(most)));
  return rows ? chunks(items, Math.ceil(items.length / rows)) : [];
}
