// The form that asks for a name, a code from another device, or the server's password.

import { byId, deviceStore, inputById, showText, tabStore } from "./browser.js";
import { startPainting } from "./canvas.js";
import { connect } from "./connection.js";
import { context, paintCard } from "./paint.js";

/** Shows the form. @param {import("./connection.js").Failure} [error] */
export function showLogin(error) {
  if (error?.code === "password") byId("password-row").hidden = false;
  byId("login").hidden = false;
  inputById("name").value ||= deviceStore.get("name");
  showText("login-error", error?.message ?? "");
  paintEmblem();
  ["password", "claim", "name"].map(inputById).find((input) => input.offsetParent)?.focus();
}

export function submitLogin() {
  const claiming = !byId("claim-row").hidden, given = inputById(claiming ? "claim" : "name").value.trim();
  if (!given) return showLogin({ code: "", message: claiming ? "Type the code." : "Type a name." });
  if (!byId("password-row").hidden) tabStore.set("password", inputById("password").value);
  connect(claiming ? { name: "", claim: given } : { name: given });
}

/** Switches between asking for a name and asking for a code. */
export function toggleClaim() {
  const claiming = Boolean(byId("claim-row").hidden);
  byId("claim-row").hidden = !claiming;
  byId("name-row").hidden = claiming;
  byId("have-code").textContent = claiming ? "Use a new name" : "I have a code";
  showLogin();
}

function paintEmblem() {
  startPainting("emblem", 180, 110);
  [..."cdsh"].forEach((suit, index) => {
    context.save();
    context.translate(90, 170);
    context.rotate((index - 1.5) * 0.24);
    paintCard({ kind: "card", rank: "JQKA"[index], suit }, { x: -28, y: -160, w: 56, h: 78 });
    context.restore();
  });
}
