// The page's msgpack, against cases that test_page_units.py makes with Python's msgpack.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { decode, encode } from "../../client/web/js/msgpack.js";

const folder = process.env.MSGPACK_CASES;
const { packed, requests } = JSON.parse(readFileSync(`${folder}/cases.json`, "utf8"));
const fromHex = (hex) => Uint8Array.from(Buffer.from(hex, "hex")).buffer;
const nilAsNull = (value) => JSON.parse(JSON.stringify(value, (_, part) => part ?? null) ?? "null");

test("what Python packed is decoded to the same value", () => {
  for (const { value, hex } of packed) assert.deepEqual(nilAsNull(decode(fromHex(hex))), value, hex.slice(0, 40));
});

test("requests are encoded, for Python to unpack", () => {
  const frames = requests.map((request) => Buffer.from(encode({ ...request, left_out: undefined })).toString("hex"));
  writeFileSync(`${folder}/encoded.json`, JSON.stringify(frames));
  assert.deepEqual(frames.map((hex) => decode(fromHex(hex))), requests);
});

test("a value that is cut short, or an extension, is an error", () => {
  for (const hex of ["", "cd01", "a568", "9201", "81a161", "cb00"]) assert.throws(() => decode(fromHex(hex)), RangeError, hex);
  assert.throws(() => decode(fromHex("d40100")), /not part of the protocol/);
});
