// Small helpers. Text only ever reaches the page through `textContent`.

export const $ = (id) => document.getElementById(id);

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export const svg = (tag, attributes) =>
  set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

export const html = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** Leaves equal text alone, so that the browser has nothing to lay out or read aloud. */
export function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}
