// Changing the active risk model, and erasing a person.

import { modelsInUse } from "../analysis/model.js";
import { get, path, post, remove, session } from "../api.js";
import { fullMoment } from "../format.js";
import { status } from "../live/status.js";
import { card, table } from "../ui/content.js";
import { button, field, input, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";

const FILE = "a file";

function scope(orAll) {
  const own = session.user.jurisdictions;
  const names = own.length ? own : status.jurisdictions.map(({ jurisdiction }) => jurisdiction);
  const all = orAll && !own.length ? [["", "All, and any that appear later"]] : [];
  return field(
    "Jurisdiction",
    select({ name: "jurisdiction" }, [...all, ...names.map((name) => [name, name])]),
  );
}

async function modelIn(form) {
  const [choice, file] = [form.get("model"), form.get("file")];
  if (choice !== FILE) return choice || null;
  if (!file.name) throw new Error("Choose the model's file.");
  try {
    return JSON.parse(await file.text());
  } catch {
    throw new Error(`${file.name} is not a model: it is not JSON.`);
  }
}

const activate = (builtIn, done) =>
  ask({
    title: "Activate a model",
    text: "Everyone is scored again. The change itself raises no notification.",
    fields: [
      field(
        "Model",
        select({ name: "model" }, [
          [FILE, "From a file"],
          ...builtIn.map((name) => [name, name]),
          ["", "None: stop scoring"],
        ]),
      ),
      input("File", "file", { type: "file", accept: ".json" }, "As written by nearwatch risk train."),
      scope(true),
    ],
    action: "Activate",
    submit: async (given) =>
      done(
        await post("/api/risk/model", {
          model: await modelIn(given),
          jurisdiction: given.get("jurisdiction") || null,
        }),
      ),
  });

const rollBack = (done) =>
  ask({
    title: "Roll back",
    text: "Undoes the latest activation for this choice of jurisdiction.",
    fields: scope(true),
    action: "Roll back",
    danger: true,
    submit: async (given) =>
      done(await post("/api/risk/model/rollback", { jurisdiction: given.get("jurisdiction") || null })),
  });

const erase = () =>
  ask({
    title: "Erase a person",
    text: "Their record, scores and notifications are deleted for good.",
    fields: [input("Person id", "person", { required: true }), scope(false)],
    action: "Erase for good",
    danger: true,
    async submit(given) {
      const { on_record } = await remove(path`/api/people/${given.get("person")}`, {
        jurisdiction: given.get("jurisdiction"),
      });
      if (on_record) toast("Erased.");
      else toast("Nobody with that id was on record. Check its spelling.", "critical");
    },
  });

export async function model(refresh) {
  const found = await get("/api/risk/model");
  const done = ({ version }) => {
    toast(version ? `Model ${version} is active.` : "No model is active.");
    refresh();
  };
  const columns = [
    ["Model", ({ version }) => version ?? "None"],
    ["Jurisdiction", ({ jurisdiction }) => jurisdiction ?? "All"],
    ["By", ({ by }) => by],
    ["When", ({ time }) => fullMoment(time)],
  ];
  const actions = [
    button("Roll back", () => rollBack(done), { disabled: !found.activations.length }),
    button("Activate a model", () => activate(found.built_in, done), { look: "primary" }),
  ];
  return [
    modelsInUse(found),
    card(
      "Activations",
      { actions },
      table("Activations", columns, found.activations, "No model has been activated here."),
    ),
    card("Erasure", {
      text: "Remove everything that is held about one supervised person.",
      actions: button("Erase a person", erase),
    }),
  ];
}
