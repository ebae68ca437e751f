// Code to paste, with its copy button.

import { html } from "./dom.js";

const TOKEN = /(#.*)|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|\b(from|import|as|with|def|return|for|in|if|else|lambda|None|True|False)\b/;
const KINDS = [null, "comment", "string", "keyword"];

const coloured = (code) =>
  code.split(TOKEN).map((part, at) => (part && at % 4 ? html("span", { class: KINDS[at % 4] }, part) : part));

export function codeBlock(code) {
  const listing = html("pre", { tabindex: 0, role: "group", "aria-label": "Python code" }, coloured(code.trimEnd()));
  const button = html("button", { type: "button", class: "copy", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code);
      button.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from a page that is neither on loopback nor on HTTPS.
      getSelection().selectAllChildren(listing);
      button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  return html("div", { class: "code" }, button, listing);
}
