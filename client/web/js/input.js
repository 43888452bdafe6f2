// Turns taps, keys and typed text into picks.

import { allowSound, byId, inputById, on, showText } from "./browser.js";
import { painted, playing, skipMotions } from "./canvas.js";
import { isConnected, randomHex, request } from "./connection.js";
import { PACE } from "./pace.js";
import { clamp, isInMenu, pageOf, pickables } from "./scene.js";
import { controls, lookAt, redraw, scene, showAlert, showDetailOf, tapGuard, widgetOf } from "./screen.js";
import { covers, isRepeat, ownerOfKey } from "./tap_guard.js";

/** @import { Failure } from "./connection.js" */
/** @import { Input } from "./tap_guard.js" */

// Picks

/** The latest press or key. @type {Input} */
let lastInput = { time: 0, key: "" };
/** The picks that await their answers, the oldest first. @type {{id?: string, input: Input}[]} */
const picksInFlight = [];

/** The input that a scene which comes now is the answer to, if any. */
export const inputInFlight = () => picksInFlight.at(0)?.input;

/**
 * Sends a pick, and shows why if it fails.
 * @param {Wire.Widget} widget @param {Wire.Scene} from The scene that offered it.
 * @param {string} [text] @param {(error: Failure) => void} [failed]
 */
function sendPick(widget, from, text, failed) {
  if (!isConnected()) return showAlert("Not connected. Try again in a moment.");
  picksInFlight.push({ id: widget.id, input: lastInput });
  request({ type: "pick", widget: widget.id ?? "", stamp: from.stamp, text, entropy: randomHex(16) }, (error) => {
    picksInFlight.shift();
    if (!error) return;
    showAlert(error.message);
    failed?.(error);
  });
}

/**
 * Does what the latest input asks of a widget, unless it may be meant for other choices.
 * @param {Wire.Widget} widget @param {string} [spareKey] A key that is no widget's, and that this one takes.
 */
function choose(widget, spareKey) {
  if (!scene) return;
  // A second pick that is sent before the first is answered would land on the choices that follow.
  const isInFlight = !isInMenu(scene, widget) && picksInFlight.some(({ id }) => id === widget.id);
  if (widget.pick && (isInFlight || !tapGuard.allows(lastInput, widget, scene))) return;
  showAlert("");
  showDetailOf(widget);
  if (!widget.pick) return;
  if (spareKey) sendPick(widget, scene, spareKey);
  else if (widget.kind !== "field") sendPick(widget, scene);
  else if (!widget.choices?.length) openEditor(widget, scene);
  else sendPick(widget, scene, widget.choices[(widget.choices.indexOf(widget.value ?? "") + 1) % widget.choices.length]);
}

// The editor, in which a field's text is typed

/** Text for a field, with the scene that offered the field. @typedef {{field: Wire.Field, from: Wire.Scene, text: string}} Entry */

/** The field that is open. @type {Omit<Entry, "text"> | undefined} */
let editing;
/** The input that last opened the editor, with the time at which it opened. @type {Input} */
let openedBy = lastInput;
/** Entries that were made during a cut, and wait for its end. @type {Entry[]} */
const unsent = [];
/** Text that could be neither sent nor shown, for when its field is next opened. By page and field. @type {Map<string, string>} */
const keptText = new Map();

/** @param {Wire.Field} field @param {Wire.Scene} from */
const addressOf = (field, from) => `${pageOf(from)} ${field.id}`;

/** The field as the present scene offers it, if it still does. @param {Omit<Entry, "text">} entry */
function stillOffered({ field, from }) {
  if (!scene || pageOf(scene) !== pageOf(from)) return undefined;
  return pickables(scene).filter((widget) => widget.kind === "field").find((widget) => widget.id === field.id);
}

/** Keeps text for later. An amount is not kept, since it was meant for one decision. @param {Entry} entry */
function keepText({ field, from, text }) {
  const address = addressOf(field, from);
  if (text && !field.limits) keptText.set(address, [keptText.get(address), text].filter(Boolean).join(" "));
}

/** @param {Wire.Field} field @param {Wire.Scene} from @param {string} [text] @param {string} [error] */
function openEditor(field, from, text, error = "") {
  const entry = inputById("entry"), slider = inputById("slider"), { limits } = field, address = addressOf(field, from);
  editing = { field, from };
  openedBy = { ...lastInput, time: performance.now() };
  entry.type = field.secret ? "password" : "text";
  entry.inputMode = limits ? "numeric" : "text";
  entry.placeholder = field.note ?? "";
  entry.value = (text ?? keptText.get(address) ?? (field.secret ? "" : field.value)) || String(limits?.[0] ?? "");
  if (text === undefined) keptText.delete(address);
  slider.hidden = !limits;
  if (limits) Object.assign(slider, { min: limits[0], max: limits[1], value: entry.value });
  showText("entry-label", field.label);
  showText("entry-note", field.pick?.hint ?? "");
  showText("entry-error", error);
  byId("editor").hidden = false;
  entry.focus();
  entry.select();
}

/** Closes the editor, and gives what it held. @param {Input} [input] The person's own, if they closed it. */
function closeEditor(input) {
  const entry = editing && { ...editing, text: inputById("entry").value };
  // The choices that it covered have only now come into reach.
  if (entry) tapGuard.remember({ scene, targets: [], input }, performance.now());
  editing = undefined;
  inputById("entry").blur();
  byId("editor").hidden = true;
  return entry;
}

/** Closes the editor without losing its text. */
export function suspendEditor() {
  const entry = closeEditor();
  if (entry) keepText(entry);
}

/** Closes the editor if the new scene no longer has its field. */
export function checkEditor() {
  if (editing && !stillOffered(editing)) suspendEditor();
}

function submitEditor() {
  if (isRepeat(lastInput, openedBy) && performance.now() - openedBy.time < PACE.reaction * 1000) return;
  const entry = closeEditor(lastInput);
  if (entry && (entry.text || entry.field.value || entry.field.secret)) sendEntry(entry);
}

/** Sends an entry under the stamp that it was typed for, so the server refuses a move that comes too late. @param {Entry} entry */
function sendEntry(entry) {
  if (!isConnected()) {
    unsent.push(entry);
    showAlert("Not connected. That will be sent when the connection is back.");
  } else if (stillOffered(entry)) sendPick(entry.field, entry.from, entry.text, (error) => returnEntry(entry, error.message));
  else returnEntry(entry, `${entry.field.label} is no longer on offer, so that was not sent.`);
}

/** Gives text that failed back to the person, with the reason. @param {Entry} entry @param {string} reason */
function returnEntry(entry, reason) {
  const field = stillOffered(entry);
  if (field && scene && !editing) return openEditor(field, scene, entry.text, reason);
  keepText(entry);
  showAlert(reason);
}

/** Sends the entries that waited for the connection. */
export function sendUnsent() {
  if (unsent.length) showAlert("");
  unsent.splice(0).forEach(sendEntry);
}

// The canvas

/** When a press on the canvas began. None if it was spent on skipping motions. @type {number | undefined} */
let pressedAt;

/** @param {PointerEvent} event */
function widgetUnder({ offsetX: x, offsetY: y }) {
  return painted.filter(({ widget, rect }) => (widget.pick || widget.detail?.length) && covers(rect, { x, y })).at(-1)?.widget;
}

/** @param {PointerEvent} event */
function onPress(event) {
  pressedAt = event.button || skipMotions() ? undefined : event.timeStamp;
  if (pressedAt !== undefined) lookAt(widgetUnder(event));
}

/** @param {PointerEvent} event */
function onHover(event) {
  const widget = playing ? undefined : widgetUnder(event);
  byId("table").style.cursor = widget?.pick && !widget.pick.futile ? "pointer" : "";
  if (event.pointerType === "mouse" || pressedAt !== undefined) lookAt(widget);
}

/** @param {PointerEvent} event */
function onRelease(event) {
  const widget = widgetUnder(event), since = pressedAt;
  pressedAt = undefined;
  showText("hint", "");
  if (since === undefined || skipMotions() || !widget) return;
  const held = event.pointerType !== "mouse" && event.timeStamp - since > PACE.press * 1000;
  lastInput = { time: lastInput.time, x: event.clientX, y: event.clientY };
  if (!(held && (widget.pick?.hint || widget.detail?.length))) choose(widget);
}

// Buttons and keys

/** The id of the menu's choice that was last spent on skipping motions. */
let skippedWith = "";

/**
 * Skips any motions, and says whether that spent the tap or key. At a table that never rests the
 * menu could then never be reached, so one of its choices gets through the second time.
 * @param {Wire.Widget | undefined} widget
 */
function spentOnSkipping(widget) {
  const id = scene && isInMenu(scene, widget) ? widget?.id : undefined;
  const again = id === skippedWith, skipped = skipMotions();
  skippedWith = skipped && !again ? id ?? "" : "";
  return skipped && !again;
}

/** @param {MouseEvent} event */
function onClick(event) {
  allowSound();
  const button = event.target instanceof Element && event.target.closest("button"), widget = button && widgetOf.get(button);
  if (!button || !widget) return;
  // A click may come from a key, a screen reader, a label, or a finger that was only near.
  const { left, right, top, bottom } = button.getBoundingClientRect();
  lastInput = event.detail
    ? { time: lastInput.time, x: clamp(event.clientX, left, right - 1), y: clamp(event.clientY, top, bottom - 1) }
    : { time: performance.now(), x: (left + right) / 2, y: (top + bottom) / 2 };
  // Enter must go on meaning the scene's own choice, not the button that was last tapped.
  if (event.detail) button.blur();
  if (!spentOnSkipping(widget)) choose(widget);
}

/** @param {Event} event */
function onSelect({ target }) {
  const widget = target && widgetOf.get(target);
  if (widget && scene && target instanceof HTMLSelectElement) sendPick(widget, scene, target.value);
}

/** @param {number} step */
function moveFocus(step) {
  const stops = controls().filter((control) => !control.hasAttribute("data-futile"));
  const at = stops.findIndex((control) => control === document.activeElement);
  stops.at(at < 0 ? Math.min(0, step) : (at + step) % stops.length)?.focus();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const shortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (shortcut || !/^(.|Enter|Escape|Backspace|Arrow.*)$/.test(event.key)) return;
  const key = event.key === "Escape" ? "esc" : event.key.length > 1 ? event.key.toLowerCase() : event.key;
  // A held Enter would go on submitting the editor, or clicking whichever button has the focus.
  if (event.repeat && key === "enter") return event.preventDefault();
  lastInput = { time: performance.now(), key };
  if (editing && key === "esc") return closeEditor(lastInput);
  if (!scene || editing || !byId("login").hidden || !byId("replaced").hidden) return;
  allowSound();
  const owner = ownerOfKey(key, pickables(scene)), focused = document.activeElement;
  const isSpare = owner !== undefined && ![key, key.toLowerCase()].includes(owner.pick?.key ?? "");
  if (spentOnSkipping(isSpare ? undefined : owner)) return event.preventDefault();
  if (focused instanceof HTMLSelectElement && key !== "esc") return;
  if (focused instanceof HTMLButtonElement && (key === "enter" || key === " ")) return;
  if (key.startsWith("arrow") && !scene.scrolls) moveFocus(key === "arrowleft" || key === "arrowup" ? -1 : 1);
  else if (owner && !event.repeat) choose(owner, isSpare ? key : undefined);
  else return;
  event.preventDefault();
}

/** Adds the listeners for all of the above. */
export function listenForInput() {
  const canvas = byId("table"), entry = inputById("entry"), slider = inputById("slider");
  document.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => (lastInput = { time: performance.now(), x, y }), true);
  document.addEventListener("click", onClick);
  document.addEventListener("change", onSelect);
  document.addEventListener("keydown", onKey);
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches("#targets :focus-visible")) lookAt(widgetOf.get(target));
  });
  document.addEventListener("focusout", () => showText("hint", ""));
  canvas.addEventListener("pointerdown", onPress);
  canvas.addEventListener("pointermove", onHover);
  canvas.addEventListener("pointerup", onRelease);
  canvas.addEventListener("pointerleave", (event) => (event.pointerType === "mouse" ? lookAt(undefined) : showText("hint", "")));
  on("table", "contextmenu", () => {});
  on("entry-form", "submit", submitEditor);
  on("cancel", "click", () => closeEditor(lastInput));
  on("slider", "input", () => (entry.value = slider.value));
  on("entry", "input", () => (slider.value = entry.value || slider.min));
  on("log-area", "click", () => {
    if (skipMotions()) return;
    byId("log").classList.toggle("open");
    redraw();
  });
}
