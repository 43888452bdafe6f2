// The page's deltas, against cases that test_page_units.py makes with the server's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { applyDelta, deltaReader } from "../../client/web/js/deltas.js";
import { decode } from "../../client/web/js/msgpack.js";

const { links, cases } = JSON.parse(readFileSync(`${process.env.DELTA_CASES}/cases.json`, "utf8"));
const fromHex = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
const nilAsNull = (value) => JSON.parse(JSON.stringify(value, (_, part) => part ?? null));

test("a delta gives back the body", () => {
  for (const [base, parts, body] of cases) assert.deepEqual(applyDelta(fromHex(base), decode(fromHex(parts).buffer)), fromHex(body));
});

test("each connection reads what the server meant", () => {
  for (const [bodies, meant] of links) {
    const read = deltaReader(), messages = bodies.map((hex) => read(fromHex(hex).buffer));
    assert.deepEqual(nilAsNull(messages.filter(({ type }) => type === "scene" || type === "update")), meant);
  }
});

test("a copy of what is not there yet is an error", () => {
  assert.throws(() => applyDelta(fromHex("0102"), [[1, 2]]), RangeError);
});
