// A table: dropping it, choosing its target, and following the probes.

import { listColumns, probe } from "./api.js";
import { scrollToEnd } from "./conversation.js";
import { byId, html } from "./dom.js";
import { megabytes } from "./format.js";
import { settings } from "./settings.js";

const card = byId("upload");
let file = null;
let columns = [];
let running = null;

function showProgress(share, doing) {
  if (share) byId("progress").value = share;
  else byId("progress").removeAttribute("value");
  byId("doing").textContent = doing;
}

function reveal(control) {
  scrollToEnd();
  card.scrollIntoView({ block: "nearest" });
  control.focus();
}

/** One piece of work at a time: a new one cancels the last. */
async function work(doing, task) {
  running?.abort();
  const mine = (running = new AbortController());
  byId("upload-error").textContent = "";
  byId("upload-fields").hidden = true;
  byId("working").hidden = false;
  showProgress(0, doing);
  reveal(byId("cancel"));
  let result = null;
  try {
    result = await task(mine.signal);
  } catch (error) {
    if (!mine.signal.aborted) byId("upload-error").textContent = error.message;
  }
  if (running !== mine) return null;
  byId("working").hidden = true;
  byId("upload-fields").hidden = !columns.length;
  reveal(byId(columns.length ? "target" : "close-upload"));
  return result;
}

function choose(chosen) {
  [file, columns] = [chosen, []];
  card.hidden = byId("more-options").open = false;
  byId("drop").replaceChildren();
  byId("file-name").textContent = `${file.name} (${megabytes(file.size / 2 ** 20)})`;
  work("Reading the columns", async (signal) => {
    if (file.size > settings.maxUploadBytes) {
      const limit = megabytes(settings.maxUploadBytes / 2 ** 20);
      throw new Error(`The server takes files up to ${limit}. The command line reads larger ones.`);
    }
    const table = await listColumns(file, signal);
    columns = table.columns;
    const options = columns.map(({ name, examples }) => new Option(`${name} (${examples.join(", ")})`, name));
    byId("target").replaceChildren(...options);
    byId("target").value = table.likely_target;
  });
}

/** Only on demand, since a table may have thousands of columns. */
function listColumnsToDrop() {
  if (!byId("more-options").open || byId("drop").hasChildNodes()) return;
  const boxes = columns.map(({ name }) => html("label", {}, html("input", { type: "checkbox", value: name }), name));
  byId("drop").replaceChildren(...boxes);
}

function watchDrops() {
  const mark = (over) => document.body.classList.toggle("dropping", over);
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    mark(true);
  });
  addEventListener("dragleave", (event) => mark(Boolean(event.relatedTarget) && hasFiles(event)));
  addEventListener("drop", (event) => {
    mark(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    choose(event.dataTransfer.files[0]);
  });
}

export function closeUpload() {
  running?.abort();
  running = null;
  card.hidden = byId("probe-again").hidden = true;
}

/** Follows the conversation's measure of quality, once it names one. */
export function suggestQualityMetric(name) {
  byId("quality-metric").value = name;
}

/** `preferences` gives the request's other fields, and `onAnswer` gets the answer and the file's name. */
export function onTable(preferences, onAnswer) {
  watchDrops();
  for (const button of document.querySelectorAll("[data-choose-file]")) {
    button.addEventListener("click", () => byId("file").click());
  }
  byId("file").addEventListener("change", ({ target }) => {
    if (target.files.length) choose(target.files[0]);
    target.value = ""; // so that the same file can be chosen again
  });
  byId("more-options").addEventListener("toggle", listColumnsToDrop);
  byId("cancel").addEventListener("click", () => running.abort());
  byId("close-upload").addEventListener("click", () => {
    closeUpload();
    byId("question").focus();
  });
  card.addEventListener("submit", async (event) => {
    event.preventDefault();
    const fields = {
      ...preferences(),
      target: byId("target").value,
      budget: byId("budget").value,
      quality_metric: byId("quality-metric").value,
      drop: [...byId("drop").querySelectorAll(":checked")].map((box) => box.value),
    };
    const answer = await work("Sending the table", (signal) => probe(file, fields, showProgress, signal));
    if (!answer) return;
    card.hidden = true;
    byId("probe-again").hidden = false;
    byId("probe-again").focus({ preventScroll: true });
    onAnswer(answer, file.name);
  });
  byId("probe-again").addEventListener("click", () => {
    card.hidden = false;
    reveal(byId("target"));
  });
}
