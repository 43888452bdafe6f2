// The form that asks for a name, a code from another device, or the server's password.

import { byId, deviceStore, inputById, isBigScreen, showText, tabStore } from "./browser.js";
import { connect, isConnected } from "./connection.js";
import { buildPicture } from "./elements.js";

/** Shows the form. @param {import("./connection.js").Failure} [error] */
export function showLogin(error) {
  const name = deviceStore.get("name");
  if (error?.code === "password" || isConnected()) byId("password-row").hidden = isConnected();
  if (isBigScreen) byId("name-row").hidden = byId("have-code").hidden = true;
  byId("login").hidden = false;
  inputById("name").value ||= name;
  showText("keep-name", name && !isBigScreen && byId("password-row").hidden ? `Stay ${name}` : "");
  showText("login-error", error?.message ?? "");
  byId("emblem").replaceChildren(buildPicture([..."cdsh"].map((suit, index) => ({ kind: "card", rank: "JQKA"[index], suit }))));
  ["password", "claim", "name"].map(inputById).find((input) => input.offsetParent)?.focus();
}

export function submitLogin() {
  const claiming = !byId("claim-row").hidden, given = inputById(claiming ? "claim" : "name").value.trim();
  if (!given && !isBigScreen) return showLogin({ code: "", message: claiming ? "Type the code." : "Type a name." });
  if (!byId("password-row").hidden) tabStore.set("password", inputById("password").value);
  const unchanged = !claiming && given === deviceStore.get("name");
  connect(unchanged ? undefined : claiming ? { name: "", claim: given } : { name: given });
}

/** Leaves the form with the name that the device had. */
export function keepName() {
  byId("login").hidden = true;
  inputById("name").value = "";
  if (!isConnected()) connect();
}

/** Switches between asking for a name and asking for a code. */
export function toggleClaim() {
  const claiming = Boolean(byId("claim-row").hidden);
  byId("claim-row").hidden = !claiming;
  byId("name-row").hidden = claiming;
  byId("have-code").textContent = claiming ? "Use a name" : "I have a code";
  showLogin();
}
