// One hotspot in full.

import { offenderList } from "../alerts/evidence.js";
import { homogeneity } from "../alerts/homogeneity.js";
import { incidentList, incidentPace } from "../alerts/incidents.js";
import { alertLink } from "../alerts/labels.js";
import { get, path } from "../api.js";
import { emit, on, paced } from "../events.js";
import { areaName, capital, count, fullMoment, joined, number, place } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { distinct, spanOf } from "../live/status.js";
import { badge, empty, facts, figures, section } from "../ui/content.js";
import { fill, h } from "../ui/dom.js";
import { detailBody, detailHeader } from "../ui/panes.js";
import { HOTSPOT_STATES, STATES } from "../words.js";
import { swatch } from "./legend.js";
import { asOf, view } from "./view.js";

export const stateLabel = (state) => h("span.key", swatch(state), capital(state));

function content({ properties: own, incidents }) {
  const alerts = allAlerts().filter(({ hotspot }) => hotspot === own.id);
  const link = ({ id, title, state }) =>
    h("p", h("a", { href: alertLink(id) }, capital(title)), " ", badge(STATES[state]));
  return [
    figures([
      ["Incidents", number(own.size)],
      [`Last ${count(spanOf(own.category), "day")}`, number(own.recent)],
      ["Days running", number(own.duration_days, 1)],
    ]),
    alerts.length > 0 && section("Alerts", alerts.map(link)),
    incidentPace(incidents, own.jurisdiction, own.size),
    homogeneity(own),
    offenderList("Repeat offenders", own.repeat_offender_ids),
    incidentList(incidents, own.jurisdiction, own.size),
    section(
      "Particulars",
      facts([
        ["First incident", fullMoment(own.first, own.jurisdiction)],
        ["Last incident", fullMoment(own.last, own.jurisdiction)],
        ["Centre", place(own.lon, own.lat)],
        ["Merged from", own.merged_from.join(", ")],
        ["Split from", own.split_from],
        ["Reference", own.id],
      ]),
    ),
  ];
}

export function showHotspot(pane, id, signal) {
  const body = detailBody();
  const refresh = paced(
    async () => {
      try {
        const hotspot = await get(path`/api/hotspots/${id}`, asOf());
        if (signal.aborted) return;
        const { state, category, area, jurisdiction } = hotspot.properties;
        const subtitle = joined(areaName(area), distinct(jurisdiction), HOTSPOT_STATES[state]);
        const labels = [
          badge(stateLabel(state)),
          view.at && badge(`As of ${fullMoment(view.at, jurisdiction)}`, "warning"),
        ];
        fill(
          pane,
          detailHeader(labels, `${capital(category)} hotspot`, subtitle, "#/alerts"),
          fill(body, content(hotspot)),
        );
        emit("focus", { hotspot });
      } catch (error) {
        if (signal.aborted) return;
        fill(
          pane,
          detailHeader([], "Hotspot", null, "#/alerts"),
          empty("pin", "This cannot be shown", error.message),
        );
        emit("focus", {});
      }
    },
    1,
    signal,
  );
  fill(pane);
  // Reading repeat offenders is audited, so new events refresh it only now and then.
  on("data", paced(refresh, 20, signal), signal);
  on("view", refresh, signal);
  refresh();
}
