// Small helpers. Text only ever enters the page as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Leaves unchanged text alone, so that screen readers do not repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

/** Shows the text, or hides its element if there is none. */
export function showText(id, text) {
  byId(id).hidden = !text;
  setText(id, text ?? "");
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const announce = (text) => setText("announcer", text);

export function toast(text) {
  byId("toast").hidden = !text;
  setText("toast-text", text);
}
