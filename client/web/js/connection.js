// The WebSocket to the server: saying hello, requests and their answers, and coming back after a cut.

import { byId, deviceStore, download, isBigScreen, keepInCookie, showText, tabStore } from "./browser.js";
import { deltaReader } from "./deltas.js";
import { encode } from "./msgpack.js";
import { PACE } from "./pace.js";

/** A new name, or a code from another device. @typedef {{name: string, claim?: string}} Credentials */
/** Why a request failed. @typedef {{code: string, message: string}} Failure */
/**
 * What the rest of the page is told. `resumed` follows the first scene of each connection.
 * @typedef {{
 *   scene: (scene: Wire.Scene) => void, resumed: () => void, alert: (message: string) => void,
 *   refused: (error: Failure) => void, replaced: () => void,
 * }} Listener
 */

/** The failure of a request that was sent, but not answered before the connection ended. */
const UNANSWERED = { code: "unanswered", message: "The connection was lost, so that may not have been sent." };

const DISTRUSTED = "This browser may be refusing the server's certificate. Reload the page and accept it again, or ask the host to start cardd without --tls.";

/** @type {Listener} */
let listener;
/** @type {WebSocket | undefined} */
let socket;
/** How far the wanted page has come: its `open` is `answered` before its scene is `shown`. @type {"wanted" | "answered" | "shown"} */
let pageState = "wanted";
/** The lobby, which the server sends first. It is shown only if the wanted page is refused. @type {Wire.Scene | undefined} */
let firstScene;
/** Those that were typed, until they are welcomed. @type {Credentials | undefined} */
let credentials;
/** What to call with each request's outcome, by its id. @type {Map<unknown, (error?: Failure) => void>} */
const pending = new Map();
let lastPage = isBigScreen ? "screen" : tabStore.get("page") || "lobby";
let lastId = 0, retryPause = PACE.firstRetry, retryTimer = 0, watchdog = 0, byeMessage = "", wasConnected = false, failures = 0;

/** @param {Listener} handlers */
export function listen(handlers) {
  listener = handlers;
}

/** Whether input can be sent now. */
export const isConnected = () => pageState === "shown" && socket?.readyState === WebSocket.OPEN;

/** @param {number} size In bytes. */
export function randomHex(size) {
  const bytes = [...crypto.getRandomValues(new Uint8Array(size))];
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @param {Wire.Request} message */
function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(encode(message));
}

/** Sends a request, and calls `then` once: on its answer, or with `UNANSWERED`. @param {Wire.Request} message @param {(error?: Failure) => void} then */
export function request(message, then) {
  pending.set(++lastId, then);
  send({ ...message, id: lastId });
  resetWatchdog();
}

// Connecting, and staying connected

/** Opens a new connection. @param {Credentials} [given] */
export function connect(given = credentials) {
  disconnect();
  credentials = given;
  const opened = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}/ws`);
  const read = deltaReader();
  socket = opened;
  opened.binaryType = "arraybuffer";
  opened.addEventListener("open", () => opened === socket && sendHello());
  opened.addEventListener("message", (event) => opened === socket && receive(read(event.data)));
  opened.addEventListener("close", () => opened === socket && retry());
  watchdog = setTimeout(retry, PACE.silence * 1000);
}

function disconnect() {
  const old = socket, unanswered = [...pending.values()];
  socket = firstScene = undefined;
  pageState = "wanted";
  pending.clear();
  clearTimeout(retryTimer);
  clearTimeout(watchdog);
  old?.close();
  for (const then of unanswered) then(UNANSWERED);
}

/** Disconnects until the person asks to connect again. */
function giveUp() {
  disconnect();
  credentials = undefined;
  byeMessage = "";
  showText("connection", "");
}

/** Connects again after a pause. */
function retry() {
  disconnect();
  // An iPhone may load a page under a self-made certificate, and still refuse its socket.
  const distrusted = !wasConnected && ++failures >= 3 && location.protocol === "https:";
  const reason = byeMessage || (wasConnected ? "Connection lost." : distrusted ? DISTRUSTED : "No answer from the server.");
  showText("connection", `${reason} Reconnecting…`);
  retryTimer = setTimeout(() => connect(), retryPause * (750 + Math.random() * 500));
  retryPause = Math.min(2 * retryPause, PACE.lastRetry);
}

/** Pings, and reconnects without an answer. A connection that died in a phone's sleep still looks open. */
function probe() {
  send({ type: "ping" });
  clearTimeout(watchdog);
  watchdog = setTimeout(retry, PACE.answer * 1000);
}

function resetWatchdog() {
  clearTimeout(watchdog);
  watchdog = setTimeout(probe, (pending.size ? PACE.answer : PACE.silence) * 1000);
}

/** Checks the connection at once, for when the tab or the network has come back. */
export function checkConnection() {
  const wanted = byId("replaced").hidden && (byId("login").hidden || credentials || socket);
  if (document.hidden || !wanted) return;
  if (socket?.readyState === WebSocket.OPEN) probe();
  else connect();
}

// The conversation

/** The key under which the token for a name or a code is stored. @param {Credentials} given */
const tokenKey = ({ name, claim }) => `token.${claim ?? name.toLowerCase()}`;

/** Each name that is used on this device keeps its own token, so that it can be taken up again. */
function identity() {
  if (isBigScreen) return { screen: true };
  if (!credentials) return { name: deviceStore.get("name"), token: deviceStore.get("token") };
  // Saved first, so that a lost welcome costs nothing.
  if (!deviceStore.get(tokenKey(credentials))) deviceStore.set(tokenKey(credentials), randomHex(32));
  return { ...credentials, token: deviceStore.get(tokenKey(credentials)) };
}

/** @param {string} name @param {string} token */
function keepIdentity(name, token) {
  for (const key of ["token", tokenKey({ name })]) deviceStore.set(key, token);
  deviceStore.set("name", name);
  keepInCookie(name, token);
}

function sendHello() {
  request({ type: "hello", protocol: 1, scenes: true, deltas: true, ...identity(), password: tabStore.get("password") || undefined }, (error) => {
    if (!error) {
      const code = /^\/t\/(\w+)/.exec(location.pathname)?.[1];
      openPage(code ? `join/${code}` : lastPage);
    } else if (["storage", "limit"].includes(error.code)) {
      byeMessage = error.message;
      retry();
    } else if (error !== UNANSWERED) {
      giveUp();
      listener.refused(error);
    }
  });
}

/** @param {string} page */
export function openPage(page) {
  request({ type: "open", page, entropy: randomHex(16) }, (error) => {
    if (error === UNANSWERED) return;
    if (error?.code === "room_full" && page.startsWith("join/")) return openPage(page.replace("join/", "table/"));
    if (pageState === "shown") return;
    pageState = "answered";
    if (error && firstScene) receiveScene({ ...firstScene, alert: error.message });
  });
}

/** @param {Wire.Scene} scene */
function receiveScene(scene) {
  if (pageState === "wanted") {
    firstScene = scene;
    return;
  }
  if (!isBigScreen) tabStore.set("page", (lastPage = scene.page));
  // From here on a reload returns to the last page, and does not take the link's seat again.
  if (location.pathname.startsWith("/t/")) history.replaceState(history.state, "", "/");
  listener.scene(scene);
  if (pageState === "shown") return;
  pageState = "shown";
  retryPause = PACE.firstRetry;
  byeMessage = "";
  wasConnected = true;
  showText("connection", "");
  listener.resumed();
}

/** @param {Wire.Message} message */
function receive(message) {
  // The ids of the server's pings are its own.
  const id = "id" in message && message.type !== "ping" ? message.id : undefined, then = pending.get(id);
  pending.delete(id);
  resetWatchdog();
  switch (message.type) {
    case "ping":
      send({ type: "pong", id: message.id });
      break;
    case "welcome":
      if (!isBigScreen) keepIdentity(message.name, message.token);
      credentials = undefined;
      byId("login").hidden = true;
      break;
    case "scene":
      receiveScene(message);
      break;
    case "file":
      download(message.name, message.text);
      break;
    case "error":
      if (!then) listener.alert(message.message);
      break;
    case "bye":
      byeMessage = message.message;
      if (message.code === "replaced") {
        giveUp();
        listener.replaced();
      }
      break;
  }
  then?.(message.type === "error" ? message : undefined);
}
