// An answer on show: its heading, ranking, plot, sliders and notes.

import { rerank } from "./api.js";
import { byId, html, withInlineCode } from "./dom.js";
import { count, figure, percent } from "./format.js";
import { showPlot } from "./plot.js";
import { showRanking } from "./ranking.js";
import { labelOf, metrics, settings, titleOf } from "./settings.js";
import { onWeights, showWeights } from "./weights.js";

const MOST_DROPPED_SHOWN = 30;

let given = null; // as it came, before the sliders moved
let shown = null;
let selected = null;
let wantedWeights = null;
let reranking = false;

const cost = () => metrics[byId("cost").value];
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function facts(problem) {
  const limits = Object.entries(problem.limits).map(([name, limit]) => {
    const metric = metrics[name];
    return `${labelOf(metric, problem)} ${metric.unit ? "up to" : "at least"} ${figure(metric, limit)}`;
  });
  return [
    problem.target !== undefined && `predicting ${problem.target}`,
    `${count(problem.classes)} classes`,
    problem.minority_share && `rarest ${percent(problem.minority_share)}`,
    counted(problem.cores, "core"),
    ...limits,
    problem.libraries.length && `only ${problem.libraries.join(", ")}`,
  ].filter(Boolean);
}

function droppedNotes({ dropped = {} }) {
  const notes = Object.entries(dropped).map(([name, why]) => ["Left out ", html("b", {}, name), `: ${why}`]);
  const more = notes.splice(MOST_DROPPED_SHOWN).length;
  return more ? [...notes, `Left out ${counted(more, "more column")}.`] : notes;
}

function fillList(list, items) {
  list.replaceChildren(...items.map((item) => html("li", {}, item)));
}

function drawPlot() {
  showPlot(shown, cost(), selected, (algorithm) => {
    selected = algorithm;
    draw();
    byId("ranking").querySelector("[open]").scrollIntoView({ block: "nearest" });
  });
}

function draw() {
  const { problem, ranking, ruled_out: ruledOut, notes } = shown;
  byId("shape").textContent = `${counted(problem.rows, "row")} × ${counted(problem.features, "feature")}`;
  fillList(byId("facts"), facts(problem));
  showRanking(shown, cost(), selected, (algorithm) => {
    selected = algorithm;
    drawPlot();
  });
  drawPlot();
  byId("leader").textContent = ranking.length ? `${titleOf(ranking[0])} comes first.` : "";
  byId("ruled-out").hidden = !ruledOut.length;
  fillList(
    byId("ruled-out").querySelector("ul"),
    ruledOut.map((candidate) => [html("b", {}, `${titleOf(candidate)}. `), candidate.reason]),
  );
  fillList(byId("notes").querySelector("ul"), [...notes.map(withInlineCode), ...droppedNotes(problem)]);
}

function show(answer) {
  shown = answer;
  selected = answer.ranking[0]?.algorithm;
  byId("weights-error").textContent = "";
  draw();
}

/** One request at a time, and then one for wherever the sliders have got to. */
async function reweigh(weights) {
  wantedWeights = weights;
  if (reranking) return;
  reranking = true;
  while (wantedWeights) {
    const [answer, asked] = [given, wantedWeights];
    wantedWeights = null;
    try {
      const reranked = await rerank(answer, asked);
      if (answer === given) show(reranked);
    } catch (error) {
      byId("weights-error").textContent = error.message;
    }
  }
  reranking = false;
}

export const shownAnswer = () => shown;

/** Null clears it. The same answer again leaves the sliders where the user put them. */
export function showAnswer(answer) {
  if (JSON.stringify(answer) === JSON.stringify(given)) return;
  given = shown = answer;
  wantedWeights = null;
  byId("welcome").hidden = Boolean(answer);
  byId("answer").hidden = !answer;
  if (!answer) return;
  showWeights(answer.problem.weights);
  show(answer);
}

byId("cost").append(...settings.metrics.filter(({ unit }) => unit).map(({ name, label }) => new Option(label, name)));
byId("cost").addEventListener("change", draw);
byId("reset-weights").addEventListener("click", () => {
  showWeights(given.problem.weights);
  reweigh(given.problem.weights);
});
onWeights(reweigh);
