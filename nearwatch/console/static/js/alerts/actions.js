// What a person can do with an alert. Buttons and keys share this list.

import { path, post } from "../api.js";
import { capital } from "../format.js";
import { takeAlerts } from "../live/alerts.js";
import { options, textArea } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { OUTCOMES } from "../words.js";

const SHELVES = [
  [30, "30 minutes"],
  [120, "2 hours"],
  [480, "8 hours"],
  [1440, "1 day"],
  [4320, "3 days"],
  [10_080, "1 week"],
];

async function act(alert, action, done, body) {
  takeAlerts([await post(path`/api/alerts/${alert.id}/${action}`, body)]);
  toast(done);
}

const optionalNote = () => textArea("Note (optional)", "note");

const shelve = (alert) =>
  ask({
    title: "Shelve alert",
    text: `${capital(alert.title)}. It opens again when the time is up, or sooner if it gets worse.`,
    fields: [options("For", "radio", "minutes", SHELVES, [SHELVES[0][0]]), optionalNote()],
    action: "Shelve",
    submit: (given) =>
      act(alert, "shelve", "Shelved.", { minutes: Number(given.get("minutes")), note: given.get("note") }),
  });

const resolve = (alert) =>
  ask({
    title: "Resolve alert",
    text: capital(alert.title),
    fields: [options("Outcome", "radio", "outcome", Object.entries(OUTCOMES)), optionalNote()],
    action: "Resolve",
    submit: (given) => act(alert, "resolve", "Resolved.", Object.fromEntries(given)),
  });

const addNote = (alert) =>
  ask({
    title: "Add a note",
    text: capital(alert.title),
    fields: textArea("Note", "note", { required: true }, "Everyone who can see this alert can read it."),
    action: "Add note",
    submit: (given) => act(alert, "note", "Note added.", Object.fromEntries(given)),
  });

export const ACTIONS = [
  {
    label: "Acknowledge",
    key: "a",
    fits: ({ state }) => state === "open" || state === "shelved",
    run: (alert) => act(alert, "acknowledge", "Acknowledged."),
  },
  // One that resolved itself can still be given a person's outcome.
  {
    label: "Resolve",
    key: "r",
    fits: ({ state, handler }) => state !== "resolved" || !handler,
    run: resolve,
  },
  { label: "Shelve", key: "s", fits: ({ state }) => state !== "resolved", run: shelve },
  { label: "Note", key: "n", fits: () => true, run: addNote },
  {
    label: "Reopen",
    key: "o",
    fits: ({ state }) => state !== "open",
    run: (alert) => act(alert, "reopen", "Reopened."),
  },
];

export const actionsFor = (alert) => ACTIONS.filter(({ fits }) => alert.can_handle && fits(alert));
