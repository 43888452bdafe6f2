// Turns taps, keys and typed text into picks.

import { allowSound, byId, element, hasKeys, inputById, on, showText } from "./browser.js";
import { painted, playing, setDragged, skipMotions } from "./canvas.js";
import { isConnected, openPage, randomHex, request } from "./connection.js";
import { controls, toolOf, widgetOf } from "./elements.js";
import { keepName } from "./login.js";
import { PACE } from "./pace.js";
import { inset } from "./paint.js";
import { clamp, isControl, isInMenu, pageOf, pickables, presetsOf } from "./scene.js";
import { buttonGuard, lookAt, pieceGuard, scene, showAlert, showChat, showDetailOf, updateHistory } from "./screen.js";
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
  // The style sheet shows this only once the answer is slow.
  byId("waiting").hidden = false;
  request({ type: "pick", widget: widget.id ?? "", stamp: from.stamp, text, entropy: randomHex(16) }, (error) => {
    picksInFlight.shift();
    byId("waiting").hidden = !picksInFlight.length;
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
  const guard = isControl(widget) ? buttonGuard : pieceGuard;
  if (widget.pick && (isInFlight || !guard.allows(lastInput, widget, scene))) return;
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
  const entry = inputById("entry"), { limits } = field, address = addressOf(field, from), isBet = Boolean(limits) && !from.scrolls;
  editing = { field, from };
  openedBy = { ...lastInput, time: performance.now() };
  entry.type = field.secret ? "password" : "text";
  entry.inputMode = limits ? "numeric" : "text";
  entry.placeholder = field.note ?? "";
  entry.value = (text ?? keptText.get(address) ?? (field.secret ? "" : field.value)) || String(limits?.[0] ?? "");
  if (text === undefined) keptText.delete(address);
  byId("presets").replaceChildren(...(isBet ? presetsOf(from.body) : []).map(({ label, amount = 0 }) => (
    Object.assign(element("button", "", label), { type: "button", onclick: () => setAmount(amount) })
  )));
  byId("amount").hidden = !limits;
  byId("chat").hidden = toolOf(field) !== "chat";
  showText("entry-label", field.label);
  showText("entry-note", isBet ? "" : field.pick?.hint ?? "");
  showText("entry-error", error);
  byId("editor").classList.toggle("low", isBet);
  byId("editor").hidden = false;
  showAmount();
  showChat();
  updateHistory();
  // A phone's keyboard would cover the slider.
  if (isBet && !hasKeys) return;
  entry.focus();
  entry.select();
}

const typedAmount = () => Number(inputById("entry").value.replace(/,/g, ""));

/** Brings the slider and the button into line with the entry. The slider is finest at its low end. */
function showAmount() {
  const [least, most] = editing?.field.limits ?? [0, 0], isBet = byId("editor").classList.contains("low");
  inputById("slider").value = String(1000 * Math.sqrt(clamp((typedAmount() - least) / (most - least) || 0, 0, 1)));
  byId("send").textContent = isBet && typedAmount() ? `${editing?.field.label} ${typedAmount().toLocaleString("en")}` : byId("chat").hidden ? "OK" : "Send";
}

/** @param {number} amount */
function setAmount(amount) {
  const [least, most] = editing?.field.limits ?? [0, 0];
  inputById("entry").value = String(clamp(Math.round(amount), least, most));
  showAmount();
}

function onSlide() {
  const [least, most] = editing?.field.limits ?? [0, 0], share = (Number(inputById("slider").value) / 1000) ** 2;
  setAmount(share === 0 ? least : share === 1 ? most : Number((least + share * (most - least)).toPrecision(2)));
}

/** @param {number} direction */
const stepAmount = (direction) => setAmount((typedAmount() || 0) + direction * Math.max(1, editing?.field.limits?.[0] ?? 1));

/** Closes the editor, and gives what it held. @param {Input} [input] The person's own, if they closed it. */
function closeEditor(input) {
  const entry = editing && { ...editing, text: inputById("entry").value };
  // The choices that it covered have only now come into reach.
  for (const guard of entry ? [buttonGuard, pieceGuard] : []) guard.remember({ scene, targets: [], input }, performance.now());
  editing = undefined;
  inputById("entry").blur();
  byId("editor").hidden = true;
  updateHistory();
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

/** A finger that misses a point by no more than so many pixels has meant it. */
const REACH = 14;
/** A press that moves so many pixels is a drag. */
const DRAG_SLOP = 10;

/**
 * The press on the canvas, unless it was spent on skipping motions. `from` is the stack that it has dragged a counter off.
 * @type {{event: PointerEvent, from?: import("./boxes.js").Place} | undefined}
 */
let press;

/** Whether a widget is a stack of the counters that are to be moved. @param {Wire.Widget} stack */
function holdsOwnCounters(stack) {
  const movable = painted.map(({ widget }) => widget).filter((each) => each.kind === "stack").find(({ mark }) => mark && mark !== "target");
  return stack.kind === "stack" && stack.count > 0 && stack.shade === movable?.shade;
}

/** @param {PointerEvent} event */
function placeUnder({ clientX, clientY }) {
  const { left, top } = byId("table").getBoundingClientRect(), point = { x: clientX - left, y: clientY - top };
  const hit = painted.filter(({ widget, rect }) => (widget.pick || widget.detail?.length) && covers(rect, point)).at(-1);
  if (hit && (hit.widget.kind !== "stack" || hit.widget.mark || holdsOwnCounters(hit.widget))) return hit;
  return painted.find(({ widget, rect }) => widget.kind === "stack" && widget.mark && covers(inset(rect, -REACH), point)) ?? hit;
}

/** Picks what is at a place, even if the tap was only near it. @param {import("./boxes.js").Place} place @param {PointerEvent} event */
function choosePlace({ widget, rect }, { clientX, clientY }) {
  const { left, top } = byId("table").getBoundingClientRect();
  const x = clamp(clientX, left + rect.x + 1, left + rect.x + rect.w - 1), y = clamp(clientY, top + rect.y + 1, top + rect.y + rect.h - 1);
  lastInput = { time: lastInput.time, x, y };
  choose(widget);
}

/** @param {PointerEvent} event */
function onPress(event) {
  press = event.button || skipMotions() ? undefined : { event };
  if (press) lookAt(placeUnder(event)?.widget);
}

/** Picks up a counter, if the press began on one of the mover's. @param {NonNullable<typeof press>} held */
function beginDrag(held) {
  const place = placeUnder(held.event), stack = place?.widget;
  if (!place || !stack || !holdsOwnCounters(stack) || stack.mark === "target") return;
  held.from = place;
  byId("table").setPointerCapture(held.event.pointerId);
  if (stack.mark !== "chosen") choosePlace(place, held.event);
}

/** @param {PointerEvent} event */
function onMove(event) {
  const widget = playing ? undefined : placeUnder(event)?.widget;
  byId("table").style.cursor = widget?.pick && !widget.pick.futile ? "pointer" : "";
  if (press && !press.from && Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > DRAG_SLOP) beginDrag(press);
  if (press?.from) setDragged({ piece: { .../** @type {Wire.Stack} */ (press.from.widget), count: 1 }, from: press.from, x: event.offsetX, y: event.offsetY });
  else if (event.pointerType === "mouse" || press) lookAt(widget);
}

function endPress() {
  const ended = press;
  press = undefined;
  if (ended?.from) setDragged(undefined);
  showText("hint", "");
  return ended;
}

/** @param {PointerEvent} event */
function onRelease(event) {
  const ended = endPress(), place = ended && !skipMotions() && placeUnder(event);
  if (!ended || !place || place.widget.id === ended.from?.widget.id) return;
  const held = event.pointerType !== "mouse" && event.timeStamp - ended.event.timeStamp > PACE.press * 1000;
  if (!(held && (place.widget.pick?.hint || place.widget.detail?.length))) choosePlace(place, event);
}

// Buttons and keys

/**
 * Skips any motions, and then picks a widget. A piece must wait for the next tap or key, and so must a button that was only a stand-in.
 * @param {Wire.Widget} widget @param {string} [spareKey]
 */
function skipAndChoose(widget, spareKey) {
  if (skipMotions() && (spareKey || !isControl(widget))) return;
  const present = scene && pickables(scene).find(({ id }) => id === widget.id);
  if (present || !widget.pick) choose(present ?? widget, spareKey);
}

/** What the browser's Back does. */
export function goBack() {
  const back = scene?.menu?.find((each) => toolOf(each) === "back");
  if (editing) closeEditor();
  else if (!byId("login").hidden) keepName();
  else if (byId("log").classList.contains("open")) byId("log").classList.remove("open");
  else if (isConnected()) return back && scene ? sendPick(back, scene) : openPage("lobby");
  updateHistory();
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
  skipAndChoose(widget);
}

/** @param {Event} event */
function onSelect({ target }) {
  const isChoice = target instanceof HTMLSelectElement || target instanceof HTMLInputElement;
  const widget = isChoice && widgetOf.get(target.closest("fieldset") ?? target);
  if (widget && scene) sendPick(widget, scene, target.value);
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
  if (!owner && skipMotions()) return event.preventDefault();
  if (focused?.matches("select, input") && key !== "esc") return;
  if (focused?.matches("button, summary") && (key === "enter" || key === " ")) return;
  if (key.startsWith("arrow") && !scene.scrolls) moveFocus(key === "arrowleft" || key === "arrowup" ? -1 : 1);
  else if (owner && !event.repeat) skipAndChoose(owner, isSpare ? key : undefined);
  else return;
  event.preventDefault();
}

/** Adds the listeners for all of the above. */
export function listenForInput() {
  const canvas = byId("table");
  document.addEventListener("pointerdown", ({ clientX: x, clientY: y }) => (lastInput = { time: performance.now(), x, y }), true);
  document.addEventListener("click", onClick);
  document.addEventListener("change", onSelect);
  document.addEventListener("keydown", onKey);
  document.addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches("#targets :focus-visible")) lookAt(widgetOf.get(target));
  });
  document.addEventListener("focusout", () => showText("hint", ""));
  canvas.addEventListener("pointerdown", onPress);
  canvas.addEventListener("pointermove", onMove);
  canvas.addEventListener("pointercancel", endPress);
  canvas.addEventListener("pointerup", onRelease);
  canvas.addEventListener("pointerleave", (event) => (event.pointerType === "mouse" ? lookAt(undefined) : showText("hint", "")));
  on("table", "contextmenu", () => {});
  on("entry-form", "submit", submitEditor);
  on("cancel", "click", () => closeEditor(lastInput));
  on("slider", "input", onSlide);
  on("entry", "input", showAmount);
  on("less", "click", () => stepAmount(-1));
  on("more", "click", () => stepAmount(1));
  on("log-area", "click", () => {
    byId("log").classList.toggle("open");
    updateHistory();
  });
}
