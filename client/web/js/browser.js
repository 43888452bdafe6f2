// Thin wrappers around the browser: elements, storage, downloads, and the cues that it is one's turn.

import { plainSuits } from "./scene.js";

export const isBigScreen = /^\/screen\/?$/.test(location.pathname);
/** Where there is a mouse, there is taken to be a keyboard. */
export const hasKeys = matchMedia("(hover: hover)").matches && !isBigScreen;

// Elements

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {HTMLElement} canvas */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (canvas).getContext("2d"));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? plainSuits(child) : child)));
  return made;
}

/** Puts text in an element, and hides the element if there is none. @param {string} id @param {string} text */
export function showText(id, text) {
  byId(id).textContent = plainSuits(text);
  byId(id).hidden = !text;
}

/** Handles an element's event in place of the browser. @param {string} id @param {string} type @param {() => unknown} act */
export function on(id, type, act) {
  byId(id).addEventListener(type, (event) => {
    event.preventDefault();
    act();
  });
}

// Storage

/** What could not be stored. It goes into each entry of the tab's history, which outlives a reload. @type {Record<string, string>} */
export const unstored = history.state?.unstored ?? {};

/** Named strings in one of the browser's stores, or where that is blocked in `unstored`. @param {() => Storage} storage */
function storeIn(storage) {
  return {
    /** @param {string} key @returns {string} */
    get(key) {
      try {
        return unstored[key] ?? storage().getItem(`cardd.${key}`) ?? "";
      } catch {
        return "";
      }
    },
    /** @param {string} key @param {string} value */
    set(key, value) {
      try {
        storage().setItem(`cardd.${key}`, value);
      } catch {
        // Safari limits how often the history may be written.
        if (unstored[key] === value) return;
        unstored[key] = value;
        history.replaceState({ ...history.state, unstored }, "");
      }
    },
  };
}

export const deviceStore = storeIn(() => localStorage);
export const tabStore = storeIn(() => sessionStorage);

// Cookies are shared between a host's ports.
const COOKIE = `${location.protocol === "https:" ? "__Host-" : ""}cardd-${location.port}`;

/** Keeps a name and its token in a cookie too, since Safari clears storage after a week without a visit. @param {string} name @param {string} token */
export function keepInCookie(name, token) {
  document.cookie = `${COOKIE}=${new URLSearchParams({ name, token })}; Max-Age=34560000; Path=/; SameSite=Lax${COOKIE.startsWith("__") ? "; Secure" : ""}`;
  // Safari ends a script's cookies as soon. The server's answer sets this one again, for good.
  fetch("/", { method: "HEAD", cache: "no-store" }).catch(() => {});
}

/** Takes the name and the token from the cookie, if storage has lost them. */
export function restoreFromCookie() {
  const kept = new URLSearchParams(document.cookie.split("; ").find((each) => each.startsWith(`${COOKIE}=`))?.slice(COOKIE.length + 1));
  if (!deviceStore.get("name")) for (const key of ["name", "token"]) deviceStore.set(key, kept.get(key) ?? deviceStore.get(key));
}

/** Has the browser save text as a file. @param {string} name @param {string} text */
export function download(name, text) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Cues

/** @type {AudioContext | undefined} */
let audio;

/** Readies the sound. Browsers allow that only in answer to a tap or key. */
export function allowSound() {
  if (deviceStore.get("muted")) return;
  // Without this, an iPhone's ring switch silences the page.
  if ("audioSession" in navigator) Object.assign(/** @type {object} */ (navigator.audioSession), { type: "playback" });
  audio ??= new AudioContext();
  resumeSound();
}

/** An iPhone interrupts the sound when it is locked, and does not resume it. */
export function resumeSound() {
  if (audio && audio.state !== "running") audio.resume().catch(() => {});
}

/** @type {Promise<WakeLockSentinel | void> | undefined} */
let wakeLock;

/** Keeps the screen on, or lets it sleep. Browsers offer that only over HTTPS. @param {boolean} wanted */
export function keepAwake(wanted) {
  if (wanted && !document.hidden) wakeLock ??= navigator.wakeLock?.request("screen").catch(() => {});
  else {
    wakeLock?.then((lock) => lock?.release());
    wakeLock = undefined;
  }
}

/** Flashes the screen's edge, and unless muted plays two notes and buzzes. */
export function cue() {
  byId("flash").animate({ opacity: [0, 1, 0] }, 900);
  if (!audio || deviceStore.get("muted")) return;
  resumeSound();
  navigator.vibrate?.(60);
  for (const [delay, pitch] of [[0, 660], [0.11, 880]]) {
    const start = audio.currentTime + delay, tone = new OscillatorNode(audio, { frequency: pitch }), volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.08, start);
    volume.gain.exponentialRampToValueAtTime(0.001, start + 0.25);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.25);
  }
}

/** @param {boolean} muted */
export function setMuted(muted) {
  deviceStore.set("muted", muted ? "yes" : "");
  byId("mute").setAttribute("aria-pressed", String(muted));
}
