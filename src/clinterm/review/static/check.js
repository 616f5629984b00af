// Checking a count: one sampled letter or patient at a time, and what the verdicts so far come to.

import { alone } from "./actions.js";
import { download, get, outline, post } from "./api.js";
import { capital, counted, excerpt, fill, h, keyed, number } from "./dom.js";
import { say } from "./messages.js";

const STRATA = { hits: ["Hits", "A hit"], near: ["Near misses", "A near miss"], rest: ["The rest", "One of the rest"] };
const SIGNS = { yes: "✓", no: "✕", unsure: "?" };
const REACH = 110; // characters on each side of a marked word
const histories = new Map(); // for each reviewer and check, the request that takes back each verdict

export const unitOf = ({ patients }) => (patients ? "patient" : "letter");
export const titleOfUnit = (numbers, patients) =>
  patients ? `Patient of letter ${numbers[0]}${numbers.length > 1 ? ` and ${numbers.length - 1} more` : ""}` : `Letter ${numbers[0]}`;

export async function checking(id) {
  const address = `checks/${id}`;
  const [card, figures] = [h("div.dealt"), h("aside.card.figures", { "aria-label": "Results" })];
  const whose = `${id} ${outline.reviewer}`;
  const earlier = histories.get(whose) ?? histories.set(whose, []).get(whose);
  let check;

  const mark = alone(async (verdict) => {
    const shown = check.card;
    if (!shown) return;
    draw(await post(`${address}/verdicts`, { key: shown.key, verdict, was: shown.verdict }));
    earlier.push({ key: shown.key, verdict: shown.verdict, was: verdict, stay: true });
    say(`Saved: ${titleOf(shown).toLowerCase()}, ${verdict}.`);
  });
  const back = alone(async () => {
    if (!earlier.length) return say("Nothing to undo. To change an earlier verdict, click its square.");
    draw(await post(`${address}/verdicts`, earlier.at(-1)).catch((error) => {
      if (error.stale) earlier.pop(); // after any other failure, the next undo is for the same verdict
      throw error;
    }));
    earlier.pop();
    say(`Undone: ${titleOf(check.card).toLowerCase()}.`);
  });
  const open = alone(async (key) => draw(await get(address, { key })));
  const deal = alone(async (stratum) => draw(await post(`${address}/deal`, { stratum, was: check.strata[stratum].cards.length })));
  const titleOf = (shown) => titleOfUnit(shown.letters.map((each) => each.number), check.patients);

  function question(shown) {
    const answer = (key, verdict) => keyed(key, capital(verdict), () => mark(verdict), { "aria-pressed": String(shown.verdict === verdict) });
    const passages = shown.letters.flatMap((letter) => passagesOf(letter).map((each) => h("li", {}, check.patients && h("small", {}, `Letter ${letter.number}`), excerpt(each))));
    return [
      h(
        "section.card", {},
        h("h2", {}, `Does this ${unitOf(check)} truly meet the query?`),
        h("p.muted", { role: "status" }, [titleOf(shown), STRATA[shown.stratum][1], shown.verdict && `${shown.reviewer} said ${shown.verdict}`].filter(Boolean).join(" · ")),
        h("div.controls.answers", {}, answer("Y", "yes"), answer("N", "no"), answer("S", "unsure"), keyed("U", "Undo", back)),
        passages.length ? h("ul.examples", {}, passages) : h("p.muted", {}, "None of the query’s words was found. Read the whole text below."),
      ),
      shown.letters.map((letter) => h("article.card", {}, h("h3", {}, h("a", { href: `#letters/${letter.number}` }, `Letter ${letter.number}`)), h("div.letter", {}, marked(letter)))),
    ];
  }

  const finished = () => h(
    "section.card", {},
    h("h2", {}, "The check is finished"),
    h("p", {}, "Download the account for your report. For narrower intervals, deal more. To change a verdict, click its square."),
    h("div.controls", {}, keyed("U", "Undo", back)),
  );

  function stratum([name, { size, cards, yes, no, unsure }]) {
    const square = (each) => h("button", {
      class: `square ${each.verdict ?? ""}`, onclick: () => open(each.key), "aria-current": each.key === check.card?.key && "true", tabindex: -1,
      title: `${titleOfUnit([each.number], check.patients)}: ${each.verdict ?? "no verdict yet"}`,
    }, SIGNS[each.verdict] ?? "");
    const more = Math.min(size - cards.length, check.deal);
    const waiting = cards.filter((each) => each.verdict).length - yes - no - unsure;
    return h(
      "section.stratum", { id: name },
      h("div.heading", {}, h("h3", {}, `${STRATA[name][0]}: ${number(size)}`), more > 0 && h("button", { onclick: () => deal(name) }, cards.length ? `Deal ${more} more` : `Sample ${more}`)),
      cards.length > 0 && [
        h("div.squares", {}, cards.map(square)),
        h("small", {}, `${yes} yes, ${no} no, ${unsure} unsure.`, waiting > 0 && ` ${waiting} more will count once the earlier squares are marked.`),
      ],
    );
  }

  function results() {
    const { hits, rest } = check.strata;
    const figure = (id, name, found, written) => h(
      "div", { id }, h("dt", {}, name, h("small", {}, found ? `95% interval:\n${written(found.low)} to ${written(found.high)}` : "No estimate yet")),
      h("dd", {}, found ? written(found.value) : "–"),
    );
    return [
      h("h3", {}, check.left ? `So far, with ${number(check.left)} to go` : "Result"),
      h("dl.facts", {}, hits.size > 0 && figure("precision", "Precision", check.precision, percent), figure("corrected", "Corrected count", check.corrected, number)),
      rest.size > 0 && h(
        "p", { id: "assumption" },
        `The corrected count assumes that none of the ${counted(rest.size, `other ${unitOf(check)}`)} meets the query. `,
        rest.yes > 0 && h("b.fault", {}, `But ${rest.yes} in your sample did, so use the next figure. `),
        check.overall ? ["Without that assumption it is ", h("b", {}, number(check.overall.value)), ` (${number(check.overall.low)} to ${number(check.overall.high)}).`]
        : "If some do, in words that clinterm does not know, the true count is higher. To test that, sample the rest.",
      ),
      Object.keys(STRATA).map((name) => stratum([name, check.strata[name]])),
      h("button", { class: !check.left && "primary", onclick: () => download(`${address}/account`, "checked-count.txt") }, "Download the account"),
    ];
  }

  function draw(answer) {
    check = answer;
    fill(card, check.card ? question(check.card) : finished());
    fill(figures, results());
    scrollTo(0, 0);
  }

  draw(await get(address));
  const total = Object.values(check.strata).reduce((sum, each) => sum + each.size, 0);
  const content = [
    h("h1", {}, "Check: ", check.query),
    h("p.lead", {}, `The query picks ${number(check.strata.hits.size)} of ${counted(total, unitOf(check))}. A near miss has the concept or its words, but was not picked. `, h("a", { href: "#ask" }, "Back to Ask")),
    h("div.desk", {}, card, figures),
  ];
  return { title: "Check a count", content, keys: { y: () => mark("yes"), n: () => mark("no"), s: () => mark("unsure"), u: back } };
}

/** Only all is 100%, and only none is 0%. */
const percent = (share) => `${share > 0 && share < 1 ? Math.min(Math.max(Math.round(share * 100), 1), 99) : share * 100}%`;

/** The server counts code points, where a string counts halves of some. */
function passagesOf({ text, marked }) {
  const characters = [...text];
  const cut = (start, end) => characters.slice(Math.max(start, 0), end).join("");
  return marked.map(([start, end]) => [cut(start - REACH, start).replace(/^\S*\s/, (word) => (start > REACH ? "" : word)), cut(start, end), cut(end, end + REACH).replace(/\s\S*$/, (word) => (end + REACH < characters.length ? "" : word))]);
}

function marked({ text, marked }) {
  const characters = [...text];
  const edges = [0, ...marked.flat(), characters.length];
  return edges.slice(1).map((end, at) => h(at % 2 ? "mark" : "span", {}, characters.slice(edges[at], end).join("")));
}
