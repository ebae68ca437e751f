// Ties the conversation, the upload and the answer together. The server keeps nothing, so this holds the state.

import { showAnswer, shownAnswer } from "./answer.js";
import { chat } from "./api.js";
import { addMessage, clearConversation, onQuestion, showSuggestions } from "./conversation.js";
import { byId } from "./dom.js";
import { closeUpload, onTable, suggestQualityMetric } from "./upload.js";

const CARRIED_TO_A_TABLE = ["weights", "limits", "libraries", "algorithms", "cores"];

const newConversation = (table = null) => ({ questions: [], table, understood: table?.problem ?? {} });
let conversation = newConversation();

async function ask(question) {
  const asked = conversation;
  const { reply, problem, recommendation } = await chat([...asked.questions, question], asked.table);
  if (asked !== conversation) return;
  asked.questions.push(question);
  asked.understood = problem;
  if (problem.quality_metric) suggestQualityMetric(problem.quality_metric);
  if (recommendation) showAnswer(recommendation);
  addMessage("assistant", reply);
  showSuggestions(Boolean(recommendation));
}

function preferences() {
  const known = { ...shownAnswer()?.problem, ...conversation.understood };
  if (shownAnswer()) known.weights = shownAnswer().problem.weights;
  return Object.fromEntries(Object.entries(known).filter(([name]) => CARRIED_TO_A_TABLE.includes(name)));
}

/** A table starts the questions afresh, since a shape stated earlier would take its place. */
async function discussTable(answer, name) {
  conversation = newConversation(answer);
  showAnswer(answer);
  addMessage("user", `${name}, predicting ${answer.problem.target}`);
  await ask("Which classifier should I use?").catch((error) => (byId("ask-error").textContent = error.message));
}

onQuestion(ask);
onTable(preferences, discussTable);
byId("restart").addEventListener("click", () => {
  conversation = newConversation();
  closeUpload();
  showAnswer(null);
  clearConversation();
});
