// The messages, and the box to ask in.

import { codeBlock } from "./code.js";
import { byId, html, withInlineCode } from "./dom.js";

const box = byId("question");

function paragraph(text) {
  return html("p", text.startsWith("Understood:") ? { class: "understood" } : {}, withInlineCode(text));
}

function replyParts(reply) {
  return reply
    .split(/^```python\n([^]*?)\n```$/m)
    .flatMap((part, at) => (at % 2 ? codeBlock(part) : part.split("\n\n").filter((text) => text.trim()).map(paragraph)));
}

export function scrollToEnd() {
  byId("scroller").scrollTop = byId("scroller").scrollHeight;
}

export function addMessage(role, text) {
  const message = html("div", { class: `message ${role}` }, role === "user" ? text : replyParts(text));
  byId("messages").append(message);
  return message;
}

export function showSuggestions(hasAnswer) {
  const begun = byId("messages").hasChildNodes();
  byId("examples").hidden = begun;
  byId("restart").hidden = !begun;
  byId("follow-ups").hidden = !hasAnswer;
  scrollToEnd();
}

export function clearConversation() {
  byId("messages").replaceChildren();
  byId("ask-error").textContent = "";
  showSuggestions(false);
  box.focus();
}

/** A question that fails goes back into the box. */
export function onQuestion(ask) {
  let queue = Promise.resolve();

  function send(question) {
    queue = queue.then(async () => {
      byId("ask-error").textContent = "";
      const message = addMessage("user", question);
      scrollToEnd();
      try {
        await ask(question);
      } catch (error) {
        message.remove();
        box.value ||= question;
        byId("ask-error").textContent = error.message;
      }
    });
  }

  byId("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    const question = box.value.trim();
    box.value = "";
    if (question) send(question);
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    byId("ask").requestSubmit();
  });
  for (const button of document.querySelectorAll(".suggestions button")) {
    button.addEventListener("click", (event) => {
      send(button.textContent);
      if (event.pointerType !== "touch") box.focus(); // a phone would cover the reply with its keyboard
    });
  }
}
