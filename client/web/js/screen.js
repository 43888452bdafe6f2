// Shows the latest scene: a table on the canvas, and pages, buttons, the log and the clocks as elements.

import { byId, cue, deviceStore, element, hasKeys, isBigScreen, keepAwake, showText } from "./browser.js";
import { forgetLayout, paintFrame, painted, playing, queueMotions, setClocks } from "./canvas.js";
import {
  build, buildButton, buildField, buildQr, buildTarget, buildTool, controls, paragraph, rebuild, toolOf, unfolded, widgetOf,
} from "./elements.js";
import { setDepth } from "./history.js";
import { PACE } from "./pace.js";
import { TONES } from "./paint.js";
import { contains, isControl, isOffered, isPiece, pageOf, plainSuits, presetsOf, spoken, walk, worded } from "./scene.js";
import { TapGuard } from "./tap_guard.js";

/** @import { Choices, Input } from "./tap_guard.js" */

// The scene

/** The latest scene. @type {Wire.Scene | undefined} */
export let scene;
/** Buttons can be picked as soon as they are shown, and pieces once the motions have ended. */
export const buttonGuard = new TapGuard(), pieceGuard = new TapGuard();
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
  const choices = { scene, targets: presentTargets(), input };
  buttonGuard.remember(choices, performance.now());
  if (!outgoing) outgoing = { ...choices };
  else if (next.stamp !== previous?.stamp) outgoing.input = undefined;
  queueMotions(next, { newPage, answer: Boolean(input) }, () => render(true));
  scene = next;
  sceneTime = performance.now();
  if (next.stamp !== previous?.stamp) lookedAt = "";
  if (next.alert || newPage) showAlert(next.alert ?? "");
  if (next.your_turn && !previous?.your_turn) cue();
  if (newPage) {
    unfolded.clear();
    byId("log").classList.remove("open");
  }
  document.title = `${next.your_turn ? "● Your turn · " : ""}${next.title}`;
  showText("hint", "");
  // The old prompt stays during motions, unless it asks for the move that they show, or was for no table.
  if (playing && (previous?.your_turn || byId("stage").hidden)) rebuild("prompt", [], () => []);
  noteChat(next, newPage);
  render();
  showTimers();
  updateHistory();
  stayAwake();
  if (newPage) byId("page").scrollTop = 0;
  Object.assign(document.body.dataset, {
    page: pageOf(next), stamp: next.stamp, turn: Boolean(next.your_turn), over: Boolean(next.over), scenes: ++sceneCount,
  });
}

/** Keeps the screen on at a table whose game goes on. */
export const stayAwake = () => keepAwake(isBigScreen || Boolean(scene?.page.startsWith("table/") && !scene.over));

/** Gives the browser's history an entry for a page, one for its overlay, and one for whatever is open above them. */
export function updateHistory() {
  const path = pageOf(scene)?.split("/") ?? [];
  const isCovered = !byId("editor").hidden || !byId("login").hidden || byId("log").classList.contains("open");
  if (scene && !isBigScreen) setDepth((pageOf(scene) === "lobby" ? 0 : path.length > 2 ? 2 : 1) + Number(isCovered));
}

/** Draws the present motion against its own scene, or else the latest scene. @param {boolean} [betweenMotions] */
function render(betweenMotions) {
  if (!scene) return;
  const shown = playing?.scene ?? scene, body = playing?.before ?? scene.body, { qr } = scene;
  const onCanvas = !shown.scrolls && contains(body, isPiece), menu = (scene.menu ?? []).filter(isOffered);
  const offered = onCanvas ? walk(body).filter(isOffered).filter(isControl) : [], presets = presetsOf(body);
  const actions = offered.filter((each) => !presets.includes(/** @type {Wire.Button} */ (each)));
  const words = onCanvas ? spoken(scene.body).filter((line) => line.trim()) : [];
  document.body.dataset.moving = String(Boolean(playing));
  document.body.classList.toggle("has-log", Boolean(shown.log));
  document.body.classList.toggle("has-table", onCanvas);
  byId("stage").hidden = !onCanvas;
  byId("page").hidden = onCanvas;
  byId("rename").hidden = pageOf(scene) !== "lobby";
  rebuild("title", shown.title, () => shown.title.split(/(?= · )/).map((part) => element("span", "", part)));
  // A long address breaks before its path, and not inside a code.
  const address = () => (qr?.label ?? "").split(/(?=\/t\/)/).map((part) => element("span", "", part));
  rebuild("invitation", qr, () => (qr ? [buildQr(qr), paragraph(["Scan to play", "strong"]), element("p", "", ...address())] : []));
  // The new prompt would give away how the motions end.
  if (!playing) rebuild("prompt", [scene.prompt], () => [new Text(plainSuits(shown.prompt ?? ""))]);
  rebuild("page", onCanvas || [body, innerWidth], () => (onCanvas ? [] : [build(body)]));
  const changed = rebuild("actions", actions, () => actions.map((each) => (each.kind === "field" && each.choices?.length ? buildField(each) : buildButton(each))));
  if (changed && betweenMotions) buttonGuard.remember({ scene: { ...scene, stamp: -1 }, targets: [], keepsMenu: true }, performance.now());
  const tools = menu.filter((each) => toolOf(each) && (hasKeys || toolOf(each) !== "type"));
  rebuild("tools", tools, () => tools.map(buildTool));
  rebuild("menu", menu, () => menu.filter((each) => !toolOf(each)).map(buildButton));
  rebuild("description", words, () => words.map((line) => paragraph([line])));
  showLog(shown.log, playing?.motion.untold ?? 0);
  showDetail();
  if (onCanvas) paintFrame(body);
  else forgetLayout();
  if (playing) return;
  const targets = onCanvas ? painted.filter(({ widget }) => widget.pick || widget.detail?.length) : [];
  rebuild("targets", targets.map(({ widget, rect }) => [widget, rect]), () => targets.map(buildTarget));
  if (outgoing) pieceGuard.remember(outgoing, performance.now());
  outgoing = undefined;
}

/** Draws all anew, after a change of size. */
export function redraw() {
  forgetLayout();
  render();
}

// The log, chat, details, alerts and clocks

/** The lines in the log's element. @type {string[]} */
let loggedLines = [];

/** False while the person has scrolled back. */
let isFollowing = true;

/** Keeps the log at its end through every change of its size. */
export function followLog() {
  const view = byId("log");
  view.addEventListener("scroll", () => (isFollowing = view.scrollHeight - view.scrollTop - view.clientHeight < 24));
  new ResizeObserver(() => {
    isFollowing = true;
    view.scrollTop = view.scrollHeight;
  }).observe(view);
}

/** Adds only the log's new lines, so that a screen reader says each once. @param {Wire.Log | undefined} log @param {number} untold */
function showLog(log, untold) {
  const all = log?.lines ?? [], lines = worded(all.slice(0, Math.max(0, all.length - untold)));
  const texts = lines.map(([text]) => text), view = byId("log");
  byId("log-area").hidden = !log;
  while (loggedLines.some((text, index) => text !== texts[index])) {
    loggedLines.shift();
    view.firstChild?.remove();
  }
  const added = lines.slice(loggedLines.length);
  view.append(...added.map(paragraph));
  loggedLines = texts;
  if (isFollowing && added.length) view.scrollTop = view.scrollHeight;
}

/** The table's chat, which outlasts its lines in the log. `unread` counts those that others have added since it was opened. */
const chat = { table: "", lines: /** @type {string[]} */ ([]), unread: 0 };

/** Notes a scene's new lines of chat, which are those that begin with ». @param {Wire.Scene} next @param {boolean} newPage */
function noteChat({ page, log }, newPage) {
  if (!log) return;
  const table = page.split(/[/?]/, 2).join("/"), isNew = table !== chat.table;
  if (isNew) Object.assign(chat, { table, lines: [], unread: 0 });
  const said = log.lines.slice(isNew ? 0 : log.lines.length - (log.fresh ?? 0)).map(([text]) => text).filter((text) => text.startsWith("» "));
  // A page that is opened again tells its old lines as fresh.
  const added = said.map((text) => text.slice(2)).filter((text) => !((newPage || log.fresh === log.lines.length) && chat.lines.includes(text)));
  chat.lines = [...chat.lines, ...added].slice(-50);
  chat.unread += added.filter((text) => !text.startsWith(`${deviceStore.get("name")}: `)).length;
  showChat();
}

/** Shows the chat if its sheet is open, and else how much of it is unread. */
export function showChat() {
  const view = byId("chat"), isOpen = !byId("editor").hidden && !view.hidden;
  if (isOpen) chat.unread = 0;
  byId("tools").toggleAttribute("data-unread", chat.unread > 0);
  rebuild("chat", chat.lines, () => chat.lines.map((text) => paragraph([text])));
  if (isOpen) view.scrollTop = view.scrollHeight;
}

/** The id of the widget whose detail was asked for. */
let lookedAt = "";
/** Shown for a while where no other detail is: a tip, or what a motion has shown. @type {Wire.Line[]} */
let passing = [];
let passingTimer = 0;

/** @param {Wire.Line[]} lines */
function showForAWhile(lines) {
  passing = lines;
  clearTimeout(passingTimer);
  passingTimer = setTimeout(() => {
    passing = [];
    showDetail();
  }, PACE.reading * 1000);
}

/** Shows the detail of what is looked at, or else of what is chosen. */
function showDetail() {
  const readable = scene ? walk(playing?.before ?? scene.body).filter((widget) => widget.detail?.length) : [];
  const chosen = readable.find((each) => each.mark === "chosen")?.detail, view = byId("detail");
  if (playing && chosen) showForAWhile(chosen);
  if (readable.length && !hasKeys && !isBigScreen && !deviceStore.get("tipped")) {
    deviceStore.set("tipped", "yes");
    showForAWhile([["Press and hold a card to read all of it.", "notice"]]);
  }
  const lines = readable.find((each) => each.id === lookedAt)?.detail ?? chosen ?? (readable.length ? passing : []);
  document.body.classList.toggle("has-details", readable.length > 0);
  if (!rebuild("detail", lines, () => worded(lines).map(paragraph))) return;
  view.hidden = !lines.length;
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
  if (widget || !hasKeys) passing = [];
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

/** Shows the running clocks as they stand now, and gives a cue once when one's own runs low. */
export function showTimers() {
  const passed = (performance.now() - sceneTime) / 1000, timers = scene?.timers ?? [];
  const lines = timers.slice(0, 2).map(({ name, move, bank, own }) => {
    const onBank = passed >= move, left = Math.ceil(Math.max(0, move + (onBank ? bank : 0) - passed));
    const time = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    const tone = move + bank - passed <= PACE.warning ? "bad strong" : own ? "notice" : "quiet";
    return [time, ` ${onBank ? "bank, " : ""}${own ? "you" : name}`, tone];
  });
  rebuild("timers", lines, () => lines.map(([time, whose, tone]) => element("span", tone, element("time", "", time), element("small", "", whose))));
  setClocks(timers.map(({ name, move, bank, allowed }) => {
    const onBank = passed >= move, left = Math.max(0, onBank ? move + bank - passed : move - passed);
    const colour = move + bank - passed <= PACE.warning ? "#ff5d52" : onBank ? "#ffab40" : TONES.good;
    return { name, share: Math.min(1, left / ((onBank ? bank : allowed || move) || 1)), colour };
  }));
  const urgent = timers.some(({ move, bank, own }) => own && move + bank - passed <= PACE.warning);
  if (urgent && !warned) cue();
  warned = urgent;
}
