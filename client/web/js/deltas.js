// Turns each delta back into the scene that it stands for.

import { decode } from "./msgpack.js";

/** The body that a delta's parts make. @param {Uint8Array} base @param {(Uint8Array | [number, number])[]} parts */
export function applyDelta(base, parts) {
  const size = parts.reduce((total, part) => total + (part instanceof Uint8Array ? part.length : part[1]), 0);
  const text = new Uint8Array(base.length + size);
  text.set(base);
  let end = base.length;
  for (const part of parts) {
    if (!(part instanceof Uint8Array) && part[0] + part[1] > end) throw new RangeError("A delta does not fit the message before it.");
    const bytes = part instanceof Uint8Array ? part : text.subarray(part[0], part[0] + part[1]);
    text.set(bytes, end);
    end += bytes.length;
  }
  return text.slice(base.length);
}

/** A function that reads one connection's messages, all of them and in order, and gives each whole. */
export function deltaReader() {
  let base = new ArrayBuffer(0);
  /** @param {ArrayBuffer} body */
  return (body) => {
    let message = /** @type {any} */ (decode(body));
    if (message.type === "delta") message = decode((body = applyDelta(new Uint8Array(base), message.parts).buffer));
    if (message.type === "scene" || message.type === "update") base = body;
    return /** @type {Wire.Message} */ (message);
  };
}
