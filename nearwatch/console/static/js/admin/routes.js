// Routes: which receivers hear of which alerts.

import { get, put, remove } from "../api.js";
import { card, table } from "../ui/content.js";
import { button, namesField, namesIn, options, tick } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { describeMatch, matchFields, matchIn } from "./match.js";

const WHERE = "/api/alert-routes";

function edit(route, receivers, save) {
  const choices = receivers.map((name) => [name, name]);
  ask({
    title: route ? "Change route" : "Add a route",
    fields: [
      matchFields(route),
      namesField("Officers", "officers", route?.officers, "For risk notifications. Empty means all."),
      options("Send to", "checkbox", "receivers", choices, route?.receivers),
      options("If unacknowledged, also tell", "checkbox", "escalate_to", choices, route?.escalate_to),
      tick("Offer these alerts to no later route", { name: "final", checked: route?.final }),
    ],
    action: "Save",
    submit: (given) =>
      save({
        ...matchIn(given),
        officers: namesIn(given, "officers"),
        receivers: given.getAll("receivers"),
        escalate_to: given.getAll("escalate_to"),
        final: given.has("final"),
      }),
  });
}

export async function routes(refresh) {
  const [{ routes: all, source }, found] = await Promise.all([get(WHERE), get("/api/receivers")]);
  const receivers = found.receivers.map(({ name }) => name).filter((name) => name !== "kafka");
  const save = (changed) => put(WHERE, { routes: changed }).then(refresh);
  const sure = (action, text, submit) => () => ask({ title: action, text, action, danger: true, submit });
  const actions = (route, at = all.indexOf(route)) =>
    h(
      ".buttons",
      at > 0 && button("Move up", () => save(all.toSpliced(at - 1, 2, route, all[at - 1]))),
      button("Change", () => edit(route, receivers, (changed) => save(all.with(at, changed)))),
      button(
        "Remove",
        sure("Remove route", describeMatch(route), () => save(all.toSpliced(at, 1))),
      ),
    );
  const columns = [
    ["Alerts", describeMatch],
    ["Sent to", (route) => route.receivers?.join(", ") || "Nobody"],
    ["Escalated to", (route) => route.escalate_to?.join(", ") || null],
    ["Then", ({ final }) => (final ? "Stop" : "Go on")],
    ["Actions", actions, "number"],
  ];
  const reset = sure("Use the settings file", "The routes made here are discarded.", () =>
    remove(WHERE).then(refresh),
  );
  const origin =
    source === "api" ? "These take the place of the settings file's." : "These come from the settings file.";
  return card(
    "Routes",
    {
      text: `An alert is offered to each route in turn. ${origin}`,
      actions: [
        source === "api" && button("Use the settings file", reset),
        button("Add a route", () => edit(undefined, receivers, (added) => save([...all, added])), {
          look: "primary",
          symbol: "plus",
          disabled: !receivers.length,
        }),
      ],
    },
    table(
      "Routes",
      columns,
      all,
      receivers.length
        ? "With no routes, every receiver hears of every alert."
        : "Routes need a receiver, and the settings file names none.",
    ),
  );
}
