// Risk and violations by community, beside its active hotspots.

import { get } from "../api.js";
import { capital, number, percent } from "../format.js";
import { severalJurisdictions } from "../live/status.js";
import { card, loaded, page, table } from "../ui/content.js";
import { h } from "../ui/dom.js";

function hotspotsOf({ hotspots }) {
  const kinds = Map.groupBy(hotspots, ({ category }) => capital(category));
  return [...kinds].map(([category, own]) => `${category} ${own.length}`).join(", ") || "None";
}

export async function communities() {
  const { communities: rows, small_count } = await get("/api/communities");
  const figure = (heading, key, format) => [
    heading,
    (row) => (row.suppressed.includes(key) ? h("span.muted", "withheld") : format(row[key])),
    "number",
  ];
  const columns = [
    ["Community", ({ community }) => community ?? "Not recorded"],
    severalJurisdictions() && ["Jurisdiction", (row) => row.jurisdiction],
    figure("People", "people", number),
    figure("Mean score", "mean_probability", percent),
    figure("High scores", "high", number),
    figure("Violations, 30 days", "violations", number),
    ["Active hotspots", hotspotsOf, "long"],
  ];
  const text = `A figure is withheld if it could point at fewer than ${small_count} people. A hotspot in a community says nothing about anyone who lives there.`;
  return card(
    "Supervision by community",
    { text },
    table("Communities", columns, rows, "Nobody is under supervision yet."),
  );
}

export const communitiesPage = () => ({ node: page("Communities", {}, loaded(communities).node) });
