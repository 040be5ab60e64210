// One alert in full: what to do with it, its evidence and its history.

import { get, path } from "../api.js";
import { emit, on, paced } from "../events.js";
import { capital, fullMoment, joined, moment, place } from "../format.js";
import { alertById } from "../live/alerts.js";
import { badge, empty, facts, section } from "../ui/content.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { detailBody, detailHeader } from "../ui/panes.js";
import { ENDINGS, KINDS, SEVERITIES } from "../words.js";
import { actionsFor } from "./actions.js";
import { evidenceOf } from "./evidence.js";
import { flags, hotspotLink, standing, whereabouts } from "./labels.js";

const STEPS = {
  noted: "Note",
  worsened: "Became more severe",
  escalated: "Escalated: nobody had acknowledged it",
};

const actionButtons = (alert) =>
  h(
    ".buttons.actions",
    actionsFor(alert).map(({ label, key, run }) =>
      button(label, () => run(alert), {
        look: key === "a" ? "primary" : null,
        title: `${label} (${key.toUpperCase()})`,
        "aria-keyshortcuts": key,
      }),
    ),
  );

function history({ history, jurisdiction }) {
  const step = ({ action, at, by, note, until, outcome }) =>
    h(
      "li",
      h(
        ".entry",
        h("strong", `${STEPS[action] ?? capital(action)}${by ? ` by ${by}` : ""}`),
        h("time", moment(at, jurisdiction)),
      ),
      (until || outcome) &&
        h("p.muted", joined(until && `Until ${moment(until, jurisdiction)}`, ENDINGS[outcome])),
      note && h(by ? "blockquote" : "p.muted", note),
    );
  return section("History", h("ol.timeline", history.toReversed().map(step)));
}

const particulars = (alert) =>
  section(
    "Particulars",
    facts([
      ["Triggered", fullMoment(alert.time, alert.jurisdiction)],
      ["Place", alert.lon !== null && place(alert.lon, alert.lat)],
      ["Hotspot", alert.hotspot && h("a", { href: hotspotLink(alert.hotspot) }, alert.hotspot)],
      ["Officer", alert.officer],
      ["Reference", alert.id],
      [
        "Export",
        alert.lon !== null &&
          h("a", { href: path`/api/alerts/${alert.id}/cap`, download: `${alert.id}.xml` }, "CAP message"),
      ],
    ]),
  );

/** Shows the alert in `pane` until `signal` aborts. Returns a function that gives the alert as shown. */
export function showAlert(pane, id, signal) {
  const body = detailBody();
  let alert = null;

  function render(found) {
    alert = found;
    const labels = [
      badge(SEVERITIES[alert.severity], alert.severity),
      badge(KINDS[alert.kind]),
      flags(alert),
    ];
    const subtitle = joined(whereabouts(alert), moment(alert.time, alert.jurisdiction));
    const state = alert.state !== "open" && h("p.standing", standing(alert));
    const head = detailHeader(
      labels,
      capital(alert.title),
      subtitle,
      "#/alerts",
      state,
      actionButtons(alert),
    );
    fill(body, h("p.lead", alert.reason), evidenceOf(alert), history(alert), particulars(alert));
    fill(pane, head, body);
    emit("focus", { alert });
  }

  // The stream leaves out what is personal, so that the audit log shows who really looked, and in a flood
  // it leaves out evidence and history too.
  const refresh = paced(
    async () => {
      try {
        const found = await get(path`/api/alerts/${id}`);
        if (!signal.aborted) render(found);
      } catch (error) {
        if (signal.aborted || (alert && error.status !== 404)) return;
        alert = null;
        fill(
          pane,
          detailHeader([], "Alert", null, "#/alerts"),
          empty("warning", "This cannot be shown", error.message),
        );
      }
    },
    0,
    signal,
  );

  function update() {
    const held = alertById(id);
    if (held?.history.length) render({ personal: alert?.personal, ...held });
    refresh();
  }

  fill(pane);
  on("alerts", ({ changed }) => changed.includes(id) && update(), signal);
  update();
  return () => alert;
}
