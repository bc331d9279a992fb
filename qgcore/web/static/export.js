// The export dialog.

import { request } from "./api.js";
import { byId, counted, element, setText, showText } from "./dom.js";

const KEEP_URL_MS = 60_000;

async function download(session) {
  await session.saved();
  const format = document.querySelector("[name=format]:checked").value;
  const response = await request(`${session.path}/export?format=${format}&undecided=${byId("with-undecided").checked}`);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}

export function openExport(session, { kept, undecided }) {
  const draw = () => {
    const total = kept + (byId("with-undecided").checked ? undecided : 0);
    setText("download", total ? `Download ${counted(total, "pair")}` : "No pair is kept yet");
    byId("download").disabled = !total;
  };
  byId("with-undecided").checked = false;
  byId("with-undecided").onchange = draw;
  byId("undecided-choice").hidden = !undecided;
  setText("undecided-label", `Include the ${counted(undecided, "pair")} still to do`);
  showText("export-error", "");
  byId("download").onclick = async () => {
    byId("download").disabled = true;
    try {
      await download(session);
      byId("export").close();
    } catch (error) {
      showText("export-error", error.message);
    }
    draw();
  };
  draw();
  byId("export").showModal();
}
