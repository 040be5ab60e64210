// One supervised person: their score with its reasons and history, and their timeline.

import { actionsFor } from "../alerts/actions.js";
import { alertLink, standing } from "../alerts/labels.js";
import { get, path, post } from "../api.js";
import { on, paced, sleep } from "../events.js";
import { count, date, joined, moment, percent, value } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { distinct } from "../live/status.js";
import { scoreChart } from "../ui/charts.js";
import { empty, facts, note, section } from "../ui/content.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { severityIcon } from "../ui/icons.js";
import { detailBody, detailHeader } from "../ui/panes.js";
import { change, limits, standingBadges } from "./labels.js";
import { askOverride, overrideList } from "./override.js";
import { eventList, reasonList } from "./reasons.js";

const FIRST_EVENTS = 12;

function score({ probability, model, change_since_looked, last_looked, jurisdiction }) {
  if (probability === null) return h("p.lead", model.message ?? "This person has no score.");
  const moved = change(change_since_looked);
  return h(
    ".score",
    h("b", percent(probability)),
    h(
      "div",
      h("p", `estimated chance of ${model.predicts}`),
      moved && h("small", `${moved} points since you looked on ${moment(last_looked, jurisdiction)}`),
    ),
  );
}

const notice = (alert) =>
  h(
    `.callout.${alert.severity}`,
    severityIcon(alert.severity),
    h(
      "div",
      h("a", { href: alertLink(alert.id) }, alert.title),
      h("p.muted", standing(alert) || moment(alert.time, alert.jurisdiction)),
    ),
    h(
      ".buttons",
      actionsFor(alert)
        .slice(0, 1)
        .map(({ label, run }) => button(label, () => run(alert), { look: "primary" })),
    ),
  );

/** Shows the person in `pane` until `signal` aborts. `changed` is called when the list may have to change. */
export function showPerson(pane, jurisdiction, id, changed, signal) {
  const [body, notices] = [detailBody(), h(".stack")];
  const everything = h("details.fold", h("summary", "All that is on record"), h("div"));
  const fresh = new Set(); // events stay marked as new for as long as the person is open
  let [person, first, allEvents] = [null, null, false];

  function renderNotices() {
    const own = allAlerts().filter((alert) => alert.person === id && alert.jurisdiction === jurisdiction);
    fill(notices, own.filter(({ state }) => state !== "resolved").map(notice));
  }

  function render() {
    const { timeline, scores, model, reasons } = person;
    const shown = allEvents ? timeline : timeline.slice(0, Math.max(FIRST_EVENTS, fresh.size));
    const showAll = () => {
      allEvents = true;
      render();
    };
    const sinceOpened =
      first.change_since_looked === null
        ? null
        : first.change_since_looked + person.probability - first.probability;
    const width = Math.min(pane.clientWidth - 40, 520);
    fill(everything.lastChild, facts(person.facts.map((fact) => [fact.label, value(fact.value)])));
    fill(
      body,
      notices,
      score({ ...person, last_looked: first.last_looked, change_since_looked: sinceOpened }),
      h(
        ".columns",
        h(
          ".stack",
          model.version &&
            scores.length > 0 &&
            section(
              "Score over time",
              scoreChart(scores, person.as_of, model.threshold, jurisdiction, width),
            ),
          reasons && section("What moves the score", reasonList(reasons)),
          section("What the score can and cannot say", note(limits([model], person.statement))),
        ),
        h(
          ".stack",
          person.overrides.length > 0 && section("Overrides", overrideList(person)),
          section(
            "Timeline",
            eventList(shown, jurisdiction, (event) => fresh.has(event.id)),
            shown.length < timeline.length && button(`Show all ${count(timeline.length, "event")}`, showAll),
          ),
          everything,
        ),
      ),
    );
    const since = person.enrolled && `Supervised since ${date(person.enrolled, jurisdiction)}`;
    const subtitle = joined(
      person.name && id,
      person.community,
      person.officer ?? "No officer",
      distinct(jurisdiction),
      since,
    );
    const override = h(
      ".buttons",
      button("Override", () => askOverride(person, overridden)),
    );
    fill(pane, detailHeader(standingBadges(person), person.name ?? id, subtitle, "#/people", override), body);
  }

  const refresh = paced(
    async () => {
      try {
        person = await get(path`/api/people/${id}`, { jurisdiction });
        if (signal.aborted) return;
        first ??= person;
        for (const event of person.timeline) if (event.new) fresh.add(event.id);
        render();
        // Only what has been on a screen counts as seen.
        if (!person.changed || document.hidden) return;
        await post(path`/api/people/${id}/seen`, undefined, { jurisdiction, serial: person.serial });
        changed();
      } catch (error) {
        if (signal.aborted || (person && error.status !== 404)) return;
        fill(
          pane,
          detailHeader([], id, null, "#/people"),
          empty("person", "This cannot be shown", error.message),
        );
      }
    },
    0,
    signal,
  );

  // With Kafka, a worker records the override a moment after the reply.
  async function overridden() {
    const before = person.overrides[0]?.id;
    for (let tries = 0; tries < 10 && !signal.aborted; tries++) {
      await refresh();
      if (person.overrides[0]?.id !== before) break;
      await sleep(1);
    }
    changed();
  }

  fill(pane);
  on("alerts", renderNotices, signal);
  on("caseload", refresh, signal);
  renderNotices();
  refresh();
}
