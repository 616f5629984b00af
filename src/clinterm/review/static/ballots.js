// What the views of terms share: casting a vote, taking it back, and showing a term.

import { outline, post } from "./api.js";
import { capital, h } from "./dom.js";
import { say } from "./messages.js";
import { placeInWords } from "./placing.js";

const histories = new Map(); // for each reviewer, the request that takes back each vote

function earlier() {
  if (!histories.has(outline.reviewer)) histories.set(outline.reviewer, []);
  return histories.get(outline.reviewer);
}

const said = ({ vote, label, concept, parent }) => [vote, label, concept, parent];

/** A yes keeps the term's label, unless `label` is another or null, and its place, unless `place` is another. */
export async function cast(term, vote, label = vote === "yes" ? term.label : null, place = null) {
  const answer = await post("votes", { term: term.term, vote, label, place, was: said(term) });
  const { voted } = answer;
  earlier().push({ term: term.term, vote: term.vote, label: term.label, place: { concept: term.concept, parent: term.parent }, was: said(voted) });
  say(`Saved: “${term.term}”, ${[vote ?? "no vote", voted.label, placeInWords(voted)].filter(Boolean).join(", ")}.`);
  return answer;
}

/** The server's answer, or nothing if there is no vote to take back. */
export async function undo() {
  const before = earlier().at(-1);
  if (!before) return say("Nothing to undo. Earlier votes can be changed under All terms.");
  const answer = await post("votes", before).catch((error) => {
    if (error.stale) earlier().pop(); // after any other failure, the next undo is for the same vote
    throw error;
  });
  earlier().pop();
  say(`Undone: “${before.term}”.`);
  return answer;
}

/** The keys that vote. A number says yes and gives that label. */
export function votingKeys(choose) {
  const labels = outline.labels.slice(0, 9).map((label, at) => [at + 1, () => choose("yes", label)]);
  return { y: () => choose("yes"), n: () => choose("no"), s: () => choose("skip"), ...Object.fromEntries(labels) };
}

/** Yes and No, with the reviewer's own vote pressed. Pressing it again takes it back. */
export function voteButtons(term, choose, attributes = {}) {
  const button = (vote) => {
    const onclick = () => choose(term.vote === vote ? null : vote);
    return h("button", { onclick, "aria-pressed": String(term.vote === vote), ...attributes }, capital(vote));
  };
  return h("span.pair", { role: "group", "aria-label": `Your vote on ${term.term}` }, button("yes"), button("no"));
}

export function example(term, text) {
  const form = term.variants.filter((each) => text.includes(each)).sort((a, b) => b.length - a.length)[0];
  if (!form) return text;
  const whole = new RegExp(`(?<!\\p{L})${form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?!\\p{L})`, "u");
  const start = whole.exec(text)?.index ?? text.indexOf(form);
  return [text.slice(0, start), h("mark", {}, form), text.slice(start + form.length)];
}
