// Makes the browser's Back go back. The tab's history has one entry for each step that the page is from the lobby.

import { unstored } from "./browser.js";

let wantedDepth = 0, isRewinding = false;
/** @returns {number} */
const presentDepth = () => history.state?.depth ?? 0;

/** Adds or drops entries. @param {number} depth */
export function setDepth(depth) {
  wantedDepth = depth;
  if (isRewinding) return;
  while (presentDepth() < depth) history.pushState({ depth: presentDepth() + 1, unstored }, "");
  isRewinding = presentDepth() > depth;
  if (isRewinding) history.go(depth - presentDepth());
}

/** @param {() => void} goBack Leads to a call of `setDepth`. */
export function onBack(goBack) {
  addEventListener("popstate", () => {
    const byPerson = !isRewinding && presentDepth() < wantedDepth;
    isRewinding = false;
    history.replaceState({ ...history.state, unstored }, "");
    if (byPerson) goBack();
    else setDepth(wantedDepth);
  });
}
