// Learning from the work so far, taking it away, and the sheet for a clinician at another desk.

import { download, get, post } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { identifierList } from "./identifiers.js";
import { votingSheet } from "./sheet.js";

const WAYS = {
  rerank: {
    name: "Re-rank the terms", from: "voted term",
    about: "Moves up the terms that are like those you accepted, and renews the queue.",
  },
  tune: {
    name: "Tune the weights", from: "voted term",
    about: "Runs the genetic algorithm to find how far to trust each ranker.",
  },
  retrain: {
    name: "Retrain the tagger", from: "finished letter",
    about: "Learns from the finished letters, and then suggests the mentions in the next ones.",
  },
};
const DOWNLOADS = {
  "votes.csv": ["Every reviewer’s votes", "mine --votes"],
  "lexicon.csv": ["The accepted terms, with their labels and parents", "tag --lexicon lexicon.csv --lexicon builtin"],
  "lexicon.ttl": ["The same with their hierarchy, as SKOS"],
  "lexicon.tbx": ["The same, as TBX"],
  "terms.csv": ["The terms in their latest order"],
  "weights.json": ["The tuned weights", "mine --weights"],
  "corrected.jsonl": ["The finished letters: patient data", "train"],
  "tagger.model": ["The retrained tagger", "tag --model"],
};

export async function learn() {
  const files = h("ul.files");
  const identifiers = h("section.card", { id: "identifiers" });
  const sheet = votingSheet(draw);
  const scores = Object.fromEntries(Object.keys(WAYS).map((way) => [way, h("div.score", { role: "status" })]));

  function draw(results) {
    for (const way in WAYS) fill(scores[way], score(results.outcomes[way], WAYS[way].from));
    fill(files, Object.entries(DOWNLOADS).map(([name, [what, use]]) => h(
      "li", {},
      h("button", { disabled: !results.downloads[name], onclick: () => download(`downloads/${name}`, name) }, name),
      h("span", {}, what, use && h("small", {}, "for ", h("code", {}, `clinterm ${use}`))),
    )));
    fill(identifiers, identifierList(results.identifiers, draw));
    sheet.list(results.sheets);
  }

  function card([way, { name, about }]) {
    let working = false;
    async function onclick() {
      if (working) return;
      working = true;
      fill(scores[way], h("progress", { "aria-label": "Learning" }));
      try {
        draw(await post(`learn/${way}`));
      } catch (error) {
        fill(scores[way], h("p.fault", {}, error.message));
      }
      working = false;
    }
    return h("section.card.way", { id: way }, h("button.primary", { onclick }, name), h("p.muted", {}, about), scores[way]);
  }

  draw(await get("results"));
  const content = [
    h("h1", {}, "Learn and download"),
    h("p.lead", {}, "Each score is F1, from 0 to 1, on votes or letters that were held out from the learning."),
    h("div.columns", {}, Object.entries(WAYS).map(card)),
    h("div.columns", {}, h("section.card", {}, h("h3", {}, "Downloads"), files), sheet.card),
    identifiers,
  ];
  return { title: "Learn and download", content };
}

function score(outcome, from) {
  if (!outcome) return h("p.muted", {}, "Not run yet.");
  const source = `From ${counted(outcome.examples, from)}.`;
  if (outcome.after == null) return h("p", {}, `${source} It can be downloaded. Finish another letter to score it.`);
  const side = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value.toFixed(3)));
  return [
    h("dl.facts", {}, side("Before", outcome.before), side("After", outcome.after)),
    h("p", {}, `${source} ${outcome.adopted ? "Now in use." : "It scored lower, so this page goes on as before."}`),
  ];
}
