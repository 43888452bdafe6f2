// Starts the page: ties the connection, the screen and the input together.
//
// The server joins these modules into one script (server/net/site.py). So each import is a plain
// `import { … } from "./name.js"`, none forms a cycle, and no two modules declare the same name.

import { byId, deviceStore, on, setMuted } from "./browser.js";
import { checkConnection, connect, listen } from "./connection.js";
import { checkEditor, inputInFlight, listenForInput, sendUnsent, suspendEditor } from "./input.js";
import { showLogin, submitLogin, toggleClaim } from "./login.js";
import { redraw, showAlert, showScene, showTimers } from "./screen.js";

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

listenForInput();
on("login-form", "submit", submitLogin);
on("have-code", "click", toggleClaim);
on("mute", "click", () => setMuted(!deviceStore.get("muted")));
on("resume", "click", () => {
  byId("replaced").hidden = true;
  connect();
});
document.addEventListener("visibilitychange", checkConnection);
addEventListener("online", checkConnection);
addEventListener("resize", redraw);
new ResizeObserver(redraw).observe(byId("main"));
setInterval(showTimers, 250);

setMuted(Boolean(deviceStore.get("muted")));
if (deviceStore.get("name")) connect();
else showLogin();
