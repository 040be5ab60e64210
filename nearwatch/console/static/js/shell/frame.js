// What surrounds every page: the top bar, the banners, and the choice of page by address.

import { session } from "../api.js";
import { every, on } from "../events.js";
import { ago, clock, count } from "../format.js";
import { allAlerts } from "../live/alerts.js";
import { chime, soundIsOn, switchSound } from "../live/sound.js";
import { serverNow } from "../live/status.js";
import { connection } from "../live/stream.js";
import { switchTheme, theme } from "../preferences.js";
import { passesFilters } from "../room/filters.js";
import { iconButton } from "../ui/controls.js";
import { fill, h, say } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { toasts } from "../ui/toast.js";
import { KINDS, SEVERITIES, SIMULATED } from "../words.js";
import { accountMenu } from "./account.js";
import { banners } from "./banners.js";
import { ownPages } from "./pages.js";
import { brand } from "./sign-in.js";

function addressParts() {
  try {
    return location.hash.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return []; // a link that was cut short
  }
}

function switches() {
  const node = h(".switches");
  const render = () =>
    fill(
      node,
      iconButton(soundIsOn() ? "sound" : "mute", "Sound", switchSound, { "aria-pressed": soundIsOn() }),
      iconButton(theme() === "dark" ? "sun" : "moon", "Switch theme", switchTheme),
    );
  on("sound theme", render);
  return render();
}

function announcer() {
  const node = h(".unseen", { role: "status" });
  on("calling", (all) => {
    const [first, ...others] = all.filter(passesFilters);
    if (!first) return;
    chime(first.severity);
    const more = others.length ? `, and ${count(others.length, "other")}` : "";
    node.textContent = `New alert. ${SEVERITIES[first.severity]}: ${KINDS[first.kind]}${more}.`;
  });
  on("connection", () => connection.lost && chime("lost"));
  return node;
}

export function showFrame() {
  const pages = ownPages();
  const [main, time, pulse, waiting] = [h("main"), h("span.clock"), h("span.pulse"), h("span.count")];
  const links = pages.map(({ title, symbol, paths }) =>
    h("a", { href: `#/${paths[0]}` }, icon(symbol), h("span", title), paths[0] === "alerts" && waiting),
  );
  let current = null;

  function refresh() {
    const open = allAlerts().filter(({ state }) => state === "open").length;
    const prefix = connection.lost ? "CONNECTION LOST · " : open ? `(${open}) ` : "";
    document.title = `${prefix}${current.page.title} · nearwatch`;
    document.body.classList.toggle("offline", Boolean(connection.lost));
    say(waiting, open ? String(open) : "");
    say(pulse, connection.lost ? "Offline" : "Live");
    say(time, clock(serverNow()));
    for (const element of document.querySelectorAll("time.age")) say(element, ago(element.dateTime));
  }

  function route() {
    const parts = addressParts();
    const page = pages.find(({ paths }) => paths.includes(parts[0]));
    if (!page) {
      history.replaceState(null, "", `#/${pages[0].paths[0]}`);
      return route();
    }
    if (page !== current?.page) {
      current?.life.abort();
      const life = new AbortController();
      current = { page, life, ...page.open(life.signal) };
      fill(main, current.node);
      links.forEach((link, index) => {
        link.ariaCurrent = pages[index] === page ? "page" : null;
      });
    }
    current.show?.(parts);
    refresh();
  }

  fill(
    document.body,
    h(
      "header.top",
      brand(),
      h("nav", { "aria-label": "Pages" }, links),
      session.simulated && h("span.badge.simulated", { title: SIMULATED }, "Simulated data"),
      h(".state", pulse, time),
      switches(),
      accountMenu(),
    ),
    banners(),
    main,
    toasts,
    announcer(),
  );
  addEventListener("hashchange", route);
  on("alerts connection status", refresh);
  every(5, refresh);
  route();
}
