// The time slider: the map as it stood at the end of each recent day.

import { on } from "../events.js";
import { DAY, day, fullMoment } from "../format.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h, say } from "../ui/dom.js";
import { filters } from "./filters.js";
import { newestTime, setView, view } from "./view.js";

const DAYS = 56;
const PLAYED_DAYS = 28;
const STEP_MILLISECONDS = 600;

export function timeSlider(signal) {
  const range = h("input", { type: "range", min: -DAYS, max: 0, value: 0, "aria-label": "Time shown" });
  const [play, live, heading, time, ticks] = [
    h("span"),
    h("span"),
    h("strong"),
    h("span"),
    h(".ticks", { "aria-hidden": true }),
  ];
  const node = h(".slider", play, h(".track", range, ticks), h(".shown", heading, time), live);
  let timer = null;
  let playing = false;

  // Whole days, so that every console asks for the same moments and the server builds each once.
  const timeAt = (step) => (Math.ceil(newestTime() / DAY) + step) * DAY;

  function go(step) {
    clearTimeout(timer);
    timer = null;
    playing &&= step < 0;
    range.value = step;
    setView({ at: step < 0 ? timeAt(step) : null });
  }

  function stopAt(step) {
    playing = false;
    go(step);
  }

  function togglePlay() {
    playing = !playing;
    go(playing && !view.at ? -PLAYED_DAYS : range.valueAsNumber);
  }

  const [start, pause] = [
    iconButton("play", "Play back recent weeks", togglePlay),
    iconButton("pause", "Pause", togglePlay),
  ];
  start.dataset.key = pause.dataset.key = "play";
  const back = button("Back to live", () => stopAt(0), { look: "primary" });

  function render() {
    const [newest, { jurisdiction }] = [newestTime(), filters()];
    range.disabled = start.disabled = newest === null;
    node.classList.toggle("past", view.at !== null);
    say(heading, view.at ? "Showing the past" : "Latest incident");
    say(time, newest === null ? "none yet" : fullMoment(view.at ?? newest, jurisdiction));
    range.ariaValueText = view.at ? time.textContent : "Live";
    fill(play, playing ? pause : start);
    fill(live, view.at && back);
    const marks =
      newest === null ? [] : [-DAYS, -42, -28, -14].map((step) => day(timeAt(step), jurisdiction));
    fill(
      ticks,
      [...marks, "Live"].map((text) => h("span", text)),
    );
  }

  range.addEventListener("input", () => stopAt(range.valueAsNumber));
  on("view status filters", render, signal);
  signal.addEventListener("abort", () => stopAt(0));
  render();
  return {
    node,
    /** Playback waits for each day to be drawn, so a slow server skips none. */
    drawn() {
      if (playing) timer ??= setTimeout(() => go(range.valueAsNumber + 1), STEP_MILLISECONDS);
    },
  };
}
