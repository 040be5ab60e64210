// Choices that belong to this browser: theme, sound and map layers. Nothing personal is kept here.

import { emit } from "./events.js";

export const preference = (name, otherwise) => JSON.parse(localStorage.getItem(name)) ?? otherwise;

export const prefer = (name, value) => localStorage.setItem(name, JSON.stringify(value));

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const theme = () => preference("theme", systemIsDark.matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
  emit("theme");
}

export function switchTheme() {
  prefer("theme", theme() === "dark" ? "light" : "dark");
  applyTheme();
}

systemIsDark.addEventListener("change", applyTheme);
