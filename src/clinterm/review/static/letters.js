// Correcting a letter. Each change is saved as it is made, and shown once the server has it.

import { get, loadOutline, outline, post } from "./api.js";
import { ask, capital, counted, fill, h, keyed, labelStyle, number, say } from "./dom.js";
import { LetterText, overlaps } from "./text.js";

const ASSERTION_KEYS = { present: "p", absent: "a", possible: "m", hypothetical: "h", family: "f" };
const MOVES = [
  ["← → ↑ ↓", "Move through the words"],
  ["J K", "Next and previous mention"],
  ["Shift ← →", "Move the end"],
  [", .", "Move the start"],
];
const titleOf = (letter) => (letter.number ? `Letter ${letter.number}` : "An earlier letter");

export async function letters() {
  const text = new LetterText();
  const heading = h("h1");
  const standing = h("p.lead");
  const chosen = h("p.chosen", { "aria-live": "polite" });
  const picker = h("select", { "aria-label": "Go to a letter", onchange: () => inTurn(goTo)(picker.value) });
  let letter;
  let earlier = [];
  let last = Promise.resolve();

  // Actions wait for one another, so that fast typing is applied in order to what is saved.
  const inTurn = (action) => (...given) => {
    const turn = last.then(() => action(...given));
    last = turn.catch(() => {});
    return turn.then(); // a promise of its own, so that a failure is still reported
  };

  function select(range) {
    text.select(range ?? text.selected);
    const { mention, selected } = text;
    const kind = mention ? [mention.label, mention.assertion].filter(Boolean).join(", ") : "not a mention";
    fill(chosen, selected ? [h("b", {}, text.selectedText), h("span.muted", {}, kind)] : h("span.muted", {}, "Click a mention, or drag over words."));
    for (const button of tools.querySelectorAll("[data-needs]")) button.disabled = !text[button.dataset.needs];
    for (const button of tools.querySelectorAll("[value]")) button.ariaPressed = button.value === mention?.[button.name];
  }

  function show(latest, range) {
    letter = latest;
    text.load(letter);
    const state = letter.finished ? `Finished by ${letter.reviewer}` : letter.revision ? "In progress" : "Suggested";
    fill(heading, titleOf(letter), " ", h("span.state", {}, `${state} · ${counted(letter.spans.length, "mention")}`));
    select(range);
  }

  async function open(next) {
    if (next) {
      [earlier, text.selected] = [[], null];
      show(next);
      scrollTo(0, 0);
    }
    const { begun, coming, letters: total } = await get("letters");
    const finished = begun.filter((each) => each.finished);
    const group = (label, listed) => listed.length > 0 && h("optgroup", { label }, listed.map((each) => h("option", { value: each.key }, titleOf(each))));
    fill(picker, group("Next", coming), group("In progress", begun.filter((each) => !each.finished)), group("Finished", finished));
    if (!next && !letter && begun.length) return goTo(begun[0].key);
    picker.value = letter?.key;
    const rest = next ? "Those that teach the tagger most come first." : "No other letter is waiting.";
    fill(standing, `${number(finished.length)} of ${counted(total, "letter")} finished. ${rest}`);
  }

  const goTo = async (key) => open(await get(`letters/${key}`));
  const advance = async () => open((await post("letters/next", {}, letter && { after: letter.key })).letter);

  async function save(spans, range, finished = letter.finished) {
    const body = { spans: spans.map((span) => text.inCodePoints(span)), revision: letter.revision, finished };
    try {
      show(await post(`letters/${letter.key}`, body), range);
    } catch (error) {
      if (error.stale) await goTo(letter.key);
      throw error;
    }
  }

  /** Put `span`, or nothing, in place of the mentions that it or the selection touches. */
  async function change(span, message) {
    const before = { spans: text.spans, range: text.selected };
    const others = text.spans.filter((each) => !overlaps(each, text.selected) && !(span && overlaps(each, span)));
    await save(span ? [...others, span] : others, span);
    earlier.push(before);
    say(`Saved: ${message}.`);
  }

  const touched = () => text.selected && text.spans.find((span) => overlaps(span, text.selected));
  const label = (name) => text.selected && change({ ...touched(), ...text.selected, label: name }, name);
  const assert = (assertion) => text.mention && change({ ...text.mention, assertion }, assertion);
  const remove = () => touched() && change(null, "removed");

  function resize(edge, direction) {
    const range = text.resized(edge, direction);
    return range && text.mention ? change({ ...text.mention, ...range }, "resized") : select(range);
  }

  async function undo() {
    if (!earlier.length) return say("Nothing to undo in this letter.");
    await save(earlier.at(-1).spans, earlier.at(-1).range);
    earlier.pop();
    say("Undone.");
  }

  async function finish() {
    await save(text.spans, null, true);
    say(`Saved: ${titleOf(letter)} is finished.`);
    await advance();
  }

  function hide() {
    const content = [
      h("p.chosen", {}, h("b", {}, text.selectedText)),
      h("p", {}, "These words will be masked in every letter, term and report of this folder, now and after each new run, even where they have a clinical meaning. Votes and mentions that hold them are deleted. With thousands of letters, allow half a minute."),
    ];
    return text.selected && ask("Hide this identifier?", content, "Hide everywhere", async () => {
      show(await post(`letters/${letter.key}/identifiers`, text.inCodePoints(text.selected)));
      earlier = [];
      await loadOutline();
      say(outline.edited.length ? "Hidden, but not in the files named above." : "Hidden everywhere.");
    });
  }

  const keys = {};
  // A key is meant for the letter that was on the screen: Enter twice must not finish one unread.
  const onLetter = inTurn((key, action) => key === letter.key && action());
  const bind = (key, action) => (keys[key] = () => onLetter(letter.key, action));
  /** A button and its key. `needs` is what must be selected: "selected" words or a "mention". */
  function tool(key, name, action, needs, attributes = {}) {
    const act = bind(key.length === 1 ? key.toLowerCase() : key, action);
    const onclick = () => {
      text.element.focus({ preventScroll: true });
      return act();
    };
    return keyed(attributes.title ? null : key.replace("Delete", "Del"), name, onclick, { "data-needs": needs, ...attributes });
  }
  const edgeTool = (key, name, edge, direction) => {
    const title = `Move the ${edge} ${direction > 0 ? "on" : "back"} a word`;
    return tool(key, name, () => resize(edge, direction), "selected", { title, "aria-label": title });
  };
  const group = (name, buttons) => h("div.group", { role: "group", "aria-label": name }, h("h3", {}, name), buttons);

  const tools = h(
    "aside.card.tools", { "aria-label": "Corrections" },
    chosen,
    group("Label", outline.labels.map((value, at) =>
      tool(at < 9 ? `${at + 1}` : "", h("span", { class: labelStyle(value) }, capital(value)), () => label(value), "selected", { name: "label", value }))),
    group("Assertion", outline.assertions.map((value) =>
      tool(ASSERTION_KEYS[value].toUpperCase(), capital(value), () => assert(value), "mention", { name: "assertion", value }))),
    group("Extent", [
      edgeTool(",", "◂ Start", "start", -1), edgeTool(".", "Start ▸", "start", 1),
      edgeTool("Shift+ArrowLeft", "◂ End", "end", -1), edgeTool("Shift+ArrowRight", "End ▸", "end", 1),
    ]),
    group("Fix", [tool("Delete", "Remove", remove, "mention"), tool("U", "Undo", undo), tool("I", "Hide identifier", hide, "selected")]),
    h("dl.moves", {}, MOVES.map(([key, what]) => [h("dt", {}, key.split(" ").map((each) => h("kbd", {}, each))), h("dd", {}, what)])),
  );
  const onward = h("div.controls", {}, picker, tool("S", "Skip", advance), tool("Enter", "Finish letter", finish, null, { class: "keyed primary" }));
  bind("Backspace", remove);
  for (const [direction, across, down, jump] of [[1, "Right", "Down", "j"], [-1, "Left", "Up", "k"]]) {
    bind(`Arrow${across}`, () => select(text.around(text.beside(text.words, direction))));
    bind(`Arrow${down}`, () => select(text.around(text.onNextLine(direction))));
    bind(jump, () => select(text.beside(text.spans, direction)));
  }
  // A drag may end outside the letter.
  const point = () => inTurn(select)(text.pointedAt());
  text.element.addEventListener("mousedown", () => addEventListener("mouseup", point, { once: true }));

  await advance();
  if (!letter) return { title: "Letters", content: [h("h1", {}, "Letters"), h("p.lead", {}, "There are no letters to correct.")] };
  const content = [
    h("div.heading", {}, h("div", {}, heading, standing), onward),
    h("div.desk", {}, h("article.card", {}, text.element), tools),
  ];
  return { title: "Letters", content, keys, focus: text.element };
}
