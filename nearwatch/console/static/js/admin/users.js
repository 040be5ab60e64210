// Accounts, and the ways into them.

import { get, path, post, put, remove, session } from "../api.js";
import { capital, duration, joined } from "../format.js";
import { card, table } from "../ui/content.js";
import { button, field, input, menu, namesField, namesIn, select } from "../ui/controls.js";
import { ask, tell } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

const ROLES = [
  ["operator", "Operator: the map and its alerts"],
  ["officer", "Officer: their own caseload"],
  ["supervisor", "Supervisor: the map, alerts and all caseloads"],
  ["analyst", "Analyst: reads the map, alerts and totals"],
  ["ingest", "Ingest: a feed that sends events"],
  ["admin", "Admin: users, delivery, models and the audit log"],
];

function edit(user, done) {
  ask({
    title: user ? `Change ${user.name}` : "Add a user",
    fields: [
      !user && input("Name", "name", { required: true }),
      field("Role", select({ name: "role" }, ROLES, user?.role)),
      input(
        "Officer id",
        "officer",
        { value: user?.officer },
        "For an officer: the id that supervision events give them.",
      ),
      namesField("Jurisdictions", "jurisdictions", user?.jurisdictions ?? session.user.jurisdictions),
    ],
    action: user ? "Save" : "Add user",
    async submit(given) {
      const powers = {
        role: given.get("role"),
        officer: given.get("officer").trim() || null,
        jurisdictions: namesIn(given, "jurisdictions"),
      };
      await (user
        ? put(path`/api/users/${user.name}`, powers)
        : post("/api/users", { name: given.get("name"), ...powers }));
      done();
    },
  });
}

function reveal(title, label, secret, text) {
  tell(
    title,
    input(label, "secret", { value: secret, readonly: true, onfocus: ({ target }) => target.select() }, text),
  );
}

function actions(user, done) {
  const { name } = user;
  const where = path`/api/users/${name}`;
  const item = (label, work) => button(label, work, { look: "quiet" });
  const drastic = (action, text, work) =>
    item(action, () =>
      ask({ title: `${action}: ${name}`, text, action, danger: true, submit: () => work().then(done) }),
    );
  const link = async () => {
    const made = await post(`${where}/link`);
    reveal(`Sign-in link for ${name}`, "Link", made.link, `It works once, within ${duration(made.minutes)}.`);
  };
  const token = async () =>
    reveal(`API token for ${name}`, "Token", (await post(`${where}/token`)).token, "It is shown only now.");
  const other = name !== session.user.name;
  return menu(h("button.button", { "aria-label": `Manage ${name}` }, "Manage"), () =>
    [
      other && item("Change role", () => edit(user, done)),
      user.role !== "ingest" && item("Make a sign-in link", link),
      item("Make an API token", token),
      drastic("Revoke access", "Their password, sessions, links and tokens all stop working.", () =>
        post(`${where}/revoke`),
      ),
      other && drastic("Remove user", "The audit log keeps what they did.", () => remove(where)),
    ].filter(Boolean),
  );
}

export async function users(refresh) {
  const columns = [
    ["Name", ({ name }) => h("strong", name)],
    ["Role", ({ role, officer }) => joined(capital(role), officer)],
    ["Jurisdictions", ({ jurisdictions }) => jurisdictions.join(", ") || "All"],
    [
      "Signs in with",
      (user) =>
        joined(user.has_password && "Password", user.single_sign_on && "Single sign-on") || "Link or token",
    ],
    ["Actions", (user) => actions(user, refresh), "number"],
  ];
  return card(
    "Users",
    {
      text: "A new user has no way in until you make them a sign-in link or a token, or single sign-on knows them.",
      actions: button("Add a user", () => edit(null, refresh), { look: "primary", symbol: "plus" }),
    },
    table("Users", columns, (await get("/api/users")).users),
  );
}
