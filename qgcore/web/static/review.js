// The review screen: which pair is current, and what each button and key does to it.

import { send } from "./api.js";
import { announce, byId, counted, setText, toast } from "./dom.js";
import { Editor } from "./editor.js";
import { openExport } from "./export.js";
import { listItems, pairItem } from "./items.js";
import { ListView } from "./list.js";
import { Session } from "./session.js";

const SHORTCUTS = {
  k: "keep", "shift+k": "replace", r: "reject", e: "edit", z: "undo",
  escape: "discard", arrowup: "previous", arrowdown: "next",
};
const MODE_SHORTCUTS = { a: "answer", x: "aux" };
const BLANKS = {
  opening: ["Opening the review", ""],
  generating: ["Writing the first questions", "Each one is checked against its passage, and appears here as it passes."],
  all: ["No pairs yet", "Generation ended before the first passage was done."],
  undecided: ["Nothing left to do", "Every pair has a decision. Export the ones that you kept."],
  kept: ["Nothing kept yet", "Pairs that you keep are collected here for export."],
  rejected: ["Nothing rejected", "Rejected pairs stay here, so you can change your mind."],
};

export class ReviewScreen {
  session = null;
  #items = [];
  #counts = {};
  #filter = "all";
  #isAdding = false;
  #list = new ListView((item) => {
    this.#go(item);
    // On a phone the list lies below the editor.
    byId("question-card").scrollIntoView({ block: "nearest" });
  });
  #editor = new Editor({
    // Nothing may scroll here: the click that ended the edit has yet to land.
    onEdit: (content, keep) => {
      this.session.change(this.#editor.item.pair, { content, decision: keep ? "kept" : undefined });
      this.#draw();
    },
    onKeep: () => this.#keep(),
  });

  constructor() {
    const actions = {
      keep: () => this.#keep(),
      reject: () => this.#decide("rejected"),
      edit: () => this.#editor.startTyping(),
      replace: () => this.#replace(),
      discard: () => this.#go(this.#editor.item),
      undo: () => this.#go(pairItem(this.session, this.session.undo())),
      previous: () => this.#step(-1),
      next: () => this.#step(1),
      "open-export": () => openExport(this.session, this.#counts),
      "progress-action": () => this.#stopOrResume(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    for (const button of byId("filters").children) {
      button.onclick = () => {
        this.#filter = button.dataset.filter;
        this.#go(null);
      };
    }
    byId("order").onchange = () => this.#go(null);
    byId("model").addEventListener("change", () => this.#editor.askAgain());
    document.addEventListener("keydown", (event) => this.#pressed(event));
    addEventListener("pagehide", () => this.#editor.finishTyping());
  }

  /** With no id, closes the screen. */
  open(id) {
    this.#editor.finishTyping();
    const session = id ? new Session(id, () => this.session === session && this.#draw()) : null;
    [this.session, this.#filter, this.#items] = [session, "all", []];
    this.#editor.open(null);
    this.#list.show([], -1);
    this.#drawBlank("opening");
    this.#drawName("");
    byId("review").hidden = !id;
    byId("open-export").hidden = byId("progress").hidden = true;
  }

  get #position() {
    return this.#items.findIndex((item) => item.key === this.#editor.item?.key);
  }

  #go(item) {
    this.#editor.open(item);
    this.#draw();
    this.#list.revealCurrent();
  }

  #step(by) {
    const item = this.#items[this.#position + by];
    if (item) this.#go(item);
  }

  #replace() {
    const change = { content: this.#editor.draft, decision: "kept" };
    this.#go(pairItem(this.session, this.session.change(this.#editor.item.pair, change)));
  }

  #decide(decision) {
    const { pair } = this.#editor.item;
    const next = this.#items[this.#position + 1];
    if (pair.decision !== decision) this.session.change(pair, { decision });
    this.#go(next ?? (this.#filter === "all" ? this.#editor.item : null));
    announce(`${decision}. ${next?.pair?.question ?? ""}`);
  }

  async #keep() {
    const [{ session }, { draft, item, canKeep }] = [this, this.#editor];
    if (!canKeep || this.#isAdding) return;
    if (!draft) return this.#decide("kept");
    this.#isAdding = true;
    try {
      const pair = await session.add(item.passage.number, draft);
      if (this.#editor.draft === draft) this.#go(pairItem(session, pair));
      else session.onChange();
    } catch (error) {
      toast(`Not saved. ${error.message}`);
    }
    this.#isAdding = false;
  }

  async #stopOrResume() {
    const { session } = this;
    try {
      await send("POST", `${session.path}/${session.review.state === "generating" ? "stop" : "resume"}`);
      await session.sync();
    } catch (error) {
      toast(error.message);
    }
  }

  #pressed(event) {
    const isElsewhere = event.target.closest("textarea, input, dialog") || event.defaultPrevented;
    if (!this.#editor.item || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = `${event.shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    const isMove = key.startsWith("arrow");
    // A held key would decide pairs that nobody has read.
    if (isMove ? event.target.matches("select") : event.repeat) return;
    if (MODE_SHORTCUTS[key]) this.#editor.setMode(MODE_SHORTCUTS[key], { focus: true });
    else if (SHORTCUTS[key] && !byId(SHORTCUTS[key]).hidden) byId(SHORTCUTS[key]).click();
    else return;
    event.preventDefault();
  }

  #draw() {
    const { session } = this;
    if (!session?.review) return;
    const listed = listItems(session, this.#filter, byId("order").value, this.#editor.item?.key);
    [this.#items, this.#counts] = [listed.items, listed.counts];
    if (this.#position >= 0) {
      this.#editor.refresh(this.#items[this.#position]);
    } else if (this.#items.length) {
      // A review reopens where its work stopped.
      return this.#go(this.#items.find((item) => item.pair?.decision === "undecided") ?? this.#items[0]);
    }
    const position = this.#position;
    const isWaiting = session.review.state === "generating" && ["all", "undecided"].includes(this.#filter);
    this.#drawBlank(isWaiting ? "generating" : this.#filter);
    this.#list.show(this.#items, position);
    for (const button of byId("filters").children) {
      button.setAttribute("aria-pressed", button.dataset.filter === this.#filter);
      button.lastChild.textContent = this.#counts[button.dataset.filter].toLocaleString("en");
    }
    setText("place", `${(position + 1).toLocaleString("en")} of ${this.#items.length.toLocaleString("en")}`);
    byId("previous").disabled = position <= 0;
    byId("next").disabled = position === this.#items.length - 1;
    byId("undo").disabled = !session.canUndo;
    byId("open-export").hidden = false;
    const saving = session.isSaving ? "Saving…" : "All decisions saved";
    setText("notes", [saving, ...session.review.notes].join(" · "));
    this.#drawName(session.review.name);
    this.#drawProgress(session.review);
  }

  #drawName(name) {
    setText("title", name);
    setText("heading", name);
    document.title = name ? `${name} · qgcore` : "qgcore";
  }

  #drawBlank(reason) {
    setText("no-pair-title", BLANKS[reason][0]);
    setText("no-pair-text", BLANKS[reason][1]);
    byId("no-pair").classList.toggle("waiting", reason === "opening" || reason === "generating");
  }

  #drawProgress({ state, error, passages, passages_done: done }) {
    const share = `${done.toLocaleString("en")} of ${counted(passages, "passage")}`;
    const texts = { generating: `Generating: ${share}`, stopped: `Stopped after ${share}`, failed: `Generation failed. ${error}` };
    byId("progress").hidden = state === "done";
    byId("progress").dataset.state = state;
    byId("progress-text").role = state === "failed" ? "alert" : null;
    setText("progress-text", texts[state] ?? "");
    setText("progress-action", { generating: "Stop", stopped: "Resume" }[state] ?? "Try again");
    Object.assign(byId("progress-bar"), { max: passages, value: done });
  }
}
