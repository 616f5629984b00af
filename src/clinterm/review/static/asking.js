// A query, its count, and the evidence for each hit.

import { alone } from "./actions.js";
import { get, post } from "./api.js";
import { checking, titleOfUnit, unitOf } from "./check.js";
import { completing } from "./completion.js";
import { counted, fill, h, keyed, number } from "./dom.js";

const EXAMPLES = ["glaucoma", "current: beta blocker", "diabetes and not current: insulin", "HbA1c > 8 %", "family: cancer"];
const BEFORE_PHRASE = /^.*(?:[(:]|(?:^|[\s(])(?:and|or|not|except)\s)\s*/is;
const SHOWN = 3; // pieces of evidence, before the rest fold away

export async function asking(check) {
  if (check) return checking(check);
  const known = await get("ask");
  let asked = JSON.parse(sessionStorage.getItem("asked")) ?? { query: "", patients: false, offset: 0 }; // it outlasts a reload
  const box = h("input", { value: asked.query, placeholder: "A concept, a code or a query", "aria-label": "Query" });
  const units = ["letters", "patients"].map((value, at) => h("option", { selected: Boolean(at) === (known.patients && asked.patients) }, value));
  const unit = h("select", { "aria-label": "What to count", hidden: !known.patients, onchange: () => ask() }, units);
  const results = h("div", { tabindex: -1, id: "answer" });
  let answer;
  let requests = 0;

  async function load(wanted) {
    const request = ++requests;
    answer = null;
    const got = await get("ask/answer", wanted).catch((error) => error);
    if (request !== requests) return;
    sessionStorage.setItem("asked", JSON.stringify((asked = wanted)));
    if (got instanceof Error) return void fill(results, h("pre.notice", { role: "alert" }, got.message));
    if (got.count && !got.hits.length) return load({ ...wanted, offset: 0 });
    answer = got;
    fill(results, summary(), got.hits.length > 0 && hits());
    return true;
  }

  async function ask(query = box.value) {
    box.value = query;
    if (query.trim() && (await load({ query, patients: unit.value === "patients", offset: 0 }))) results.focus({ preventScroll: true });
  }

  const begin = alone(async () => answer && (location.hash = `ask/${(await post("checks", asked)).id}`));
  const summary = () => h(
    "section.card", {},
    h(
      "div.heading", {},
      h("p.count", { role: "status" }, h("b", {}, number(answer.count)), ` of ${counted(answer.total, unitOf(asked))}`),
      h("p", {}, keyed("C", "Check this count", begin, { class: "keyed primary" })),
    ),
    answer.meanings.map((meaning) => h("p.muted", {}, meaning)),
  );

  function hits() {
    const { offset, page, count } = answer;
    const turn = (name, to) => h("button", { disabled: to < 0 || to >= count, onclick: () => load({ ...asked, offset: to }).then(() => scrollTo(0, 0)) }, name);
    return [
      h("ul.card.hits", {}, answer.hits.map((each) => hit(each, asked.patients))),
      h("div.controls", {}, turn("Previous", offset - page), turn("Next", offset + page), h("span.muted", {}, `${number(offset + 1)}–${number(offset + answer.hits.length)} of ${number(count)}`)),
    ];
  }

  /** What comes before the phrase at the caret, that phrase, and what follows. */
  function parts() {
    const typed = box.value.slice(0, box.selectionStart);
    const before = BEFORE_PHRASE.exec(typed)?.[0] ?? "";
    return [before, typed.slice(before.length), box.value.slice(typed.length)];
  }
  function complete({ name }) {
    const [before, , after] = parts();
    const done = before + (/[()<>=:]|\b(and|or|not|except)\b/i.test(name) ? `"${name}"` : name);
    box.value = done + after;
    box.setSelectionRange(done.length, done.length);
  }
  const offered = async () => (parts()[1].trim().length < 2 ? [] : (await get("ask/completions", { typed: parts()[1] })).concepts);

  if (asked.query) await load({ ...asked, patients: known.patients && asked.patients });
  const content = [
    h("h1", {}, "Ask"),
    h("p.lead", {}, "Synonyms and narrower concepts count. Here are some queries to try.", h("br"), EXAMPLES.map((each) => h("button.plain.example", { onclick: () => ask(each) }, each))),
    h("form.controls.query", { onsubmit: (event) => (event.preventDefault(), ask()) }, completing(box, offered, complete), unit, h("button.primary", {}, "Count")),
    known.checks.length > 0 && h("p.checks", {}, h("span.muted", {}, "Checks so far: "), known.checks.map((each) => h("a", { href: `#ask/${each.id}` }, each.query, each.patients && " (patients)"))),
    results,
  ];
  return { title: "Ask", content, keys: { c: begin, "/": () => box.select() }, focus: !answer && box || undefined };
}

function hit({ numbers, evidence }, patients) {
  const link = (to) => h("a", { href: `#letters/${to}` }, `Letter ${to}`);
  const said = ({ excerpt: [before, words, after], ...each }) => h(
    "p", {}, before, h("mark", {}, words), after,
    h("small", {}, patients && [link(each.number), " · "], [each.concept, each.status, each.value].filter(Boolean).join(" · ")),
  );
  const more = evidence.slice(SHOWN);
  return h(
    "li", {},
    h("b", {}, patients ? titleOfUnit(numbers, true) : link(numbers[0])),
    h(
      "div", {},
      evidence.length ? evidence.slice(0, SHOWN).map(said) : h("p.muted", {}, "Picked for what it does not say."),
      more.length > 0 && h("details", {}, h("summary", {}, `${more.length} more`), more.map(said)),
    ),
  );
}
