// The start screen: new text or files, and the saved reviews.

import { get, request } from "./api.js";
import { byId, counted, element, setText, showText, toast } from "./dom.js";

const EXAMPLE = `The Skerrow Point Lighthouse stands on the northern tip of Halvern Island. \
Duncan Ferrow built the tower from granite because the local sandstone crumbled in salt spray.

In 1889 the optician Henri Valcourt installed a rotating lens, which made the beam visible for \
35 kilometres. A steam foghorn was added in 1902, after two trawlers collided in the channel.

The first keeper was Samuel Orrin, a retired ferry pilot. His daughter Agnes Orrin succeeded him \
in 1878 and kept the light for thirty-four years.`;
const MEGABYTE = 1e6;
const STATES = { generating: "generating", stopped: "stopped", failed: "generation failed" };

export class HomeScreen {
  #limit = Infinity;
  #isUploading = false;
  #drawn = "";

  constructor() {
    const text = byId("text");
    text.oninput = () => this.#drawButtons();
    text.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("generate").click();
    };
    byId("generate").onclick = () => this.#upload(new Blob([text.value]));
    byId("example").onclick = () => {
      text.value = EXAMPLE;
      this.#drawButtons();
      byId("generate").focus();
    };
    byId("choose").onclick = () => byId("file").click();
    byId("file").onchange = ({ target }) => {
      if (target.files.length) this.#upload(target.files[0]);
      target.value = "";
    };
    this.#acceptDrops();
    this.#drawButtons();
  }

  configure({ upload_limit: limit, suffixes }) {
    this.#limit = limit;
    setText("limit", String(limit / MEGABYTE));
    byId("file").accept = suffixes.join(",");
  }

  async sync() {
    const reviews = await get("/reviews");
    if (this.#drawn === JSON.stringify(reviews)) return;
    this.#drawn = JSON.stringify(reviews);
    const focused = document.activeElement.id;
    byId("reviews").replaceChildren(...reviews.map((review) => this.#row(review)));
    if (focused) byId(focused)?.focus({ preventScroll: true });
    byId("reviews").hidden = !reviews.length;
    byId("no-reviews").hidden = reviews.length > 0;
  }

  #acceptDrops() {
    const whenFiles = (handle) => (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event);
    };
    addEventListener("dragover", whenFiles(() => (byId("drop").hidden = false)));
    byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
    addEventListener("drop", whenFiles(({ dataTransfer: { files } }) => {
      byId("drop").hidden = true;
      if (files.length !== 1) return toast("Drop one file at a time. For a folder, use qg generate and open its output.");
      location.hash = "#/";
      this.#upload(files[0]);
    }));
  }

  #drawButtons() {
    const hasText = Boolean(byId("text").value.trim());
    byId("generate").disabled = this.#isUploading || !hasText;
    byId("choose").disabled = this.#isUploading;
    byId("example").hidden = hasText;
  }

  /** `body` is a file, or pasted text with no name. */
  async #upload(body) {
    if (this.#isUploading) return toast("Wait until the first file has been read.");
    showText("home-error", "");
    // Checked here too, since a browser may report a refused upload as a broken connection.
    if (body.size > this.#limit) {
      const sizes = `${(body.size / MEGABYTE).toFixed(1)} MB, past the limit of ${this.#limit / MEGABYTE} MB`;
      return showText("home-error", `${body.name ?? "The text"} is ${sizes}. Split it, or raise qg serve's --upload-mb.`);
    }
    this.#isUploading = true;
    this.#drawButtons();
    showText("home-busy", `Reading ${body.name ?? "the text"}…`);
    try {
      const query = new URLSearchParams({ model: byId("model").value, ...(body.name && { name: body.name }) });
      const review = await (await request(`/reviews?${query}`, { method: "POST", body })).json();
      if (!body.name) byId("text").value = "";
      location.hash = `#/reviews/${review.id}`;
    } catch (error) {
      showText("home-error", error.message);
    }
    this.#isUploading = false;
    showText("home-busy", "");
    this.#drawButtons();
  }

  #row(review) {
    const { kept, rejected, undecided } = review.counts;
    const total = kept + rejected + undecided;
    const date = new Date(review.created).toLocaleDateString("en", { dateStyle: "medium" });
    const facts = [counted(total, "pair"), `${kept.toLocaleString("en")} kept`, STATES[review.state], date];
    const link = element(
      "a",
      { href: `#/reviews/${review.id}`, id: `open-${review.id}` },
      element("b", {}, review.name),
      element("span", { class: "small" }, facts.filter(Boolean).join(" · ")),
    );
    const decided = element("progress", { max: total || 1, value: kept + rejected, "aria-label": "Decided" });
    const remove = element("button", { class: "quiet", id: `delete-${review.id}`, "aria-label": `Delete ${review.name}` }, "Delete");
    remove.onclick = () => this.#confirmDelete(review, kept + rejected);
    return element("li", {}, link, decided, remove);
  }

  #confirmDelete(review, decisions) {
    setText("confirm-text", `“${review.name}” and your ${counted(decisions, "decision")} on it cannot be brought back.`);
    byId("delete").onclick = () => {
      byId("confirm").close();
      request(`/reviews/${review.id}`, { method: "DELETE" }).then(() => this.sync()).catch((error) => toast(error.message));
    };
    byId("confirm").showModal();
  }
}
