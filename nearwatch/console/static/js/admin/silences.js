// Silences: alerts that still appear here, but notify nobody for a while.

import { get, hasRole, path, post, remove } from "../api.js";
import { on } from "../events.js";
import { capital, moment } from "../format.js";
import { badge, card, loaded, page, table } from "../ui/content.js";
import { button, field, input, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { KINDS } from "../words.js";
import { describeMatch, matchFields, matchIn } from "./match.js";

const LENGTHS = [
  [60, "1 hour"],
  [240, "4 hours"],
  [720, "12 hours"],
  [1440, "1 day"],
  [4320, "3 days"],
  [10_080, "1 week"],
];

function add(done) {
  const kinds = Object.entries(KINDS).filter(([kind]) => kind !== "recidivism_risk" || hasRole("supervisor"));
  ask({
    title: "New silence",
    text: "An alert must fit every choice that you make.",
    fields: [
      matchFields({}, kinds),
      field("For", select({ name: "minutes" }, LENGTHS, 240)),
      input("Reason", "reason", { required: true, maxlength: 2000 }),
    ],
    action: "Silence",
    async submit(given) {
      await post("/api/silences", {
        match: matchIn(given),
        minutes: Number(given.get("minutes")),
        reason: given.get("reason"),
      });
      done();
    },
  });
}

export async function silences(refresh) {
  const lift = async ({ id }) => {
    await remove(path`/api/silences/${id}`);
    refresh();
  };
  const columns = [
    ["Applies to", ({ match }) => describeMatch(match)],
    [
      "State",
      ({ state, lifted_by }) =>
        badge(
          lifted_by ? `Lifted by ${lifted_by}` : capital(state),
          state === "active" ? "warning" : "plain",
        ),
    ],
    ["From", ({ starts }) => moment(starts), "nowrap"],
    ["Until", ({ until }) => moment(until), "nowrap"],
    ["By", ({ by }) => by],
    ["Reason", ({ reason }) => reason],
    ["Actions", (silence) => silence.state !== "expired" && button("Lift", () => lift(silence)), "number"],
  ];
  return card(
    "Current and recent silences",
    {
      text: "A silenced alert still appears in the queue, but makes no sound and notifies nobody.",
      actions: button("New silence", () => add(refresh), { look: "primary", symbol: "plus" }),
    },
    table("Silences", columns, (await get("/api/silences")).silences, "Nothing is silenced."),
  );
}

export function silencesPage(signal) {
  const { node, refresh } = loaded(silences);
  on("silences", refresh, signal);
  return { node: page("Silences", {}, node) };
}
