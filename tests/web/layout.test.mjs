// Where the page's layout puts widgets, on a canvas that paints nothing and whose letters are half as wide as high.
import assert from "node:assert/strict";
import { test } from "node:test";

globalThis.Path2D = class {};
const { paintLayout } = await import("../../client/web/js/boxes.js");
const { layOut } = await import("../../client/web/js/layout.js");
const { paintOn, wrapText } = await import("../../client/web/js/paint.js");
const { evenRows, withStandIns } = await import("../../client/web/js/scene.js");

const gradient = () => ({ addColorStop() {} }), written = [];
const methods = {
  measureText: (text) => ({ width: 50 * text.length }), createLinearGradient: gradient, createRadialGradient: gradient,
  fillText: (text) => written.push(text),
};
paintOn(new Proxy({}, { get: (_, name) => methods[name] ?? (() => {}) }));

const UPRIGHT = [382, 480], SIDEWAYS = [592, 382], SMALL = [313, 385];
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const cards = (count, name = "card") => many(count, (index) => ({ kind: "card", id: `${name}${index}` }));
const group = (kind, children, fields) => ({ kind, children, ...fields });
const seat = (id, ...children) => group("seat", children, { id, name: id });
const count = (rects, side) => new Set(rects.map((rect) => Math.round(rect[side]))).size;
const overlap = (a, b) => ["xw", "yh"].every(([at, size]) => a[at] + 0.01 < b[at] + b[size] && b[at] + 0.01 < a[at] + a[size]);

/** The rectangles of the widgets whose ids begin with a name. They must lie on the canvas, and apart. */
function placed(body, [w, h], name = "") {
  const places = paintLayout(layOut(body, w, h), 0, 0).filter(({ widget }) => widget.id?.startsWith(name));
  const rects = places.sort((a, b) => a.widget.id.localeCompare(b.widget.id, "en", { numeric: true })).map(({ rect }) => rect);
  for (const [index, rect] of rects.entries()) {
    assert.ok(rect.x >= 0 && rect.y >= 0 && rect.x + rect.w <= w + 0.5 && rect.y + rect.h <= h + 0.5, JSON.stringify(rect));
    assert.deepEqual(rects.slice(index + 1).filter((other) => overlap(rect, other)), []);
  }
  assert.ok(rects.length);
  return rects;
}

test("a row of cards is as large as fits", () => {
  const rects = placed(group("row", cards(5)), UPRIGHT), last = rects.at(-1);
  assert.equal(count(rects, "y"), 1);
  assert.ok(last.x + last.w > 0.95 * UPRIGHT[0]);
});

test("two to nine seats go clockwise around a ring, from the bottom", () => {
  for (const size of [UPRIGHT, SIDEWAYS]) {
    for (let seats = 2; seats <= 9; seats++) {
      const ring = group("ring", many(seats, (at) => seat(`seat${at}`, group("row", cards(2)))), { center: group("row", cards(5)) });
      const turns = placed(ring, size, "seat").map(({ x, y, w, h }) => {
        const angle = Math.atan2(size[0] / 2 - (x + w / 2), y + h / 2 - size[1] / 2);
        return Math.round(100 * (angle / (2 * Math.PI) + 1)) % 100;
      });
      assert.equal(turns[0], 0);
      assert.deepEqual(turns, [...turns].sort((a, b) => a - b), `${seats} seats`);
    }
  }
});

test("upright, each card of a large fan keeps a part that a thumb can hit", () => {
  const rects = placed(seat("own", group("row", cards(13), { tight: true, fan: true })), UPRIGHT, "card");
  assert.ok(rects.every(({ w }) => w >= 40));
  assert.ok(count(rects, "y") > 1);
});

test("a facing row has the viewer's side at the left, or upright at the bottom", () => {
  const board = group("grid", many(9, () => ({ kind: "tile", on_board: true })), { columns: 3 });
  const table = group("row", [seat("seat0"), board, seat("seat1")], { facing: true });
  const [own, far] = placed(table, UPRIGHT, "seat"), [left, right] = placed(table, SIDEWAYS, "seat");
  assert.ok(own.y > far.y && left.x < right.x && left.y === right.y);
});

const pokerTable = (seats, stack = "1,000") => group("ring", many(seats, (at) => seat(
  `seat${at}`,
  group("row", cards(2, `hole${at}-`).map((card) => ({ ...card, minor: at > 0 }))),
  group("column", [{ kind: "text", text: stack }, { kind: "pile", id: `bet${at}`, count: 1500, bet: true }], { steady: true }),
)), { center: group("column", [group("row", cards(5, "board")), { kind: "pile", id: "pot", count: 90_000, label: "Pot" }]) });

test("at nine seats shown cards can be read, and no bet covers the board, another seat or another bet", () => {
  for (const [size, least] of [[UPRIGHT, 36], [SIDEWAYS, 32], [SMALL, 28]]) {
    assert.ok(placed(pokerTable(9), size, "hole8-0")[0].w >= least, String(size));
    for (let seats = 2; seats <= 9; seats++) {
      const table = pokerTable(seats), others = ["board", "pot"].flatMap((name) => placed(table, size, name));
      const [bets, rects] = ["bet", "seat"].map((name) => many(seats, (at) => placed(table, size, `${name}${at}`).at(-1)));
      const covering = bets.filter((bet, at) => [...others, ...[...rects, ...bets].filter((_, other) => other % seats !== at)].some((other) => overlap(bet, other)));
      assert.deepEqual(covering, [], `${seats} in ${size}`);
    }
  }
});

test("a large number is never cut", () => {
  placed(pokerTable(9, "1,000,000,000,000"), SMALL, "pot");
  assert.ok(written.includes("1,000,000,000,000"));
});

test("the cards of a grid that may reflow keep their places when the phone turns", () => {
  for (const size of [UPRIGHT, SIDEWAYS]) assert.equal(count(placed(group("grid", cards(24), { columns: 12, reflow: true }), size), "x"), 6);
});

test("nothing is rearranged unless the scene allows it", () => {
  const board = group("grid", many(9, () => ({ kind: "tile", on_board: true })), { columns: 3 });
  const [first, last] = placed(group("row", [seat("seat0"), board, seat("seat1")]), UPRIGHT, "seat");
  assert.ok(first.y <= last.y);
  assert.equal(count(placed(group("grid", cards(24), { columns: 12 }), UPRIGHT), "x"), 12);
  assert.equal(count(placed(seat("own", group("row", cards(8), { tight: true })), UPRIGHT, "card"), "y"), 1);
});

test("seats that share a side stand side by side when upright", () => {
  const side = (shared) => placed(group("column", [seat("seat0"), seat("seat1")], { shared }), UPRIGHT);
  assert.deepEqual([count(side(true), "y"), count(side(false), "y")], [1, 2]);
});

test("a steady column keeps its width, whatever its lines say", () => {
  const width = (text) => placed(group("column", [{ kind: "text", text, wrap: false }], { id: "lines", steady: true }), UPRIGHT)[0].w;
  assert.equal(width("5"), width("1,000,000 chips"));
});

test("a board's near edge is at the bottom, and upright its points take all the width", () => {
  const places = { 6: "bar", 13: "tray" };
  const edge = (grows) => many(14, (at) => ({ kind: "stack", id: `${grows}${at}`, count: 2, shade: "dark", grows, place: places[at] }));
  const board = group("board", [...edge("down"), ...edge("up"), seat("far"), seat("near")]);
  for (const size of [UPRIGHT, SIDEWAYS]) {
    const [far] = placed(board, size, "down"), [near] = placed(board, size, "up");
    assert.ok(far.y < near.y && near.w > 29 && near.h > 150);
  }
});

test("a widget of an unknown kind is laid out as its words, or as a column", () => {
  const [words] = placed({ kind: "hologram", id: "new", words: "four" }, UPRIGHT);
  assert.ok(words.w > 0 && written.at(-1) === "four");
  assert.equal(count(placed(group("carousel", cards(3)), UPRIGHT), "y"), 3);
});

test("text wraps at spaces, and rows are even", () => {
  assert.deepEqual(wrapText("one two three\nfour", 7 * 6, 12), ["one two", "three", "four"]);
  assert.deepEqual(evenRows([..."abcdefg"], 6.9).map((row) => row.join("")), ["abcd", "efg"]);
});

test("of several stand-ins for a widget, the first counts", () => {
  const showing = (rank) => ({ kind: "hold", stand_ins: [{ kind: "card", id: "card1", rank }] });
  const body = withStandIns(group("row", cards(2)), [showing("A"), showing("K")]);
  assert.deepEqual(body.children.map(({ rank }) => rank), [undefined, "A"]);
});
