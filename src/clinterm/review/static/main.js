// The frame: who is reviewing, which view is shown, and where keys go.
// A view is an async function that gives { title, content, keys, focus }. To add one, list it in VIEWS.
// It is given what follows its name in the address, and may be drawn again from the store at any time.

import { settled } from "./actions.js";
import { get, loadOutline, outline } from "./api.js";
import { asking } from "./asking.js";
import { ask, fill, h } from "./dom.js";
import { learn } from "./learn.js";
import { letters } from "./letters.js";
import { complain, dismiss } from "./messages.js";
import { progress } from "./progress.js";
import { terms } from "./terms.js";
import { vote } from "./vote.js";

const VIEWS = {
  vote: ["Vote", vote],
  terms: ["All terms", terms],
  letters: ["Letters", letters],
  ask: ["Ask", asking],
  progress: ["Progress", progress],
  learn: ["Learn", learn],
};
const frame = document.getElementById("view");
const badge = document.getElementById("reviewer");
const links = Object.entries(VIEWS).map(([name, [title]]) => h("a", { href: `#${name}` }, title));
let keys = {};
let visits = 0;

function unavailable(error) {
  const content = [h("h1", {}, "This cannot be shown just now"), h("p.lead", {}, error.message), h("button", { onclick: show }, "Try again")];
  return { title: "Waiting", content };
}

async function show() {
  const [wanted, argument] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "vote";
  const visit = ++visits;
  keys = {};
  frame.inert = true;
  await settled();
  const view = await loadOutline().then(() => VIEWS[name][1](argument)).catch(unavailable);
  if (visit !== visits) return;
  for (const link of links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.title = `${view.title} · clinterm review`;
  badge.textContent = outline.reviewer;
  fill(frame, view.content).inert = false;
  keys = view.keys ?? {};
  (view.focus ?? frame).focus({ preventScroll: true });
}

async function askName() {
  const name = h("input", { required: true, maxlength: 60, pattern: ".*\\S.*", list: "names", value: outline.reviewer });
  const content = [
    h("p.muted", {}, "Your votes are kept under your name. You see others’ votes on a term only after giving your own."),
    h("label.field", {}, "Your name", name),
    h("datalist", { id: "names" }, (outline.reviewers ?? []).map((value) => h("option", { value }))),
  ];
  async function submit() {
    const reviewer = name.value.trim();
    await settled();
    await get("queue", { reviewer }); // the name changes only if the server is there to accept it
    sessionStorage.setItem("reviewer", (outline.reviewer = reviewer));
  }
  const closed = ask("Who is reviewing?", content, "Start", submit, { optional: Boolean(outline.reviewer) });
  name.select();
  if (await closed) await show();
}

function onKey(event) {
  const { key, target } = event;
  const typing = target.closest("input, textarea") || document.querySelector("dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const arrow = key.startsWith("Arrow");
  if (key === "Enter" && target.closest("button, a, summary, select")) return;
  if (arrow && target.closest("select")) return;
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
addEventListener("outdated", () => outline.reviewer && show());
addEventListener("hashchange", () => {
  dismiss();
  show().then(() => scrollTo(0, 0));
});
badge.addEventListener("click", askName);

fill(document.querySelector("nav"), links);
history.replaceState(null, "", `/${location.hash}`); // the cookie has taken over from the link's secret
if (outline.reviewer) show();
else {
  loadOutline().finally(async () => {
    while (!outline.reviewer) await askName();
  });
}
