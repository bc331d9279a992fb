// The list of pairs. Only the rows in view exist, so its length costs nothing.

import { byId, element } from "./dom.js";

const SPARE_ROWS = 6;
const SIGNS = { kept: "✓", rejected: "×", undecided: "", passage: "+" };

function describe({ pair, passage }) {
  if (!pair) return { state: "passage", main: passage.text.slice(0, 160), sub: "No pair yet. Select an answer to add one.", end: "" };
  const end = pair.edited ? "edited" : pair.score ? pair.score.toFixed(2) : "";
  return { state: pair.decision, main: pair.question, sub: pair.answer_text.slice(0, 160), end };
}

export class ListView {
  #node = byId("list");
  #rows = byId("rows");
  #items = [];
  #current = -1;

  constructor(onChoose) {
    this.#node.addEventListener("scroll", () => this.#draw(), { passive: true });
    new ResizeObserver(() => this.#draw()).observe(this.#node);
    this.#node.addEventListener("click", (event) => {
      const row = event.target.closest(".row");
      if (row) onChoose(this.#items[row.getAttribute("aria-posinset") - 1]);
    });
  }

  get #rowHeight() {
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    return rem * parseFloat(getComputedStyle(this.#node).getPropertyValue("--row-height"));
  }

  show(items, current) {
    [this.#items, this.#current] = [items, current];
    this.#draw();
  }

  revealCurrent() {
    const [top, height] = [this.#current * this.#rowHeight, this.#rowHeight];
    const lowest = top + 2 * height - this.#node.clientHeight;
    this.#node.scrollTop = Math.min(Math.max(this.#node.scrollTop, lowest), top - height);
    this.#draw();
  }

  #draw() {
    const [height, { scrollTop, clientHeight }] = [this.#rowHeight, this.#node];
    this.#rows.style.height = `${this.#items.length * height}px`;
    const first = Math.max(0, Math.floor(scrollTop / height) - SPARE_ROWS);
    const shown = this.#items.slice(first, first + Math.ceil(clientHeight / height) + 2 * SPARE_ROWS);
    this.#rows.style.paddingTop = `${first * height}px`;
    // Rows are reused in place, so that a click is not lost to a redraw between press and release.
    while (this.#rows.children.length > shown.length) this.#rows.lastChild.remove();
    shown.forEach((item, n) => this.#fill(this.#rows.children[n] ?? this.#addRow(), item, first + n));
    const active = this.#rows.querySelector("[aria-selected=true]");
    if (active) this.#node.setAttribute("aria-activedescendant", active.id);
    else this.#node.removeAttribute("aria-activedescendant");
  }

  #addRow() {
    const parts = ["sign", "main", "sub", "end"].map((name) => element("span", { class: name }));
    return this.#rows.appendChild(element("div", { role: "option" }, ...parts));
  }

  #fill(row, item, index) {
    const { state, main, sub, end } = describe(item);
    row.id = `row-${item.key}`;
    row.className = `row is-${state}`;
    row.setAttribute("aria-label", `${main} ${sub}, ${state}`);
    row.setAttribute("aria-selected", index === this.#current);
    row.setAttribute("aria-posinset", index + 1);
    row.setAttribute("aria-setsize", this.#items.length);
    [SIGNS[state], main, sub, end].forEach((text, n) => {
      if (row.children[n].textContent !== text) row.children[n].textContent = text;
    });
  }
}
