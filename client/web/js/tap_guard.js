// Keeps a tap or key that was meant for one set of choices from landing on the next.
//
// People take a moment to see that the screen has changed, so input is also held against the screens of that moment.

import { PACE } from "./pace.js";
import { isControl, isInMenu, pageOf } from "./scene.js";

/** @import { Rect } from "./paint.js" */
/**
 * A key, or a tap at a point of the window, with the time in milliseconds at which it began.
 * @typedef {{time: number} & ({key: string} | {x: number, y: number})} Input
 */
/**
 * What a screen offered, the innermost target last, and the person's own `input` that ended it, if one did.
 * With `keepsMenu`, only what is outside the menu has changed.
 * @typedef {{scene?: Wire.Scene, targets: {widget: Wire.Widget, rect: Rect}[], input?: Input, keepsMenu?: boolean}} Choices
 */

/** The two taps of a double tap are at most so many pixels apart. */
const DOUBLE_TAP_SLOP = 24;
/** A press may be held for a while, so more screens are kept than one moment needs. */
const SCREENS_KEPT = 50;

export class TapGuard {
  /** @type {(Choices & {until: number})[]} */
  past = [];

  /** Notes choices that have just given way to others. @param {Choices} choices @param {number} until */
  remember(choices, until) {
    this.past = [...this.past.slice(-SCREENS_KEPT), { ...choices, until }];
  }

  /** Whether the input may pick this widget of the present scene. @param {Input} input @param {Wire.Widget} widget @param {Wire.Scene} scene */
  allows(input, widget, scene) {
    return this.past.filter(({ until }) => until > input.time - PACE.reaction * 1000).every((old) => {
      const target = targetOf(input, old.targets);
      const same = target !== undefined && meaning(target) === meaning(widget);
      // After one's own pick, to go on to another place or key is quick play, and no double tap.
      const movedOn = old.input !== undefined && !isRepeat(input, old.input);
      if (pageOf(old.scene) !== pageOf(scene)) return false;
      // The menu's choices mean the same from turn to turn.
      if (isInMenu(scene, widget)) return old.keepsMenu || same || (movedOn && old.scene?.stamp === scene.stamp);
      // The steps of one move share a stamp, and change how its pieces look.
      if (old.scene?.stamp === scene.stamp) return same || movedOn || (!isControl(widget) && target?.id === widget.id);
      return same && movedOn && !isControl(widget);
    });
  }
}

/** The widget that a key picks, or else the field that takes spare keys. @param {string} key @param {Wire.Widget[]} widgets */
export function ownerOfKey(key, widgets) {
  return widgets.find((each) => each.pick?.key === key)
    ?? widgets.find((each) => each.pick?.key === key.toLowerCase())
    ?? widgets.find((each) => each.pick?.spare_keys && key.trim().length === 1);
}

/** @param {Rect} rect @param {{x: number, y: number}} point */
export const covers = (rect, { x, y }) => x >= rect.x && x < rect.x + rect.w && y >= rect.y && y < rect.y + rect.h;

/** @param {Input} input @param {Choices["targets"]} targets */
function targetOf(input, targets) {
  if ("key" in input) return ownerOfKey(input.key, targets.map(({ widget }) => widget));
  return targets.filter(({ rect }) => covers(rect, input)).at(-1)?.widget;
}

/** Whether an input is the same key as an earlier one, or a tap at the same place. @param {Input} input @param {Input} earlier */
export function isRepeat(input, earlier) {
  if ("key" in input) return "key" in earlier && input.key === earlier.key;
  return "x" in earlier && Math.hypot(input.x - earlier.x, input.y - earlier.y) <= DOUBLE_TAP_SLOP;
}

/** What a widget is and says, without how it is marked or explained. @param {Wire.Widget} widget */
function meaning(widget) {
  return JSON.stringify(widget, (key, value) => (["pick", "mark", "words", "detail", "children"].includes(key) ? undefined : value));
}
