// The ranking: a row for each algorithm, with its ranges drawn, that opens to its reason and code.

import { codeBlock } from "./code.js";
import { byId, html } from "./dom.js";
import { capitalised, figure, range } from "./format.js";
import { scaleFor } from "./scale.js";
import { labelOf, metrics, settings, titleOf } from "./settings.js";

function rangeCell(metric, estimate, scale, problem) {
  const track = html("span", { class: "track" }, html("span", { class: "range" }), html("span", { class: "dot" }));
  for (const name of ["low", "value", "high"]) track.style.setProperty(`--${name}`, scale.at(estimate[name]));
  return html(
    "span",
    { class: "cell" },
    html("span", { class: "unseen" }, labelOf(metric, problem)),
    html("span", { class: "figures" }, html("b", {}, figure(metric, estimate.value)), html("small", {}, range(metric, estimate))),
    track,
  );
}

function explanation(candidate, drawn) {
  const others = settings.metrics.filter((metric) => !drawn.includes(metric));
  const figures = others.map((metric) => {
    const estimate = candidate.metrics[metric.name];
    return html(
      "div",
      {},
      html("dt", {}, capitalised(metric.label)),
      html("dd", {}, html("b", {}, figure(metric, estimate.value)), html("small", {}, range(metric, estimate))),
    );
  });
  return html(
    "div",
    { class: "explanation" },
    html("p", {}, candidate.reason),
    html("dl", {}, figures),
    codeBlock(candidate.code),
  );
}

function nameCell(candidate) {
  const { quality, fit_seconds: fit } = candidate.metrics;
  const source = fit.source === "extrapolated" ? fit.source : quality.source;
  return html(
    "span",
    { class: "name" },
    html("b", {}, titleOf(candidate)),
    html(
      "small",
      {},
      `${candidate.algorithm.split(".")[0]} · ${source} · score ${candidate.score.toFixed(3)}`,
      candidate.risks.length > 0 && html("span", { class: "risk", title: candidate.risks.join("; ") }, " · risk"),
    ),
  );
}

/** `cost` is the metric being plotted. Only `selected` is open, and `onSelect` hears of another choice. */
export function showRanking({ ranking, problem, notes }, cost, selected, onSelect) {
  if (!ranking.length) {
    byId("ranking").replaceChildren(html("p", { class: "nothing" }, notes[0]));
    return;
  }
  const drawn = [metrics.quality, metrics.fit_seconds, cost === metrics.fit_seconds ? metrics.memory_mb : cost];
  const scales = drawn.map((metric) =>
    scaleFor(metric, ranking.flatMap(({ metrics: { [metric.name]: { low, high } } }) => [low, high])),
  );
  const rows = ranking.map((candidate, place) => {
    const summary = html(
      "summary",
      { class: "row" },
      html("span", { class: "place" }, `${place + 1}`),
      nameCell({ risks: [], ...candidate }),
      drawn.map((metric, at) => rangeCell(metric, candidate.metrics[metric.name], scales[at], problem)),
    );
    const row = html("details", { name: "candidate", "data-algorithm": candidate.algorithm }, summary);
    row.append(explanation(candidate, drawn));
    row.open = candidate.algorithm === selected;
    summary.addEventListener("click", () => onSelect(row.open ? null : candidate.algorithm));
    return html("li", {}, row);
  });
  const headings = drawn.map((metric) => html("span", {}, capitalised(labelOf(metric, problem))));
  byId("ranking").replaceChildren(
    html("div", { class: "row headings", "aria-hidden": true }, html("span", { class: "name" }, "Algorithm"), headings),
    html("ol", {}, rows),
  );
}
