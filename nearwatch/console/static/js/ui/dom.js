// Builds elements. Strings only ever become text nodes or attribute values, so no data is read as markup.

const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

function build(create, selector, given) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag || "div");
  const attributes = given[0]?.constructor === Object ? given.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The content security policy forbids style attributes.
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(given));
  return element;
}

/** h("a.big", {href}, "text", child, [children]). Children that are null, false or "" are left out. */
export const h = (selector, ...given) => build((tag) => document.createElement(tag), selector, given);

export const svg = (selector, ...given) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, given);

/** Give `parent` these children. Those it already has stay put, and focus follows `data-key`. */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const wanted = nodes(children);
  const kept = new Set(wanted);
  for (const child of [...parent.childNodes]) if (!kept.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
  if (focused?.dataset?.key && focused !== document.activeElement) {
    parent.querySelector(`[data-key="${CSS.escape(focused.dataset.key)}"]`)?.focus({ preventScroll: true });
  }
  return parent;
}

/** Change the text only if it differs, so that a screen reader does not repeat it. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}
