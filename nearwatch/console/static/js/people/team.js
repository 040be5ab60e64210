// A supervisor's view: what has come to them, and how the load is shared.

import { alertLink, flags, standing, whereabouts } from "../alerts/labels.js";
import { communities } from "../analysis/communities.js";
import { modelCard } from "../analysis/model.js";
import { get } from "../api.js";
import { on } from "../events.js";
import { number } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { severalJurisdictions } from "../live/status.js";
import { meter } from "../ui/charts.js";
import { age, card, loaded, page, table } from "../ui/content.js";
import { h } from "../ui/dom.js";
import { whose } from "./caseload.js";

function referred() {
  const alerts = allAlerts().filter(({ kind, state }) => kind === "recidivism_risk" && state !== "resolved");
  const columns = [
    ["Notification", (alert) => [h("a", { href: alertLink(alert.id) }, alert.title), " ", flags(alert)]],
    ["Person", whereabouts],
    ["Officer", ({ officer }) => officer ?? "None"],
    ["State", (alert) => standing(alert) || "Open"],
    ["Raised", ({ raised }) => age(raised)],
  ];
  const text = "Risk notifications that an officer has not acknowledged in time, or that have no officer.";
  return card(
    "Referred to you",
    { text },
    table("Referred to you", columns, alerts, "Nothing is waiting for you."),
  );
}

async function loads() {
  const { officers } = await get("/api/officers");
  const most = Math.max(1, ...officers.map(({ people }) => people));
  const link = ({ officer }) => {
    const onclick = () => Object.assign(whose, { query: officer ? { officer } : { unassigned: true } });
    return h("a", { href: "#/people", onclick }, officer ?? "No officer");
  };
  const columns = [
    ["Officer", link],
    severalJurisdictions() && ["Jurisdiction", (row) => row.jurisdiction],
    ["Load", ({ people }) => meter(people / most)],
    ["People", ({ people }) => number(people), "number"],
    ["High scores", ({ high }) => number(high), "number"],
    ["Open notifications", ({ alerts }) => number(alerts), "number"],
  ];
  return card("Officers", {}, table("Officers", columns, officers, "Nobody is under supervision yet."));
}

export function team(signal) {
  const { node, refresh } = loaded(async () => [referred(), await loads()]);
  on("alerts", refresh, signal);
  return { node: page("Team", {}, node, loaded(communities).node, loaded(modelCard).node) };
}
