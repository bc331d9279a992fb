// Picks the screen from the address, and keeps it in step with the server.

import { get } from "./api.js";
import { byId, element, setText, toast } from "./dom.js";
import { HomeScreen } from "./home.js";
import { ReviewScreen } from "./review.js";

const [BUSY_POLL_MS, IDLE_POLL_MS] = [600, 3000];
const home = new HomeScreen();
const screen = new ReviewScreen();
let timer;

function showModels(models) {
  const select = byId("model");
  if (String(models) === String([...select.options].map((option) => option.value))) return;
  // A model is missing while it is being retrained, and is chosen again when it is back.
  const chosen = sessionStorage.getItem("model");
  select.replaceChildren(...models.map((name) => element("option", { value: name }, name)));
  if (models.includes(chosen)) select.value = chosen;
}

async function poll() {
  const { session } = screen;
  let isBusy = false;
  try {
    const [status] = await Promise.all([get("/status"), (session ?? home).sync()]);
    showModels(status.models);
    home.configure(status);
    setText("activity", status.warming ? "Warming up" : "");
    byId("offline").hidden = true;
    isBusy = status.warming || session?.review.state === "generating";
  } catch (error) {
    byId("offline").hidden = error.status !== 0;
    if (error.status !== 0) toast(error.message);
    if ([404, 422].includes(error.status) && session === screen.session) location.replace("#/");
  }
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(poll, isBusy ? BUSY_POLL_MS : IDLE_POLL_MS);
}

function route() {
  const id = location.hash.match(/^#\/reviews\/(\d+)$/)?.[1];
  byId("home").hidden = Boolean(id);
  screen.open(id);
  poll();
}

byId("model").addEventListener("change", ({ target }) => sessionStorage.setItem("model", target.value));
byId("toast-close").onclick = () => toast("");
byId("open-help").onclick = () => byId("help").showModal();
for (const button of document.querySelectorAll("[data-close]")) {
  button.onclick = () => button.closest("dialog").close();
}
document.addEventListener("keydown", (event) => {
  if (event.key === "?" && !event.target.closest("textarea, dialog")) byId("help").showModal();
});
document.addEventListener("visibilitychange", () => document.hidden || poll());
addEventListener("hashchange", route);
route();
