// The signed-in user's menu.

import { leave, put, remove, session } from "../api.js";
import { capital, joined } from "../format.js";
import { status } from "../live/status.js";
import { button, input, menu } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { toast } from "../ui/toast.js";

const passwordTitle = () => (session.has_password ? "Change password" : "Set a password");

function changePassword() {
  const secret = { type: "password", required: true };
  const fresh = { ...secret, minlength: 12, autocomplete: "new-password" };
  ask({
    title: passwordTitle(),
    text: "Your other sessions will end.",
    fields: [
      session.has_password &&
        input("Current password", "current", { ...secret, autocomplete: "current-password" }),
      input("New password", "password", fresh, "At least 12 characters."),
      input("New password again", "again", fresh),
    ],
    action: "Save password",
    async submit(given) {
      const { again, ...body } = Object.fromEntries(given);
      if (again !== body.password) throw new Error("The two new passwords differ.");
      Object.assign(session, await put("/api/session/password", body), { has_password: true });
      toast("Password saved.");
    },
  });
}

async function signOut() {
  await remove("/api/session");
  sessionStorage.clear();
  history.replaceState(null, "", "/");
  leave("signed-out");
}

export function accountMenu() {
  const { name, role, officer, jurisdictions } = session.user;
  const opener = h(
    "button.button.quiet.account",
    { "aria-label": `Account: ${name}` },
    icon("person"),
    h("span", name),
  );
  return menu(opener, () => [
    h("header", h("strong", name), h("small", joined(capital(role), officer, jurisdictions.join(", ")))),
    session.may_set_password && button(passwordTitle(), changePassword, { look: "quiet" }),
    button("Sign out", signOut, { look: "quiet" }),
    h("footer", h("small", `nearwatch ${status.version}`)),
  ]);
}
