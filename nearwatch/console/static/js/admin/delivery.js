// Receivers, and how delivery to each stands.

import { get, path, post } from "../api.js";
import { sleep } from "../events.js";
import { capital, moment, number } from "../format.js";
import { badge, card, table } from "../ui/content.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/toast.js";

function health({ failing_since, last_delivery, next_attempt }) {
  if (!failing_since) return last_delivery ? badge("Working", "good") : badge("Nothing sent yet");
  const next = next_attempt ? `, next try ${moment(next_attempt)}` : "";
  return [badge("Failing", "critical"), h("p.muted", `Since ${moment(failing_since)}${next}`)];
}

export async function delivery(refresh) {
  const test = async ({ name }) => {
    await post(path`/api/receivers/${name}/test`);
    toast(`A test is on its way to ${name}.`);
    await sleep(1.5);
    refresh();
  };
  const tally = (key) => [capital(key), (receiver) => number(receiver[key]), "number"];
  const columns = [
    ["Receiver", ({ name, type }) => [h("strong", name), h("p.muted", type)]],
    ["State", health],
    ...["delivered", "waiting", "refused", "dropped"].map(tally),
    [
      "Last failure",
      ({ last_error, last_failure }) => last_error && [last_error, h("p.muted", moment(last_failure))],
    ],
    [
      "Actions",
      (receiver) => receiver.name !== "kafka" && button("Send a test", () => test(receiver)),
      "number",
    ],
  ];
  const none =
    "There are no receivers, so alerts appear only in this console. Name some under [alerting.receivers] in the settings file.";
  return card(
    "Receivers",
    {
      text: "Where notifications go. One that fails is tried again by itself.",
      actions: button("Update", refresh),
    },
    table("Receivers", columns, (await get("/api/receivers")).receivers, none),
  );
}
