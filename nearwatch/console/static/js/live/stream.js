// The live connection. It resumes from the last change that was applied, so a gap loses nothing.

import { address, get, leave, session } from "../api.js";
import { emit, every, paced, sleep } from "../events.js";
import { feed, loadAlerts, takeAlerts } from "./alerts.js";
import { loadStatus, serverNow } from "./status.js";

const SILENCE_SECONDS = 15; // three heartbeats
const GRACE_SECONDS = 2; // a stream that a proxy recycles is no cause for alarm

/** `lost` is when the server was last heard, while it is not. `problem` is the server's own word. */
export const connection = { lost: null, problem: null };

let heard = null;
let alarm = null;

function report(changes) {
  if (Object.entries(changes).every(([name, value]) => connection[name] === value)) return;
  Object.assign(connection, changes);
  emit("connection");
}

// A failure here needs no word of its own: the connection's banner covers it.
const refreshStatus = paced(() => loadStatus().catch(() => {}), 2);

/** Follows one stream. Resolves when it stops, to whether the alerts must be loaded afresh. */
function follow() {
  return new Promise((resolve) => {
    const source = new EventSource(address("/api/stream", { after: feed.cursor }));
    let watchdog;
    const stop = (reload = false) => {
      source.close();
      clearTimeout(watchdog);
      resolve(reload);
    };
    const expectMore = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(stop, SILENCE_SECONDS * 1000);
    };
    const handle = (name, handler) =>
      source.addEventListener(name, ({ data, lastEventId }) => {
        heard = serverNow();
        expectMore();
        handler(JSON.parse(data), lastEventId);
      });
    handle("alerts", ({ cursor, reset, alerts = [], removed, silences }) => {
      if (silences) emit("silences");
      if (reset || silences) return stop(true);
      feed.cursor = cursor;
      takeAlerts(alerts, removed);
      if (alerts.some(({ kind }) => kind === "feed_silent")) refreshStatus();
    });
    handle("map", () => {
      emit("data");
      refreshStatus();
    });
    handle("heartbeat", ({ problem }, cursor) => {
      feed.cursor = Number(cursor);
      clearTimeout(alarm);
      alarm = null;
      report({ lost: null, problem });
    });
    handle("end", () => leave("ended"));
    source.addEventListener("error", () => stop());
    expectMore();
  });
}

/** A stream does not say why it was refused, so ask. Another tab may also have changed the user. */
async function checkSession() {
  const found = await get("/api/session");
  if (JSON.stringify(found.user) !== JSON.stringify(session.user)) leave("ended");
  Object.assign(session, found);
}

export async function listen() {
  heard = serverNow();
  every(20, refreshStatus);
  let stale = false;
  for (;;) {
    try {
      if (stale) await loadAlerts();
      stale = await follow();
      if (stale) continue;
    } catch {
      // The alerts are still stale, and the next round asks again.
    }
    alarm ??= setTimeout(() => report({ lost: heard }), GRACE_SECONDS * 1000);
    await sleep(connection.lost ? 2 : 0.5);
    await checkSession().catch(() => {});
  }
}
