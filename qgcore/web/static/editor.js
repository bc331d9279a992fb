// The current pair: its question, its passage, and the draft that steering makes of them.

import { send } from "./api.js";
import { announce, byId, element, setText, showText } from "./dom.js";
import { PassageView } from "./passage.js";
import { contentOf } from "./session.js";
import { areNeighbours, covering, joined, overlaps, textOf, without } from "./spans.js";

const HINTS = {
  answer: "Drag over words, or click one, to make them the answer. A neighbouring word extends it.",
  aux: "Pick words for the question to be built around. Pick one again to take it out.",
};
const CONTROLS = { answer: "the answer", aux: "auxiliary words" };
const BADGES = { undecided: "To do", kept: "Kept", rejected: "Rejected", draft: "Draft", none: "No pair yet" };

export class Editor {
  /** `item` is a passage, with the pair as it was when the person began to work on it. */
  item = null;
  draft = null;
  #mode = "answer";
  #asking = null;
  #note = "";
  #drawnControls = "";
  #isTyping = false;
  #question = byId("question");
  #passage = new PassageView((span, how) => this.#pick(span, how));

  /** `onEdit(content, keep)` saves a rewritten question; `onKeep()` is Enter with nothing to save. */
  constructor({ onEdit, onKeep }) {
    this.onEdit = onEdit;
    for (const mode of ["answer", "aux"]) byId(`mode-${mode}`).onclick = () => this.setMode(mode);
    this.#question.addEventListener("input", () => {
      this.#isTyping = true;
      this.#fitQuestion();
    });
    this.#question.addEventListener("blur", () => this.finishTyping());
    this.#question.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.#isTyping = false;
      else if (!this.#question.value.trim()) return;
      else if (!this.finishTyping(true)) onKeep();
      byId("list").focus({ preventScroll: true });
    });
    addEventListener("resize", () => this.#fitQuestion());
  }

  get isBusy() {
    return Boolean(this.draft) || this.#isTyping;
  }

  get canKeep() {
    return !this.#asking && Boolean(this.#content.question && this.#content.answer);
  }

  get #content() {
    return this.draft ?? (this.item?.pair ? contentOf(this.item.pair) : { question: "", answer: null, aux: [] });
  }

  open(item) {
    [this.item, this.#isTyping] = [item, false];
    if (!item?.pair) this.#mode = "answer";
    this.discard();
    if (item) this.#passage.revealAnswer();
  }

  /** Shows a newer version of the pair, unless that would disturb work on it. */
  refresh(item) {
    if (this.isBusy) return;
    this.item = item;
    this.#draw();
  }

  discard() {
    [this.draft, this.#asking, this.#note] = [null, null, ""];
    showText("steer-error", "");
    this.#draw();
  }

  setMode(mode, { focus = false } = {}) {
    this.#mode = mode;
    this.#draw();
    if (focus) this.#passage.focus();
  }

  startTyping() {
    this.#question.focus();
    this.#question.setSelectionRange(this.#question.value.length, this.#question.value.length);
  }

  /** Whether an edit was handed on to be saved. */
  finishTyping(keep = false) {
    const question = this.#question.value.trim();
    const isChanged = this.#isTyping && question && question !== this.#content.question;
    const isSaved = Boolean(isChanged && !this.draft && this.item.pair);
    this.#isTyping = false;
    if (isSaved) this.onEdit({ ...this.#content, question }, keep);
    else if (isChanged) [this.draft, this.#asking] = [{ ...this.#content, question }, null];
    this.#draw();
    return isSaved;
  }

  askAgain() {
    if (this.#content.answer) this.#steer({});
  }

  #pick(span, how) {
    const { text } = this.item.passage;
    const { words } = this.#passage;
    const { answer, aux } = this.#content;
    if (this.#mode === "aux") {
      const isMarked = aux.some((phrase) => phrase[0] <= span[0] && span[1] <= phrase[1]);
      const changed = isMarked ? without(words, aux, span) : joined(text, [...aux, span]);
      return this.#steer({ aux: without(words, changed, answer) });
    }
    const grows = answer && (how === "extend" || (how === "tap" && areNeighbours(text, answer, span)));
    const chosen = grows ? covering(answer, span) : span;
    // Auxiliary words belong to the answer that they were picked for.
    const isAnother = answer && !overlaps(answer, chosen);
    return this.#steer({ answer: chosen, aux: isAnother ? [] : without(words, aux, chosen) });
  }

  async #steer(controls) {
    this.finishTyping();
    this.draft = { ...this.#content, ...controls };
    const { answer, aux } = this.draft;
    if (!answer) return this.#draw();
    const body = { passage: this.item.passage.text, answer, aux, model: byId("model").value };
    const asking = (this.#asking = send("POST", "/ask", body));
    this.#draw();
    const reply = await asking.catch((error) => ({ question: "", ignored: [], error: error.message }));
    if (this.#asking !== asking) return; // overtaken by a later selection, or discarded
    const ignored = reply.ignored.map((control) => CONTROLS[control]).join(" or ");
    this.#note = ignored && `The model ${body.model} was not trained to follow ${ignored}.`;
    [this.#asking, this.draft.question] = [null, reply.question];
    showText("steer-error", reply.error);
    announce(reply.question);
    this.#draw();
  }

  #fitQuestion() {
    this.#question.style.height = "0";
    this.#question.style.height = `${this.#question.scrollHeight}px`;
  }

  #drawControls({ answer, aux }, text) {
    const signature = JSON.stringify([answer, aux, text]);
    if (this.#drawnControls === signature) return;
    this.#drawnControls = signature;
    const none = () => element("span", { class: "none" }, "none");
    byId("answer").replaceChildren(answer ? element("mark", { class: "answer" }, textOf(text, answer)) : none());
    const chips = aux.map((span) => {
      const words = textOf(text, span);
      const chip = element("button", { class: "chip", "aria-label": `Remove ${words}` }, words);
      chip.onclick = () => this.#steer({ aux: aux.filter((other) => other !== span) });
      return chip;
    });
    byId("aux").replaceChildren(...(chips.length ? chips : [none()]));
  }

  #draw() {
    byId("pair").hidden = !this.item;
    byId("no-pair").hidden = Boolean(this.item);
    if (!this.item) return;
    const [{ pair, passage }, content] = [this.item, this.#content];
    if (!this.#isTyping && this.#question.value !== content.question) this.#question.value = content.question;
    this.#question.placeholder = content.answer ? "Write a question." : "Select an answer in the passage.";
    this.#fitQuestion();
    this.#drawControls(content, passage.text);
    this.#passage.show(passage.text, content.answer, content.aux);

    const state = this.draft ? "draft" : (pair?.decision ?? "none");
    byId("question-card").dataset.state = state;
    byId("question-card").setAttribute("aria-busy", Boolean(this.#asking));
    setText("badge", BADGES[state]);
    setText("section", passage.section || passage.source);
    byId("section").title = passage.source;
    setText("hint", this.#note || HINTS[this.#mode]);
    byId("hint").classList.toggle("warning", Boolean(this.#note));
    byId("passage").dataset.mode = this.#mode;
    for (const mode of ["answer", "aux"]) byId(`mode-${mode}`).setAttribute("aria-pressed", mode === this.#mode);

    setText("keep-label", this.draft && pair ? "Keep as new" : "Keep");
    byId("keep").disabled = byId("replace").disabled = !this.canKeep;
    byId("reject").hidden = byId("edit").hidden = Boolean(this.draft) || !pair;
    byId("replace").hidden = !(this.draft && pair);
    byId("discard").hidden = !this.draft;
    byId("undo").hidden = Boolean(this.draft);
  }
}
