// How far the work has come, how well the reviewers agree, and where they do not.

import { alone } from "./actions.js";
import { get } from "./api.js";
import { cast, example, voteButtons } from "./ballots.js";
import { counted, fill, h, number, table } from "./dom.js";

// Landis and Koch's names for the values of kappa.
const STRENGTHS = [[0.8, "almost perfect"], [0.6, "substantial"], [0.4, "moderate"], [0.2, "fair"], [0, "slight"]];
const strength = (kappa) => STRENGTHS.find(([above]) => kappa > above)?.[1] ?? "no better than chance";
const figure = (value) => h("td.figure", {}, value);

export async function progress() {
  const content = h("div");
  let query = {};

  async function draw(focused) {
    const count = await get("count", query);
    const facts = [
      ["Terms accepted", number(count.majority.yes)],
      ["Terms rejected", number(count.majority.no)],
      ["Tied", number(count.majority.tied)],
      [count.kappa == null ? "Agreement (kappa)" : `Kappa: ${strength(count.kappa)}`, count.kappa?.toFixed(2) ?? "–"],
      ["Letters finished", number(count.letters.finished)],
    ];
    const reviewers = count.reviewers.map((each) =>
      h("tr", {}, h("td", {}, each.name), [each.yes, each.no, each.skip].map((votes) => figure(number(votes)))));
    const pairs = count.pairs.map((pair) =>
      h("tr", {}, h("td", {}, `${pair.first} and ${pair.second}`), [number(pair.terms), `${Math.round(100 * pair.agreed)}%`, pair.kappa?.toFixed(2) ?? "–"].map(figure)));
    const card = (title, columns, rows, otherwise) =>
      h("section.card", {}, h("h3", {}, title), rows.length ? table(columns, rows) : h("p.muted", {}, otherwise));
    const reveal = () => ((query = { reveal: 1 }), draw());
    fill(
      content,
      h("h1", {}, "Progress"),
      h("p.lead", {}, "The majority decides each term. A tie leaves it undecided."),
      h("dl.facts", {}, facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)))),
      h(
        "div.columns", {},
        card("Reviewers", ["Name", "#Yes", "#No", "#Skipped"], reviewers, "No one has voted yet."),
        card("Agreement", ["Pair", "#Terms", "#Agree", "#Kappa"], pairs, "It shows once two reviewers have voted on the same terms."),
      ),
      card(`Disputed terms (${number(count.disputes)})`, ["Term", "Yes", "No", "Your vote"], count.disputed.map(dispute), "None to show."),
      count.unseen > 0 && h(
        "div.controls", {},
        h("span.muted", {}, `Left out, as you have not voted on them: ${counted(count.unseen, "disputed term")}.`),
        h("button", { onclick: reveal }, "Show the others’ votes anyway"),
      ),
    );
    // On the row and not its button, as a term that is settled gives its place to another.
    const rows = [...content.querySelectorAll("tr[tabindex]")];
    if (focused != null) (rows[focused] ?? rows.at(-1))?.focus();
  }

  function dispute(term, at) {
    const who = (yes) => Object.keys(term.poll).filter((name) => term.poll[name] === yes).join(", ");
    return h(
      "tr", { tabindex: -1 },
      h("th", { scope: "row" }, term.term, h("small", {}, example(term, term.examples[0]))),
      h("td", {}, who(true)),
      h("td", {}, who(false)),
      h("td", {}, voteButtons(term, alone((vote) => cast(term, vote).then(() => draw(at))))),
    );
  }

  await draw();
  return { title: "Progress", content };
}
