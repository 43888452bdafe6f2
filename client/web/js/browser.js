// Thin wrappers around the browser: elements, storage, downloads and sound.

import { plainSuits } from "./scene.js";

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

/**
 * Named strings in one of the browser's stores. Where that is blocked they go into the tab's history, which outlives a reload.
 * @param {() => Storage} storage
 */
function storeIn(storage) {
  return {
    /** @param {string} key @returns {string} */
    get(key) {
      try {
        return history.state?.[key] ?? storage().getItem(`cardd.${key}`) ?? "";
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
        if (history.state?.[key] !== value) history.replaceState({ ...history.state, [key]: value }, "");
      }
    },
  };
}

export const deviceStore = storeIn(() => localStorage);
export const tabStore = storeIn(() => sessionStorage);

/** Has the browser save text as a file. @param {string} name @param {string} text */
export function download(name, text) {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Sound

/** @type {AudioContext | undefined} */
let audio;

/** Readies the sound. Browsers allow that only in answer to a tap or key. */
export function allowSound() {
  audio ??= new AudioContext();
  if (audio.state !== "running") audio.resume().catch(() => {});
}

/** Plays two notes and buzzes, unless muted. */
export function chime() {
  if (!audio || deviceStore.get("muted")) return;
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
