// Shows the latest scene: a table on the canvas, and pages, buttons, the log and the clocks as elements.

import { byId, chime, contextOf, element, showText } from "./browser.js";
import { forgetLayouts, paintMotion, paintTable, painted, playing, queueMotions } from "./canvas.js";
import { PACE } from "./pace.js";
import { caption, childrenOf, chunks, contains, isControl, isOffered, isPiece, pageOf, plainSuits, spoken, walk } from "./scene.js";
import { TapGuard } from "./tap_guard.js";

/** @import { Choices, Input } from "./tap_guard.js" */

// Widgets as elements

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
const paragraph = ([text, tone]) => element("p", tone ?? "", text);

/** @param {Wire.Button | Wire.Field} widget */
function buildButton(widget) {
  const button = element("button", widget.kind === "button" ? widget.tone ?? "" : "", widget.label), key = widget.pick?.key;
  if (key) {
    const cap = element("kbd", "", key === "backspace" ? "⌫" : key === "enter" ? "⏎" : key);
    cap.setAttribute("aria-hidden", "true");
    button.append(cap);
  }
  if (widget.mark === "chosen") button.setAttribute("aria-current", "true");
  if (widget.kind === "field" && widget.note && widget.limits) button.append(element("small", "", widget.note));
  return bind(button, widget);
}

/** @param {Wire.Field} field */
function buildField(field) {
  const value = field.value ?? "", about = element("span", "", field.label);
  if (field.pick?.hint) about.append(element("small", "", field.pick.hint));
  if (!field.choices?.length) {
    const button = element("button", value ? "" : "quiet", value || field.note || "…");
    return element("label", "field", about, bind(button, field));
  }
  const select = element("select", "", ...[...new Set([...field.choices, value])].map((choice) => new Option(choice, choice)));
  select.value = value;
  return element("label", "field", about, bind(select, field));
}

/** @param {Wire.Qr} qr */
function buildQr({ rows, words }) {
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

/** The element for any widget of a page that has no table. @param {Wire.Widget} widget @returns {HTMLElement} */
function build(widget) {
  if (widget.kind === "button") return buildButton(widget);
  if (widget.kind === "field") return buildField(widget);
  if (widget.kind === "qr") return buildQr(widget);
  if (widget.kind === "log") return element("div", "", ...widget.lines.map(paragraph));
  if (widget.kind === "text") {
    const line = paragraph([widget.text, widget.tone]);
    line.classList.toggle("numeric", Boolean(widget.numeric));
    return line;
  }
  if (!("children" in widget)) return paragraph([spoken(widget).join("\n")]);
  const children = childrenOf(widget).filter(isOffered).map(build);
  if (widget.kind === "row" || widget.kind === "spread") return element("div", "row", ...children);
  if (widget.kind !== "grid") return element("div", `column ${"align" in widget ? widget.align : "center"}`, ...children);
  const { columns } = widget, rows = chunks(children, columns);
  if (columns > 2 && rows.every(([first]) => first instanceof HTMLButtonElement)) {
    // A list of choices, each with facts that may wrap on a narrow screen.
    return element("div", "grid list", ...rows.flatMap(([first, ...facts]) => [first, element("div", "row", ...facts)]));
  }
  const grid = element("div", "grid", ...children);
  grid.style.gridTemplateColumns = `repeat(${columns}, auto)`;
  return grid;
}

/** An invisible button over a widget on the canvas, for the keyboard and for screen readers. @param {typeof painted[0]} place */
function buildTarget({ widget, rect }) {
  const button = element("button", "");
  button.setAttribute("aria-label", widget.words || caption(widget) || "An empty place");
  Object.assign(button.style, { left: `${rect.x}px`, top: `${rect.y}px`, width: `${rect.w}px`, height: `${rect.h}px` });
  if (widget.pick?.futile && !widget.detail?.length) button.tabIndex = -1;
  return bind(button, widget);
}

/** The source that each element was last built from, as JSON. @type {Map<string, string>} */
const builtFrom = new Map();

/**
 * Rebuilds an element's children if their `source` has changed, so that nothing else is swapped under a finger.
 * @param {string} id @param {unknown} source @param {() => Node[]} children
 */
function rebuild(id, source, children) {
  const key = JSON.stringify(source), parent = byId(id), focused = document.activeElement;
  if (builtFrom.get(id) === key) return;
  builtFrom.set(id, key);
  const widget = focused instanceof HTMLElement && parent.contains(focused) && focused.dataset.widget;
  parent.replaceChildren(...children());
  if (widget) controls().find((control) => control.dataset.widget === widget)?.focus({ preventScroll: true });
}

// The scene

/** The latest scene. @type {Wire.Scene | undefined} */
export let scene;
export const tapGuard = new TapGuard();
/** The choices that are on their way out, until the motions that lead to the next have ended. @type {Choices | undefined} */
let outgoing;
let sceneCount = 0, sceneTime = 0;

/** What can be picked now, and where in the window. */
function presentTargets() {
  return controls().map((control) => {
    const { x, y, width: w, height: h } = control.getBoundingClientRect();
    return { widget: /** @type {Wire.Widget} */ (widgetOf.get(control)), rect: { x, y, w, h } };
  });
}

/** Shows a new scene. @param {Wire.Scene} next @param {Input} [input] The person's own, if the scene answers it. */
export function showScene(next, input) {
  const previous = scene, newPage = pageOf(next) !== pageOf(previous);
  if (!outgoing) outgoing = { scene, targets: presentTargets(), input };
  else if (next.stamp !== previous?.stamp) outgoing.input = undefined;
  queueMotions(next, newPage, render);
  scene = next;
  sceneTime = performance.now();
  if (next.stamp !== previous?.stamp) lookedAt = "";
  if (next.alert || newPage) showAlert(next.alert ?? "");
  if (next.your_turn && !previous?.your_turn) chime();
  document.title = `${next.your_turn ? "● Your turn · " : ""}${next.title}`;
  showText("hint", "");
  // The old prompt stays during motions, unless it asks for the move that they show.
  if (previous?.your_turn && playing) rebuild("prompt", [], () => []);
  render();
  showTimers();
  if (newPage) byId("page").scrollTop = 0;
  Object.assign(document.body.dataset, {
    page: pageOf(next), stamp: next.stamp, turn: Boolean(next.your_turn), over: Boolean(next.over), scenes: ++sceneCount,
  });
}

/** Draws the present motion against its own scene, or else the latest scene. */
function render() {
  if (!scene) return;
  const shown = playing?.scene ?? scene, body = playing?.before ?? scene.body;
  const onCanvas = !shown.scrolls && contains(body, isPiece), menu = (scene.menu ?? []).filter(isOffered);
  const actions = onCanvas ? walk(body).filter(isOffered).filter(isControl) : [];
  const words = onCanvas ? spoken(scene.body).filter((line) => line.trim()) : [];
  document.body.dataset.moving = String(Boolean(playing));
  document.body.classList.toggle("has-log", Boolean(shown.log));
  byId("stage").hidden = byId("actions").hidden = !onCanvas;
  byId("page").hidden = onCanvas;
  byId("title").textContent = shown.title;
  // The new prompt would give away how the motions end.
  if (!playing) rebuild("prompt", [scene.prompt], () => [new Text(plainSuits(shown.prompt ?? ""))]);
  rebuild("page", onCanvas || body, () => (onCanvas ? [] : [element("div", "", build(body))]));
  rebuild("actions", actions, () => actions.map((each) => (each.kind === "field" && each.choices?.length ? buildField(each) : buildButton(each))));
  rebuild("menu", menu, () => menu.map(buildButton));
  rebuild("description", words, () => words.map((line) => paragraph([line])));
  showLog(shown.log, playing?.motion.untold ?? 0);
  showDetail();
  if (onCanvas && playing) return paintMotion(playing);
  if (onCanvas) paintTable(body);
  const targets = onCanvas ? painted.filter(({ widget }) => widget.pick || widget.detail?.length) : [];
  rebuild("targets", targets.map(({ widget, rect }) => [widget, rect]), () => targets.map(buildTarget));
  if (outgoing && !playing) {
    tapGuard.remember(outgoing, performance.now());
    outgoing = undefined;
  }
}

/** Draws all anew, after a change of size. */
export function redraw() {
  forgetLayouts();
  render();
  byId("log").scrollTop = byId("log").scrollHeight;
}

// The log, details, alerts and clocks

/** The lines in the log's element. @type {string[]} */
let loggedLines = [];

/** Adds only the log's new lines, so that a screen reader says each once. @param {Wire.Log | undefined} log @param {number} untold */
function showLog(log, untold) {
  const all = log?.lines ?? [], lines = all.slice(0, Math.max(0, all.length - untold));
  const texts = lines.map(([text]) => text), view = byId("log");
  const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 24;
  byId("log-area").hidden = !log;
  while (loggedLines.some((text, index) => text !== texts[index])) {
    loggedLines.shift();
    view.firstChild?.remove();
  }
  view.append(...lines.slice(loggedLines.length).map(paragraph));
  loggedLines = texts;
  if (atEnd) view.scrollTop = view.scrollHeight;
}

/** The id of the widget whose detail was asked for. */
let lookedAt = "";
/** Shown in place of a detail until the table is first touched. @type {Wire.Line[]} */
let tip = matchMedia("(hover: none)").matches ? [["Press and hold a card to read all of it.", "notice"]] : [];

/** Shows the detail of what is looked at, or else of what is chosen. */
function showDetail() {
  const readable = scene ? walk(scene.body).filter((widget) => widget.detail?.length) : [];
  const lines = (readable.find((each) => each.id === lookedAt) ?? readable.find((each) => each.mark === "chosen"))?.detail ?? (readable.length ? tip : []);
  const view = byId("detail");
  rebuild("detail", lines, () => lines.map(paragraph));
  view.hidden = !lines.length;
  document.body.classList.toggle("has-details", readable.length > 0);
  // What is still too long in the smallest letters can be scrolled.
  for (const size of ["", "12px", "11px"]) {
    view.style.fontSize = size;
    if (view.scrollHeight <= view.clientHeight) break;
  }
}

/** Shows a widget's detail, or none. @param {Wire.Widget | undefined} widget */
export function showDetailOf(widget) {
  lookedAt = widget?.id ?? "";
  showDetail();
}

/** Shows a widget's hint and detail, or none. @param {Wire.Widget | undefined} widget */
export function lookAt(widget) {
  tip = [];
  showText("hint", widget?.pick?.hint ?? "");
  showDetailOf(widget);
}

let alertTimer = 0;

/** Covers the prompt with a refusal for a while. @param {string} text */
export function showAlert(text) {
  showText("alert", text);
  clearTimeout(alertTimer);
  alertTimer = setTimeout(() => showText("alert", ""), PACE.alert * 1000);
}

let warned = false;

/** Shows the running clocks as they stand now, and chimes once when one's own runs low. */
export function showTimers() {
  const passed = (performance.now() - sceneTime) / 1000, timers = scene?.timers ?? [];
  const lines = timers.slice(0, 2).map(({ name, move, bank, own }) => {
    const onBank = passed >= move, left = Math.ceil(Math.max(0, move + (onBank ? bank : 0) - passed));
    const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    const tone = move + bank - passed <= PACE.warning ? "bad strong" : own ? "notice" : "quiet";
    return [`${onBank ? "bank " : ""}${time} ${own ? "you" : name}`, tone];
  });
  rebuild("timers", lines, () => lines.map(([text, tone]) => element("span", tone, text)));
  const urgent = timers.some(({ move, bank, own }) => own && move + bank - passed <= PACE.warning);
  if (urgent && !warned) chime();
  warned = urgent;
}
