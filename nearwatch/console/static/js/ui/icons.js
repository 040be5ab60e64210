// Line icons on a 24-unit square.

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const SPEAKER = "M4 9.5h3.5L12 6v12l-4.5-3.5H4z";

const PATHS = {
  bell: "M5 17.5h14l-1.8-2.8V10a5.2 5.2 0 0 0-10.4 0v4.7zM10.3 20.5h3.4",
  chart: "M4 4v16h16M8.5 16v-4M13 16V7.5M17.5 16v-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${ring(12, 12, 8.5)}M12 7.5V12l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  done: `${ring(12, 12, 8.5)}M8.3 12.3l2.5 2.5 5-5.3`,
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 19.5h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  info: `${ring(12, 12, 8.5)}M12 11v5M12 8v.1`,
  keys: "M3 7h18v11H3zM7 11h.1M10.3 11h.1M13.6 11h.1M17 11h.1M8 14.7h8",
  layers: "M12 4l8.5 5L12 14 3.5 9zM3.5 14.5l8.5 5 8.5-5",
  map: "M3.5 6.5 9 4.5l6 2 5.5-2v13l-5.5 2-6-2-5.5 2zM9 4.5v13M15 6.5v13",
  minus: "M5.5 12h13",
  moon: "M19.5 14.5A8 8 0 1 1 9.5 4.5a7.5 7.5 0 0 0 10 10z",
  mute: `${SPEAKER}M16 9.7l4.6 4.6M20.6 9.7 16 14.3`,
  note: "M4.5 5h15v11H10l-3.5 3.5V16h-2zM8.5 9h7M8.5 12h4",
  page: "M6 3.5h8l4 4v13H6zM9 12h6M9 16h6M13.5 3.5V8H18",
  pause: "M9 6v12M15 6v12",
  people: `${ring(9, 8.5, 3.2)}M3 19.5a6 5.5 0 0 1 12 0M15.5 5.6a3.2 3.2 0 0 1 0 5.8M17.5 14.6a6 5.5 0 0 1 3.5 4.9`,
  person: `${ring(12, 8.5, 3.7)}M5 20a7 5.5 0 0 1 14 0`,
  pin: `M12 21c-4.5-4.5-6.5-7.5-6.5-11a6.5 6.5 0 0 1 13 0c0 3.5-2 6.5-6.5 11z${ring(12, 10, 2.2)}`,
  play: "M8 5.5v13l10.5-6.5z",
  plus: "M12 5.5v13M5.5 12h13",
  print: "M7 9V4h10v5M7 17H4V9h16v8h-3M7 14h10v6H7z",
  sliders: `M4 7.5h8M17 7.5h3M4 16.5h3M12 16.5h8${ring(14.5, 7.5, 2.5)}${ring(9.5, 16.5, 2.5)}`,
  sound: `${SPEAKER}M15.5 9.5a3.8 3.8 0 0 1 0 5M18 7a7.5 7.5 0 0 1 0 10`,
  sun: `${ring(12, 12, 3.8)}M12 3v2M12 19v2M3 12h2M19 12h2M5.6 5.6 7 7M17 17l1.4 1.4M5.6 18.4 7 17M17 7l1.4-1.4`,
  undo: "M8.5 5 4.5 9l4 4M4.5 9H14a5 5 0 0 1 0 10h-4",
  warning: "M12 4l9 15.5H3zM12 10v4.2M12 16.9v.1",
};

/** Each severity has a shape of its own, so that none rests on colour. The map's pins use them too. */
export const SEVERITY_SHAPES = {
  critical: { outline: "M12 1.5 22.5 12 12 22.5 1.5 12z", mark: "M12 7.5v5M12 16.2v.1" },
  warning: { outline: "M12 2.5 22.5 21h-21z", mark: "M12 9.5v4.5M12 17.5v.1" },
  info: { outline: ring(12, 12, 9), mark: "M12 11.5v5M12 7.8v.1" },
};

const FRAME = { viewBox: "0 0 24 24", "aria-hidden": true };

export const icon = (name) => svg("svg.icon", FRAME, svg("path", { d: PATHS[name] }));

export function severityIcon(severity) {
  const { outline, mark } = SEVERITY_SHAPES[severity];
  return svg(`svg.shape.${severity}`, FRAME, svg("path", { d: outline }), svg("path", { d: mark }));
}
