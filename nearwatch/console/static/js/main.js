// Starts the console: the sign-in page, or the pages of the user's role.

import { get, session } from "./api.js";
import { sleep } from "./events.js";
import { loadAlerts } from "./live/alerts.js";
import { loadStatus } from "./live/status.js";
import { listen } from "./live/stream.js";
import { applyTheme } from "./preferences.js";
import { showFrame } from "./shell/frame.js";
import { showSignIn, showUnavailable } from "./shell/sign-in.js";

async function start() {
  try {
    Object.assign(session, await get("/api/session"));
  } catch (error) {
    if (error.status === 401) return showSignIn(await get("/sign-in/options"));
    throw error;
  }
  await Promise.all([loadStatus(), loadAlerts()]);
  // Single sign-on comes back to the front page, not to the alert whose link was followed.
  const wanted = sessionStorage.getItem("wanted");
  sessionStorage.removeItem("wanted");
  history.replaceState(null, "", `/${location.hash || wanted || ""}`);
  showFrame();
  listen();
}

applyTheme();
for (;;) {
  try {
    await start();
    break;
  } catch (error) {
    showUnavailable(error);
    await sleep(3);
  }
}
