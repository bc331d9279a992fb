// The passage with its marks, and the picking of words in it by mouse, touch or keyboard.

import { announce, byId, element } from "./dom.js";
import { codePoints, covering, overlaps, snap, textOf, wordsOf } from "./spans.js";

export class PassageView {
  words = [];
  #node = byId("passage");
  #text = null;
  #drawn = "";
  #marks = { answer: null, aux: [] };
  #pieces = new Map();
  #cursor = null;
  #pointer = null;

  /** `onPick(span, how)` gets whole words; `how` is "tap", "extend" or "range". */
  constructor(onPick) {
    this.onPick = onPick;
    this.#node.addEventListener("pointerdown", (event) => (this.#pointer = event.pointerType));
    this.#node.addEventListener("mousedown", (event) => {
      // The browser would select from the last click, not from the answer.
      if (event.shiftKey) event.preventDefault();
    });
    // On the document, since a drag may end outside the passage.
    document.addEventListener("mouseup", (event) => this.#released(event));
    document.addEventListener("selectionchange", () => {
      // A finger adjusts its selection in several moves, so it says when it is done.
      byId("use-selection").hidden = this.#pointer === "mouse" || !this.#selected();
    });
    byId("use-selection").addEventListener("mousedown", (event) => event.preventDefault());
    byId("use-selection").addEventListener("click", () => this.#pickSelected());
    this.#node.addEventListener("keydown", (event) => this.#pressed(event));
    this.#node.addEventListener("blur", () => this.#moveCursor(null));
  }

  focus() {
    this.#node.focus();
  }

  show(text, answer, aux) {
    // Drawing again would drop a selection in progress.
    const marks = JSON.stringify([answer, aux]);
    if (text === this.#text && marks === this.#drawn) return;
    if (text !== this.#text) {
      this.words = wordsOf(text);
      this.#cursor = null;
    }
    [this.#text, this.#drawn, this.#marks] = [text, marks, { answer, aux }];
    this.#draw();
    this.#moveCursor(this.#cursor);
  }

  revealAnswer() {
    this.#moveCursor(null);
    this.#reveal(this.#node.querySelector("mark.answer"));
  }

  #reveal(part) {
    const top = (part?.offsetTop ?? 0) - this.#node.scrollTop;
    const height = this.#node.clientHeight;
    if (top < 0 || top > height - 40) this.#node.scrollTop += top - height / 3;
  }

  #draw() {
    const { answer, aux } = this.#marks;
    const characters = Array.from(this.#text);
    const edges = [0, characters.length, ...(answer ?? []), ...aux.flat(), ...this.words.flat()];
    const cuts = [...new Set(edges)].sort((one, other) => one - other);
    const drawn = document.createDocumentFragment();
    let [parent, lastKind] = [drawn, ""];
    this.#pieces.clear();
    for (let n = 1; n < cuts.length; n++) {
      const span = [cuts[n - 1], cuts[n]];
      const isAux = aux.some((words) => overlaps(words, span));
      const kind = answer && overlaps(answer, span) ? "answer" : isAux ? "aux" : "";
      if (kind !== lastKind) parent = kind ? drawn.appendChild(element("mark", { class: kind })) : drawn;
      lastKind = kind;
      const text = characters.slice(...span).join("");
      if (text.trim()) this.#pieces.set(parent.appendChild(element("span", {}, text)), span);
      else parent.append(text);
    }
    this.#node.replaceChildren(drawn);
  }

  #selected() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.#node)) return null;
    const offset = (container, place) => {
      const before = new Range();
      before.selectNodeContents(this.#node);
      const side = before.comparePoint(container, place);
      if (side === 0) before.setEnd(container, place);
      return side < 0 ? 0 : codePoints(before.toString());
    };
    const range = selection.getRangeAt(0);
    const start = offset(range.startContainer, range.startOffset);
    return snap(this.words, [start, offset(range.endContainer, range.endOffset)]);
  }

  #pickSelected() {
    const span = this.#selected();
    if (!span) return false;
    getSelection().removeAllRanges();
    // A click that slips by a letter is still a click.
    const isOneWord = this.words.filter((word) => overlaps(word, span)).length === 1;
    this.onPick(span, isOneWord ? "tap" : "range");
    return true;
  }

  #released(event) {
    const pointer = this.#pointer;
    this.#pointer = null;
    if (!pointer || event.button !== 0) return;
    this.#moveCursor(null);
    if (pointer === "mouse" && this.#pickSelected()) return;
    const piece = this.#pieces.get(event.target);
    // The second half of a double click would take back the first.
    if (piece && event.detail < 2) this.onPick(snap(this.words, piece), event.shiftKey ? "extend" : "tap");
  }

  #cursorSpan() {
    return this.#cursor && covering(this.words[this.#cursor.anchor], this.words[this.#cursor.head]);
  }

  #moveCursor(cursor) {
    this.#cursor = cursor;
    const span = this.#cursorSpan();
    for (const [piece, place] of this.#pieces) {
      piece.classList.toggle("cursor", Boolean(span) && overlaps(span, place));
    }
    if (span) this.#reveal(this.#node.querySelector(".cursor"));
  }

  #pressed(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.words.length) return;
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step) {
      const atAnswer = this.words.findIndex((word) => word[1] > (this.#marks.answer?.[0] ?? 0));
      const wanted = this.#cursor || !isFinite(step) ? (this.#cursor?.head ?? 0) + step : atAnswer;
      const head = Math.max(0, Math.min(this.words.length - 1, wanted));
      this.#moveCursor({ head, anchor: event.shiftKey ? (this.#cursor?.anchor ?? head) : head });
      announce(textOf(this.#text, this.#cursorSpan()));
    } else if (this.#cursor && (event.key === "Enter" || event.key === " ")) {
      this.onPick(this.#cursorSpan(), "range");
    } else {
      return;
    }
    event.preventDefault();
  }
}
