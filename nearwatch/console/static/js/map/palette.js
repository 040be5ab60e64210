// The map takes its colours from the style sheet, so that it and its legend cannot differ.

export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Red, green and blue from 0 to 1. The property must be written as #rrggbb. */
export const channels = (name) =>
  colour(name)
    .match(/\w\w/g)
    .map((hex) => Number.parseInt(hex, 16) / 255);
