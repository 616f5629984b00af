// Many terms at once, in a table that can be searched.

import { inTurn, settled } from "./actions.js";
import { get, outline } from "./api.js";
import { cast, example, undo, voteButtons, votingKeys } from "./ballots.js";
import { fill, h, number, table } from "./dom.js";
import { isHeld } from "./messages.js";
import { placeInWords } from "./placing.js";

const FILTERS = { "": "All terms", none: "Not yet seen", yes: "You said yes", no: "You said no", skip: "You skipped" };
const query = { words: "", voted: "", start: 1 }; // it outlasts the view

export async function terms() {
  const words = h("input", { type: "search", value: query.words, placeholder: "Search terms", "aria-label": "Search terms", oninput: () => load(1) });
  const options = Object.entries(FILTERS).map(([value, name]) => h("option", { value, selected: value === query.voted }, name));
  const voted = h("select", { "aria-label": "Show", onchange: () => load(1) }, options);
  const list = table(["#Rank", "Term", "#Letters", "Your vote", "Label", "Concept", "All votes"], []);
  const body = list.querySelector("tbody");
  const range = h("span.muted", { role: "status" });
  const turn = (to) => load(shown[to]).then(() => move(0));
  const previous = h("button", { onclick: () => turn("previous") }, "Previous");
  const next = h("button", { onclick: () => turn("next") }, "Next");
  let shown, current;
  let requests = 0;

  async function load(start) {
    const request = ++requests;
    await settled();
    const answer = await get("terms", Object.assign(query, { words: words.value, voted: voted.value, start }));
    if (request !== requests) return;
    if (answer.found && !answer.rows.length) return load(1);
    [shown, current] = [answer, 0];
    const last = shown.offset + shown.rows.length;
    fill(body, shown.rows.map(row));
    fill(range, shown.found ? `${number(shown.offset + 1)}–${number(last)} of ${number(shown.found)}` : "No term matches.");
    [previous.disabled, next.disabled] = [!shown.previous, !shown.next];
  }

  const save = inTurn(async (term, vote, label) => update((await cast(term, vote, label)).voted));

  function row(term, at) {
    const choose = (vote, label) => save(term, vote, label);
    const labels = ["", ...outline.labels].map((value) => h("option", { value, selected: value === term.label }, value || "–"));
    function onchange({ target }) {
      choose("yes", target.value || null);
      target.value = term.label ?? ""; // the new label shows once it is stored
      move(at);
    }
    const votes = Object.values(term.poll ?? {});
    const yes = votes.filter(Boolean).length;
    return h(
      "tr", { tabindex: at ? -1 : 0, onfocusin: () => (current = at) },
      h("td.figure.muted", {}, number(term.rank)),
      h("th", { scope: "row" }, term.term, h("small", {}, example(term, term.examples[0]))),
      h("td.figure", {}, number(term.documents)),
      h("td", {}, voteButtons(term, choose, { tabindex: -1 })),
      h("td", {}, h("select", { "aria-label": `Label of ${term.term}`, tabindex: -1, onchange }, labels)),
      h("td", {}, h("a", { href: `#vote/${term.rank}`, tabindex: -1, title: "Place this term" }, placeInWords(term) || term.names || "Place…")),
      h("td.muted", {}, term.poll ? `${yes} yes, ${votes.length - yes} no` : term.vote ? "skipped" : ""),
    );
  }

  function update(term) {
    const at = shown.rows.findIndex((each) => each.term === term?.term);
    if (at < 0) return;
    const focused = body.children[at].contains(document.activeElement);
    body.children[at].replaceWith(row(Object.assign(shown.rows[at], term), at));
    if (focused) move(at);
  }

  const move = (to) => body.children[to]?.focus();
  const step = (by) => move(body.contains(document.activeElement) ? current + by : current);
  function chooseCurrent(vote, label) {
    if (isHeld()) return;
    if (!body.contains(document.activeElement)) return move(current); // show which row it would be
    save(shown.rows[current], vote, label);
    step(1);
  }
  words.addEventListener("keydown", (event) => ["Enter", "ArrowDown"].includes(event.key) && move(0));

  await load(query.start);
  const key = (name) => h("kbd", {}, name);
  const content = [
    h("h1", {}, "All terms"),
    h(
      "p.lead", {},
      key("/"), " searches, ", key("↑"), " ", key("↓"), " move, ", key("Y"), " ", key("N"), " ", key("S"), " vote or skip, ",
      key("1"), "–", key(`${Math.min(outline.labels.length, 9)}`), " give a label, ", key("P"), " places a term, and ", key("U"), " undoes.",
    ),
    h("div.controls", {}, words, voted),
    h("div.card.terms", {}, list),
    h("div.controls", {}, previous, next, range),
  ];
  const keys = {
    ...votingKeys(chooseCurrent),
    u: inTurn(async () => update((await undo())?.voted)),
    p: () => body.contains(document.activeElement) && (location.hash = `vote/${shown.rows[current].rank}`),
    "/": () => words.select(),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
  };
  return { title: "All terms", content, keys };
}
