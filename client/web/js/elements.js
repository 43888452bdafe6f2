// Builds the elements for widgets: buttons, fields, and whole pages that have no table.

import { measure, paintLayout } from "./boxes.js";
import { byId, contextOf, element } from "./browser.js";
import { startPainting } from "./canvas.js";
import { spaceOf } from "./layout.js";
import { context } from "./paint.js";
import { caption, childrenOf, chunks, isControl, isOffered, isPiece, spoken, wording, worded } from "./scene.js";

/** The widget that each button or select stands for. @type {WeakMap<EventTarget, Wire.Widget>} */
export const widgetOf = new WeakMap();
/** The elements that can be picked. */
export const controls = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-widget]")]);

/** Makes an element stand for a widget. @template {HTMLElement} Control @param {Control} control @param {Wire.Widget} widget */
function bind(control, widget) {
  widgetOf.set(control, widget);
  if (widget.pick) control.dataset.widget = widget.id;
  else if (isControl(widget)) control.toggleAttribute("disabled", true);
  control.toggleAttribute("data-futile", Boolean(widget.pick?.futile));
  if (widget.pick?.hint) control.title = widget.pick.hint;
  return control;
}

/** @param {Wire.Line} line */
export const paragraph = ([text, tone]) => element("p", tone ?? "", text);

// Pictures

/** A few pieces, fanned out. @param {Wire.Widget[]} pieces */
export function buildPicture(pieces) {
  const canvas = element("canvas", "picture"), [w, h] = [180, 110];
  canvas.setAttribute("aria-hidden", "true");
  startPainting(canvas, w, h);
  pieces.forEach((piece, index) => {
    const drawn = measure(piece, { ...spaceOf(w, h, 58), cell: 50, size: piece.kind === "die" ? 17 : 13 }), turn = index - (pieces.length - 1) / 2;
    context.save();
    context.translate(w / 2 + turn * Math.min(drawn.w * 0.85, (w - 24 - drawn.w) / Math.max(1, pieces.length - 1)), h / 2 - 2 + turn * turn * 4);
    context.rotate(turn * 0.2);
    paintLayout(drawn, -drawn.w / 2, -drawn.h / 2);
    context.restore();
  });
  return canvas;
}

/** A piece or a chart, as it is drawn on a table. @param {Wire.Widget} widget */
function buildDrawing(widget) {
  const canvas = element("canvas", ""), w = Math.min(byId("main").clientWidth - 40, 640);
  startPainting(canvas, 1, 1);
  const drawn = measure(widget, spaceOf(w, w, widget.kind === "card" ? 48 : 78));
  startPainting(canvas, drawn.w + 4, drawn.h + 4);
  paintLayout(drawn, 2, 2);
  canvas.style.width = `${drawn.w + 4}px`;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", spoken(widget).join(" ").trim() || `A ${widget.kind}`);
  return widget.pick ? bind(element("button", "bare", canvas), widget) : canvas;
}

/** @param {Wire.Qr} qr */
export function buildQr({ rows, words }) {
  const quiet = 4, picture = element("canvas", "qr"), brush = contextOf(picture);
  picture.width = picture.height = rows.length + 2 * quiet;
  picture.setAttribute("role", "img");
  picture.setAttribute("aria-label", words || "A QR code");
  brush.fillStyle = "#fff";
  brush.fillRect(0, 0, picture.width, picture.height);
  brush.fillStyle = "#000";
  rows.forEach((row, y) => [...row].forEach((bit, x) => bit === "1" && brush.fillRect(x + quiet, y + quiet, 1, 1)));
  return picture;
}

// Buttons and fields

/** The menu's choices that have an icon in the header, by their keys. @type {Record<string, string | undefined>} */
const TOOLS = { "!": "chat", "?": "help", "/": "type", esc: "menu" };

/** @param {Wire.Button | Wire.Field} widget */
export const toolOf = (widget) => (widget.pick?.key === "esc" && widget.label === "Back" ? "back" : TOOLS[widget.pick?.key ?? ""]);

/** @param {Wire.Widget} widget */
function keyCaps({ pick }) {
  const key = pick?.key ?? "", cap = element("kbd", "", { backspace: "⌫", enter: "⏎" }[key] ?? key);
  cap.setAttribute("aria-hidden", "true");
  return key ? [cap] : [];
}

/** @param {Wire.Button | Wire.Field} widget */
export function buildTool(widget) {
  const icon = /** @type {HTMLTemplateElement} */ (byId("icons")).content.querySelector(`.${toolOf(widget)}`);
  const button = element("button", `tool ${toolOf(widget)}`, icon?.cloneNode(true) ?? "", ...keyCaps(widget));
  button.setAttribute("aria-label", widget.label);
  return bind(button, widget);
}

/** @param {Wire.Button | Wire.Field} widget */
export function buildButton(widget) {
  const label = widget.kind === "field" && widget.limits ? `${widget.label}…` : widget.label;
  const button = element("button", widget.kind === "button" ? widget.tone ?? "" : "", label, ...keyCaps(widget));
  if (widget.kind === "field" && !widget.limits && widget.note) button.append(element("small", "", widget.note));
  if (widget.mark === "chosen") button.setAttribute("aria-current", "true");
  return bind(button, widget);
}

/** A field whose choices are described, as a list to choose from. @param {Wire.Field} field */
function buildDescribed(field) {
  const choices = (field.choices ?? []).map((choice, index) => {
    const input = Object.assign(element("input", ""), { type: "radio", name: field.id, value: choice, checked: choice === field.value });
    return element("label", "", input, element("span", "", element("strong", "", choice), element("small", "", field.about?.[index] ?? "")));
  });
  return bind(element("fieldset", "", element("legend", "", field.label), ...choices), field);
}

/** @param {Wire.Field} field */
export function buildField(field) {
  if (field.about?.some(Boolean)) return buildDescribed(field);
  const value = field.value ?? "", about = element("span", "", field.label, ...keyCaps(field));
  if (field.pick?.hint) about.append(element("small", "", field.pick.hint));
  if (!field.choices?.length) {
    const button = element("button", value ? "" : "quiet", (field.limits && value ? Number(value).toLocaleString("en") : value) || field.note || "…");
    return element("label", "field", about, bind(button, field));
  }
  const select = element("select", "", ...[...new Set([...field.choices, value])].map((choice) => new Option(choice, choice)));
  select.value = value;
  select.setAttribute("aria-label", field.label);
  return element("label", "field", about, bind(select, field));
}

// Pages

/** The words of the folded columns that are open. @type {Set<string>} */
export const unfolded = new Set();

/** @param {string} words @param {HTMLElement} content */
function buildFolded(words, content) {
  const summary = element("summary", "", words), fold = Object.assign(element("details", "", summary, content), { open: unfolded.has(words) });
  summary.addEventListener("click", () => (fold.open ? unfolded.delete(words) : unfolded.add(words)));
  return fold;
}

/** A button, any picture on it, and the words beside it, as one tile. @param {Wire.Widget[]} row */
function buildTile([button, ...facts]) {
  const { picture = [], label } = /** @type {Wire.Button} */ (button), title = element("strong", "", label, ...keyCaps(button));
  return bind(element("button", "", picture.length ? buildPicture(picture) : "", title, element("small", "", facts.map(caption).join(" "))), button);
}

/** @param {Wire.Grid} grid */
function buildGrid({ children, columns, headed }) {
  const rows = chunks(children, columns);
  if (columns === 2 && rows.every(([first, words]) => first.kind === "button" && words?.kind === "text")) return element("div", "tiles", ...rows.map(buildTile));
  if (columns > 2 && rows.every(([first]) => first.kind === "button")) {
    // A list of choices, each with facts that may wrap on a narrow screen.
    return element("div", "list", ...rows.map(([first, ...facts]) => element("div", "", element("div", "row", ...facts.map(build)), build(first))));
  }
  const lines = rows.map((row, index) => element("tr", "", ...row.map((cell) => element(headed && !index ? "th" : "td", "", build(cell)))));
  // A column of labels gives way, so that the numbers stay on the screen.
  const labels = rows[0]?.map((_, at) => Math.max(...rows.map(({ [at]: cell }) => (cell?.kind === "text" && cell.wrap === false && !cell.numeric ? cell.text.length : 0)))) ?? [];
  if (headed && Math.max(...labels)) for (const line of lines) line.children[labels.indexOf(Math.max(...labels))]?.classList.add("elastic");
  const frame = element("div", "grid", element("table", headed ? "headed" : "", element("tbody", "", ...lines)));
  frame.tabIndex = 0;
  return frame;
}

/** The element for any widget of a page that has no table. @param {Wire.Widget} widget @returns {HTMLElement} */
export function build(widget) {
  if (widget.kind === "button") return buildButton(widget);
  if (widget.kind === "field") return buildField(widget);
  if (widget.kind === "qr") return buildQr(widget);
  if (widget.kind === "grid") return buildGrid(widget);
  if (widget.kind === "chart" || isPiece(widget)) return buildDrawing(widget);
  if (widget.kind === "log") return element("div", "", ...worded(widget.lines).map(paragraph));
  if (widget.kind === "text") {
    const line = paragraph([wording(widget), widget.tone]);
    line.classList.toggle("numeric", Boolean(widget.numeric));
    return line;
  }
  if (!("children" in widget)) return paragraph([spoken(widget).join("\n")]);
  const children = childrenOf(widget).filter(isOffered).map(build);
  if (widget.kind === "row" || widget.kind === "spread") return element("div", "row", ...children);
  const column = element("div", `column ${"align" in widget ? widget.align : "center"}`, ...children);
  return widget.kind === "column" && widget.folded ? buildFolded(widget.folded, column) : column;
}

/** An invisible button over a widget on the canvas, for the keyboard and for screen readers. @param {import("./boxes.js").Place} place */
export function buildTarget({ widget, rect }) {
  const button = element("button", "");
  button.setAttribute("aria-label", widget.words || caption(widget) || "An empty place");
  Object.assign(button.style, { left: `${rect.x}px`, top: `${rect.y}px`, width: `${rect.w}px`, height: `${rect.h}px` });
  if (widget.pick?.futile && !widget.detail?.length) button.tabIndex = -1;
  return bind(button, widget);
}

/** The source that each element was last built from, as JSON. @type {Map<string, string>} */
const builtFrom = new Map();

/**
 * Rebuilds an element's children if their `source` has changed, so that nothing else is swapped under a finger. Says whether it did.
 * @param {string} id @param {unknown} source @param {() => Node[]} children
 */
export function rebuild(id, source, children) {
  const key = JSON.stringify(source), parent = byId(id), focused = document.activeElement;
  if (builtFrom.get(id) === key) return false;
  builtFrom.set(id, key);
  const widget = focused instanceof HTMLElement && parent.contains(focused) && focused.dataset.widget;
  parent.replaceChildren(...children());
  if (widget) controls().find((control) => control.dataset.widget === widget)?.focus({ preventScroll: true });
  return true;
}
