// The pages shown before the console itself.

import { post } from "../api.js";
import { note } from "../ui/content.js";
import { input } from "../ui/controls.js";
import { form } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { SIMULATED } from "../words.js";

const PROBLEMS = new Map([
  ["link", "That sign-in link has been used or has expired. Ask an administrator for a new one."],
  ["provider", "Single sign-on did not succeed. Try again, or ask an administrator."],
  ["no-account", "Single sign-on knows you, but you have no account here. Ask an administrator for one."],
  ["ended", "Your session has ended, and this screen is no longer receiving alerts. Sign in again."],
]);

export const brand = () => h(".brand", h("img", { src: "icon.svg", alt: "" }), h("span", "nearwatch"));

function show(title, ...content) {
  document.title = `${title} · nearwatch`;
  fill(document.body, h("main.gate", brand(), h(".gate-card", h("h1", title), content)));
}

export function showSignIn({ oidc, simulated }) {
  const problem = PROBLEMS.get(
    new URLSearchParams(location.search).get("problem") ?? sessionStorage.getItem("left"),
  );
  sessionStorage.removeItem("left");
  if (location.hash) sessionStorage.setItem("wanted", location.hash);
  const fields = [
    input("Name", "name", { required: true, autocomplete: "username", autocapitalize: "none" }),
    input("Password", "password", { required: true, type: "password", autocomplete: "current-password" }),
  ];
  show(
    "Sign in",
    problem && h("p.problem", { role: "alert" }, problem),
    form(fields, h("button.button.primary", "Sign in"), async (given) => {
      await post("/sign-in", Object.fromEntries(given));
      location.reload();
    }),
    oidc && h("a.button", { href: "/sign-in/oidc" }, "Use single sign-on"),
    simulated
      ? note(`${SIMULATED} To sign in, open one of the links that the demo printed.`)
      : h("p.muted", "No password yet, or forgotten it? An administrator can give you a sign-in link."),
  );
  document.querySelector("input").focus();
}

export function showUnavailable(error) {
  show("Not connected", h("p.problem", { role: "alert" }, error.message), h("p.muted", "Trying again…"));
}
