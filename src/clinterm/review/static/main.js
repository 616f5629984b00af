// The frame: who is reviewing, which view is shown, and where keys go.
// A view is an async function that gives { title, content, keys, focus }.

import { loadOutline, outline } from "./api.js";
import { ask, complain, fill, h } from "./dom.js";
import { learn } from "./learn.js";
import { letters } from "./letters.js";
import { progress } from "./progress.js";
import { terms } from "./terms.js";
import { vote } from "./vote.js";

const VIEWS = { vote, terms, letters, progress, learn };
const frame = document.getElementById("view");
const badge = document.getElementById("reviewer");
let keys = {};
let visits = 0;

async function show() {
  const wanted = location.hash.slice(1);
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "vote";
  const visit = ++visits;
  keys = {};
  const view = await VIEWS[name]();
  if (visit !== visits) return;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${view.title} · clinterm review`;
  badge.textContent = outline.reviewer;
  fill(frame, view.content);
  keys = view.keys ?? {};
  scrollTo(0, 0);
  (view.focus ?? frame).focus({ preventScroll: true });
}

function askName() {
  const name = h("input", { required: true, maxlength: 60, pattern: ".*\\S.*", list: "names", value: outline.reviewer });
  const content = [
    h("p.muted", {}, "Your votes are kept under your name. You see others’ votes on a term only after giving your own."),
    h("label.field", {}, "Your name", name),
    h("datalist", { id: "names" }, outline.reviewers.map((value) => h("option", { value }))),
  ];
  const submit = () => sessionStorage.setItem("reviewer", (outline.reviewer = name.value.trim()));
  const closed = ask("Who is reviewing?", content, "Start", submit, { optional: Boolean(outline.reviewer) });
  name.select();
  return closed;
}

function onKey(event) {
  const { key, target } = event;
  const typing = target.closest("input, select") || document.querySelector("dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === "Enter" && target.closest("button, a, summary")) return;
  const arrow = key.startsWith("Arrow");
  const action = keys[(arrow && event.shiftKey ? "Shift+" : "") + (key.length === 1 ? key.toLowerCase() : key)];
  if (!action) return;
  event.preventDefault();
  if (arrow || !event.repeat) action(); // a key held down must not vote on terms unseen
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("keydown", onKey);
addEventListener("hashchange", show);
badge.addEventListener("click", () => askName().then(show));

history.replaceState(null, "", `/${location.hash}`); // the cookie has taken over from the link's secret
loadOutline().then(async () => {
  while (!outline.reviewer) await askName();
  await show();
});
