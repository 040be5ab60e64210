// The map's legend, which also switches its layers.

import { on } from "../events.js";
import { capital, count, number } from "../format.js";
import { status } from "../live/status.js";
import { LEVELS } from "../map/layers.js";
import { select, tabs, tick } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { HOTSPOT_STATES } from "../words.js";
import { markedDays, setView, view } from "./view.js";

const COLOURINGS = [
  ["state", "State"],
  ["homogeneity", "Homogeneity"],
];

export const swatch = (colour, shape = "area") =>
  h(`i.swatch.${shape}`, { style: { "--colour": `var(--${colour})` } });

const key = (mark, label, title) => h("span.key", { title }, mark, label);

function layerTick(name, label, title) {
  const onchange = ({ target }) => setView({ layers: { ...view.layers, [name]: target.checked } });
  return tick(label, { checked: view.layers[name], "data-key": name, title, onchange });
}

function hotspotKeys() {
  const byState = view.colouring === "state";
  const stateTick = ([state, meaning]) =>
    layerTick(state, key(byState && swatch(state), capital(state), meaning), meaning);
  return [
    !byState && [
      h(
        ".ramp",
        LEVELS.map((_, index) => swatch(`level-${index}`)),
      ),
      h(".ramp-ends", h("span", "Alike, 0 bits"), h("span", "Varied, over 4")),
      key(swatch("ended"), "No offender known"),
    ],
    h(".states", Object.entries(HOTSPOT_STATES).map(stateTick)),
  ];
}

function period() {
  const { span, window } = status.settings;
  const days = [...new Set([1, 3, span, 28, window])].filter((n) => n <= window).sort((a, b) => a - b);
  const attributes = {
    "aria-label": "Period of incidents",
    "data-key": "period",
    onchange: ({ target }) => setView({ days: Number(target.value) }),
  };
  return select(
    attributes,
    days.map((n) => [n, `Last ${count(n, "day")}`]),
    markedDays(),
  );
}

export function legend(signal) {
  const body = h(".legend-body");
  const totals = Object.fromEntries(
    ["hotspots", "incidents", "flows", "zones"].map((name) => [name, h("span.total")]),
  );
  let hasBeats = false;

  function layer(name, label, keys) {
    return h(
      ".layer",
      h(".layer-head", layerTick(name, label), totals[name]),
      view.layers[name] && keys && h(".layer-keys", keys),
    );
  }

  const render = () =>
    fill(
      body,
      layer("hotspots", "Hotspots", [
        h(
          ".tabs.switch",
          tabs(COLOURINGS, view.colouring, (colouring) => setView({ colouring })),
        ),
        hotspotKeys(),
      ]),
      layer("incidents", "Incidents", period()),
      layer(
        "flows",
        "Near-repeat flows",
        h(
          ".keys",
          key(swatch("flow", "line"), "Route"),
          key(swatch("flow", "source"), "Source"),
          key(swatch("flow", "sink"), "Sink"),
        ),
      ),
      layer("zones", "Watch zones", key(swatch("zone"), "Likeliest for the next day")),
      hasBeats && layer("beats", "Beats"),
      layer("alerts", "Open alerts"),
    );

  on("view", render, signal);
  render();
  return {
    node: h("details.legend", { open: innerWidth > 900 }, h("summary", icon("layers"), "Layers"), body),
    total(name, total) {
      if (totals[name]) totals[name].textContent = total === null ? "" : number(total);
    },
    offerBeats() {
      hasBeats = true;
      render();
    },
  };
}
