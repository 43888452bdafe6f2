// The part of msgpack that the protocol uses.

/** Encodes a flat map, which is all that this client sends. Numbers must be whole. @param {object} message */
export function encode(message) {
  const entries = Object.entries(message).filter(([, value]) => value !== undefined);
  /** A tag, and a number in so many bytes. @param {number} tag @param {number} value @param {number} size */
  const tagged = (tag, value, size) => [tag, ...Array.from({ length: size }, (_, at) => Math.floor(value / 256 ** (size - 1 - at)) & 255)];
  const parts = entries.flat().flatMap((value) => {
    if (typeof value === "boolean") return [value ? 0xc3 : 0xc2];
    if (typeof value === "number") return tagged(0xd3, value, 8);
    const bytes = new TextEncoder().encode(value);
    return [...tagged(0xdb, bytes.length, 4), ...bytes];
  });
  return Uint8Array.from([...tagged(0xdf, entries.length, 4), ...parts]);
}

/** Decodes one value. Nil becomes `undefined`. @param {ArrayBuffer} buffer @returns {unknown} */
export function decode(buffer) {
  const view = new DataView(buffer), utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
  let offset = 0;
  /** @param {number} size */
  const skip = (size) => (offset += size) - size;
  /** @param {number} size */
  const bytes = (size) => new Uint8Array(buffer, skip(size), size);
  /** @param {number} size */
  const unsigned = (size) => bytes(size).reduce((total, byte) => total * 256 + byte, 0);
  /** @param {number} size */
  const signed = (size) => bytes(size).reduce((total, byte, at) => total * 256 + (at ? byte : byte << 24 >> 24), 0);
  /** @param {number} length */
  const list = (length) => Array.from({ length }, next);
  /** @param {number} length */
  const map = (length) => Object.fromEntries(Array.from({ length }, () => [next(), next()]));

  /** @returns {any} */
  function next() {
    const tag = unsigned(1);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag - 0x80);
    if (tag < 0xa0) return list(tag - 0x90);
    if (tag < 0xc0) return utf8.decode(bytes(tag - 0xa0));
    if (tag >= 0xe0) return tag - 256;
    if (tag === 0xc0) return undefined;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xc4 && tag <= 0xc6) return bytes(unsigned(1 << (tag - 0xc4)));
    if (tag === 0xca) return view.getFloat32(skip(4));
    if (tag === 0xcb) return view.getFloat64(skip(8));
    if (tag >= 0xcc && tag <= 0xcf) return unsigned(1 << (tag - 0xcc));
    if (tag >= 0xd0 && tag <= 0xd3) return signed(1 << (tag - 0xd0));
    if (tag >= 0xd9 && tag <= 0xdb) return utf8.decode(bytes(unsigned(1 << (tag - 0xd9))));
    if (tag === 0xdc || tag === 0xdd) return list(unsigned(2 << (tag - 0xdc)));
    if (tag === 0xde || tag === 0xdf) return map(unsigned(2 << (tag - 0xde)));
    throw new Error(`msgpack type ${tag} is not part of the protocol`);
  }
  return next();
}
