// Small charts. Each has a description in words, and each mark a tooltip.

import { DAY, date, day, hour, moment, number, percent } from "../format.js";
import { h, svg } from "./dom.js";

const LEFT = 34;
const TOP = 8;
const AXIS = 20;

/** Axes for values from 0 to `most`. `x` takes a share of the width. */
function plot(width, height, most, tickText) {
  const x = (share) => LEFT + share * (width - LEFT - 6);
  const y = (value) => TOP + (1 - value / most) * (height - TOP - AXIS);
  const grid = [0, most / 2, most].map((value) => [
    svg("line.grid", { x1: x(0), x2: x(1), y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, tickText(value)),
  ]);
  const label = (share, text, anchor = "middle") =>
    svg("text", { x: x(share), y: height - 4, "text-anchor": anchor }, text);
  const bar = (index, bars, value, strong, tip) => {
    const slot = (x(1) - x(0)) / bars;
    const box = {
      x: x(index / bars) + slot * 0.14,
      width: slot * 0.72,
      y: y(value),
      height: y(0) - y(value),
    };
    return svg("rect.bar", { ...box, rx: 1.5, class: strong ? "strong" : null }, svg("title", tip));
  };
  const draw = (description, marks, keys) =>
    h(
      "figure.chart",
      svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description }, grid, marks),
      keys &&
        h(
          "figcaption",
          Object.entries(keys).map(([look, text]) => text && h("span", h(`i.${look}`), text)),
        ),
    );
  return { x, y, label, bar, draw };
}

const evenTop = (values) => Math.max(2, 2 * Math.ceil(Math.max(...values) / 2));

/**
 * `periods` is a list of {from, days, observed, expected}, oldest first; `expected` may be absent.
 * Those that end after `since` stand out.
 */
export function periodChart(periods, jurisdiction, since = -Infinity) {
  const top = evenTop(periods.flatMap(({ observed, expected = 0 }) => [observed, expected]));
  const { x, y, label, bar, draw } = plot(380, 130, top, number);
  const [first, last, n] = [periods[0], periods.at(-1), periods.length];
  const compared = last.expected !== undefined;
  const end = ({ from, days }) => new Date(from).getTime() + days * DAY;
  const tip = (period) =>
    `Up to ${moment(end(period), jurisdiction)}: ${period.observed} observed${compared ? `, ${number(period.expected, 2)} expected` : ""}`;
  const steps = periods.map(({ expected }, i) => `${i ? "V" : `M${x(0)} `}${y(expected)}H${x((i + 1) / n)}`);
  return draw(
    `Incidents in ${n} periods. ${tip(last)}.`,
    [
      periods.map((period, i) => bar(i, n, period.observed, end(period) >= since, tip(period))),
      compared && svg("path.expected", { d: steps.join("") }),
      label(0, day(first.from, jurisdiction), "start"),
      n > 1 && label(1, day(end(last), jurisdiction), "end"),
    ],
    {
      observed: last.days === 1 ? "Incidents in 24 hours" : `Incidents in ${last.days} days`,
      expected: compared && "Expected",
    },
  );
}

/** `usual` is {from, to} in hours, and may run over midnight. */
export function hourChart(counts, usual) {
  const { label, bar, draw } = plot(380, 92, evenTop(counts), number);
  const inside = (at) => usual && (at - usual.from + 24) % 24 < ((usual.to - usual.from + 24) % 24 || 24);
  return draw("Incidents by hour of the day.", [
    counts.map((n, at) => bar(at, 24, n, inside(at), `${hour(at)}: ${number(n, 1)}`)),
    [0, 6, 12, 18].map((at) => label(at / 24, hour(at), "start")),
  ]);
}

/** A person's score, which holds from each change until the next. A new model starts a new line. */
export function scoreChart(scores, until, threshold, jurisdiction, width) {
  const highest = Math.max(threshold, ...scores.map(({ probability }) => probability));
  const { x, y, label, draw } = plot(width, 170, Math.min(1, Math.ceil(highest * 5 + 0.25) / 5), percent);
  const [start, last] = [Date.parse(scores[0].time), scores.at(-1)];
  const length = Math.max(Date.parse(until), Date.parse(last.time), start + 1) - start;
  const at = (time) => x((Date.parse(time) - start) / length);
  const steps = scores.map(({ time, probability, model }, i) => {
    const begin = model === scores[i - 1]?.model ? "V" : `M${at(time)} `;
    return `${begin}${y(probability)}H${scores[i + 1] ? at(scores[i + 1].time) : x(1)}`;
  });
  const changedModel = scores.some(({ model }) => model !== last.model);
  return draw(
    `The score went from ${percent(scores[0].probability)} to ${percent(last.probability)}.`,
    [
      svg("path.expected", { d: `M${x(0)} ${y(threshold)}H${x(1)}` }),
      svg("path.line", { d: steps.join("") }),
      svg("circle.dot", { cx: x(1), cy: y(last.probability), r: 4 }),
      scores.map(({ time, probability }) =>
        svg(
          "circle.target",
          { cx: at(time), cy: y(probability), r: 6 },
          svg("title", `${date(time, jurisdiction)}: ${percent(probability)}`),
        ),
      ),
      label(0, date(start, jurisdiction), "start"),
      label(1, date(start + length, jurisdiction), "end"),
    ],
    {
      line: changedModel ? "Score (a break is a change of model)" : "Score",
      expected: `Threshold, ${percent(threshold)}`,
    },
  );
}

/** A bar from `start` to `end`, as shares of its track. */
export const meter = (end, tone = "info", start = 0) =>
  h(`span.meter.${tone}`, h("i", { style: { left: `${start * 100}%`, width: `${(end - start) * 100}%` } }));
