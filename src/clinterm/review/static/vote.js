// One term at a time.

import { alone } from "./actions.js";
import { get, outline } from "./api.js";
import { cast, example, undo, votingKeys } from "./ballots.js";
import { capital, counted, fill, h, keyed, labelStyle, number } from "./dom.js";
import { placeInWords, placer } from "./placing.js";

/** `wanted` is the rank of the term to show first, if not the next one. */
export async function vote(wanted) {
  const card = h("div.ballot", { "aria-live": "polite" });
  const tally = h("div.tally");
  const placing = placer((place) => choose("yes", null, place), () => document.getElementById("view").focus({ preventScroll: true }));
  let term;

  function draw(shown, mine) {
    const done = mine.yes + mine.no + mine.skip;
    placing.show((term = shown));
    fill(card, term ? described(term) : [h("h2.term", {}, "All done"), h("p.muted", {}, "You have seen every term.")]);
    fill(
      tally,
      h("progress", { value: done, max: mine.terms || 1, "aria-label": "Terms that you have seen" }),
      h("span", {}, `${number(done)} of ${number(mine.terms)} seen`),
      h("span.muted", {}, `${number(mine.yes)} yes · ${number(mine.no)} no · ${number(mine.skip)} skipped`),
    );
  }

  const choose = alone(async (choice, label, place) => {
    const answer = term && (await cast(term, choice, label, place));
    if (answer) draw(answer.next, answer.mine);
  });
  const back = alone(async () => {
    const answer = await undo();
    if (answer) draw(answer.voted, answer.mine);
  });

  const { next, mine } = await get("queue", { rank: wanted ?? "" });
  if (wanted && location.hash.startsWith("#vote")) history.replaceState(null, "", "#vote");
  draw(next, mine);
  const labelled = outline.labels.map((label, at) =>
    keyed(at < 9 && `${at + 1}`, h("span", { class: labelStyle(label) }, capital(label)), () => choose("yes", label)),
  );
  const content = h(
    "div.narrow", {},
    h("h1", {}, "Is this a clinical term?"),
    h("p.lead", {}, "Say yes if it is a whole name for something clinical, worth an entry in a glossary."),
    h(
      "section.card", {},
      card,
      h(
        "div.controls.answers", {},
        keyed("Y", "Yes", () => choose("yes"), { class: "keyed primary" }),
        keyed("N", "No", () => choose("no")),
        keyed("S", "Skip", () => choose("skip")),
        keyed("U", "Undo", back),
      ),
      h("div.controls", {}, h("span.muted", {}, "Or yes, and it is a"), labelled),
      placing.content,
    ),
    tally,
  );
  return { title: "Vote", content, keys: { ...votingKeys(choose), ...placing.keys, u: back } };
}

function described(term) {
  const others = term.variants.filter((form) => form.toLowerCase() !== term.term.toLowerCase());
  const facts = [
    term.longForm && `Short for ${term.longForm}`,
    `Used ${counted(term.frequency, "time")} in ${counted(term.documents, "letter")}`,
    others.length && `Also written ${others.slice(0, 4).join(", ")}`,
    term.vote && `Your vote: ${[term.vote, placeInWords(term)].filter(Boolean).join(", ")}`,
  ];
  return [
    h("h2.term", {}, term.term),
    h("p.muted", {}, facts.filter(Boolean).join(" · ")),
    h("ul.examples", {}, term.examples.map((text) => h("li", {}, example(term, text)))),
  ];
}
