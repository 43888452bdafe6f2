// Starts the page: ties the connection, the screen and the input together.
//
// The server joins these modules into one script (server/net/site.py). So each import is a plain
// `import { … } from "./name.js"`, none forms a cycle, and no two modules declare the same name.

import { allowSound, byId, deviceStore, hasKeys, isBigScreen, on, restoreFromCookie, resumeSound, setMuted } from "./browser.js";
import { checkConnection, connect, isConnected, listen, openPage } from "./connection.js";
import { onBack } from "./history.js";
import { checkEditor, goBack, inputInFlight, listenForInput, sendUnsent, suspendEditor } from "./input.js";
import { keepName, showLogin, submitLogin, toggleClaim } from "./login.js";
import { PACE } from "./pace.js";
import { followLog, redraw, showAlert, showScene, showTimers, stayAwake, updateHistory } from "./screen.js";

listen({
  scene(next) {
    showScene(next, inputInFlight());
    checkEditor();
  },
  resumed: sendUnsent,
  alert: showAlert,
  refused(error) {
    suspendEditor();
    showLogin(error);
  },
  replaced() {
    suspendEditor();
    document.title = "cardd";
    byId("replaced").hidden = false;
    byId("resume").focus();
  },
});

document.body.classList.toggle("big", isBigScreen);
document.body.classList.toggle("has-keys", hasKeys);
if (isBigScreen) setInterval(() => isConnected() && openPage("screen"), PACE.nextView * 1000);
else listenForInput();
onBack(goBack);
followLog();
on("login-form", "submit", submitLogin);
on("have-code", "click", toggleClaim);
on("rename", "click", () => {
  showLogin();
  updateHistory();
});
on("keep-name", "click", () => {
  keepName();
  updateHistory();
});
on("mute", "click", () => {
  setMuted(!deviceStore.get("muted"));
  allowSound();
});
on("resume", "click", () => {
  byId("replaced").hidden = true;
  connect();
});
for (const wake of [checkConnection, resumeSound, stayAwake]) document.addEventListener("visibilitychange", wake);
addEventListener("online", checkConnection);
addEventListener("resize", redraw);
new ResizeObserver(redraw).observe(byId("main"));
setInterval(showTimers, 250);

setMuted(Boolean(deviceStore.get("muted")));
restoreFromCookie();
if (isBigScreen || deviceStore.get("name")) connect();
else showLogin();
