// This tab's copy of one review. Changes show at once, and are saved in order behind the scenes.

import { get, send } from "./api.js";
import { toast } from "./dom.js";
import { textOf } from "./spans.js";

// Lets a save finish when the page is closed or reloaded.
const OUTLIVE_PAGE = { keepalive: true };

export const contentOf = ({ question, answer, aux }) => ({ question, answer, aux });

export class Session {
  review = null;
  passages = [];
  pairs = new Map();
  #revision = 0;
  #hasNews = false;
  #syncing = Promise.resolve();
  // By pair: what the server last said, and the last of its saves that are under way.
  #confirmed = new Map();
  #saving = new Map();
  #history = [];
  #ownVersions = new Map();

  constructor(id, onChange) {
    this.path = `/reviews/${id}`;
    this.onChange = onChange;
  }

  get isSaving() {
    return this.#saving.size > 0;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  saved() {
    return Promise.allSettled(this.#saving.values());
  }

  sync() {
    this.#syncing = this.#syncing.catch(() => {}).then(() => this.#fetchChanges());
    return this.#syncing;
  }

  async #fetchChanges() {
    for (let more = true; more; ) {
      const changes = await get(`${this.path}?since=${this.#revision}`);
      const { review, pairs } = changes;
      const needed = Math.max(1, review.passages_done, ...pairs.map((pair) => pair.passage + 1));
      while (this.passages.length < needed) {
        this.passages.push(...(await get(`${this.path}/passages?start=${this.passages.length}`)));
      }
      this.#hasNews ||= pairs.length > 0 || JSON.stringify(review) !== JSON.stringify(this.review);
      pairs.forEach((pair) => this.#accept(pair));
      [this.review, this.#revision, more] = [review, changes.revision, changes.more];
    }
    if (this.#hasNews) this.onChange();
    this.#hasNews = false;
  }

  #accept(pair) {
    // A slow reply must not bring back an older version.
    if (pair.version >= (this.#confirmed.get(pair.id)?.version ?? 0)) this.#confirmed.set(pair.id, pair);
    if (!this.#saving.has(pair.id)) this.pairs.set(pair.id, this.#confirmed.get(pair.id));
  }

  /** `seen` is the pair as the person saw it. The server refuses if it has changed since. */
  change(seen, { decision = seen.decision, content }, { undoable = true } = {}) {
    const { id, version } = seen;
    const expected = { ...seen, ...content, decision, version: version + 1, duplicate: false };
    expected.answer_text = textOf(this.passages[seen.passage].text, expected.answer);
    expected.edited ||= Boolean(content);
    this.pairs.set(id, expected);
    if (undoable) this.#history.push({ before: seen, hadContent: Boolean(content) });

    // A failed save also fails those queued behind it, which were built on it.
    const saving = Promise.resolve(this.#saving.get(id)).then(async () => {
      const change = { version, decision, content };
      this.#accept(await send("PATCH", `${this.path}/pairs/${id}`, change, OUTLIVE_PAGE));
    });
    this.#saving.set(id, saving);
    saving
      .catch((error) => {
        if (error.body?.pair) this.#accept(error.body.pair);
        this.#history = this.#history.filter((step) => step.before.id !== id);
        const message = error.status === 409 ? error.message : `Not saved. ${error.message}`;
        toast(`${message} The pair: “${expected.question}”`);
      })
      .finally(() => {
        if (this.#saving.get(id) !== saving) return;
        this.#saving.delete(id);
        this.pairs.set(id, this.#confirmed.get(id));
        this.onChange();
      });
    this.#ownVersions.set(id, expected.version);
    return expected;
  }

  async add(passage, content) {
    const pair = await send("POST", `${this.path}/pairs`, { passage, content }, OUTLIVE_PAGE);
    this.#accept(pair);
    this.#ownVersions.set(pair.id, pair.version);
    this.#history.push({ before: { ...pair, decision: "rejected" }, hadContent: false });
    return pair;
  }

  /** Takes back this tab's last change, but never another tab's later one. */
  undo() {
    const { before, hadContent } = this.#history.pop();
    const seen = { ...this.pairs.get(before.id), version: this.#ownVersions.get(before.id) };
    const content = hadContent ? contentOf(before) : undefined;
    return this.change(seen, { decision: before.decision, content }, { undoable: false });
  }
}
