// Correcting a letter. Each change is saved as it is made, and shown once the server has it.

import { inTurn } from "./actions.js";
import { get, outline, post } from "./api.js";
import { capital, counted, fill, h, keyed, labelStyle, number } from "./dom.js";
import { finder, titleOf } from "./finder.js";
import { askToHide } from "./identifiers.js";
import { say } from "./messages.js";
import { LetterText, overlaps } from "./text.js";

const GLANCE = 600; // milliseconds: a letter that is finished sooner than this has not been read
const ASSERTION_KEYS = { present: "p", absent: "a", possible: "m", hypothetical: "h", family: "f" };
const MOVES = [
  ["← → ↑ ↓", "Move through the words"],
  ["J K", "Next and previous mention"],
  ["Shift ← →", "Move the end"],
  [", .", "Move the start"],
  ["/", "Go to a letter, or search"],
];

/** `wanted` is the key or the number of the letter to open, if not the next one. */
export async function letters(wanted) {
  const text = new LetterText();
  const heading = h("h1");
  const standing = h("p.lead");
  const chosen = h("p.chosen", { "aria-live": "polite" });
  const toText = () => text.element.focus({ preventScroll: true });
  const find = finder(inTurn(goTo), toText);
  let letter;
  let earlier = []; // what Undo returns to
  let opened; // when the letter was, until the reviewer does something in it
  let justFinished;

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
    reopener.hidden = !letter.finished;
    select(range);
  }

  async function list() {
    const listing = await get("letters");
    if (!letter) return listing.begun.length && goTo(`letters/${listing.begun[0].key}`);
    find.list(listing, letter);
    const rest = listing.coming.length ? "Those that teach the tagger most come first." : "No other letter is waiting.";
    fill(standing, `${number(listing.finished)} of ${counted(listing.letters, "letter")} finished. ${rest}`);
  }

  async function open(next) {
    if (next) {
      if (letter) scrollTo(0, 0);
      [earlier, text.selected, justFinished, opened] = [[], null, null, performance.now()];
      show(next);
      if (location.hash.startsWith("#letters")) history.replaceState(null, "", `#letters/${next.key}`);
    }
    await list();
  }

  async function goTo(address) {
    await open(await get(address));
  }

  const advance = async () => open((await post("letters/next", {}, letter && { after: letter.key })).letter);

  async function save(spans, range, finished = letter.finished) {
    const body = { spans: spans.map((span) => text.inCodePoints(span)), revision: letter.revision, text: letter.text, finished };
    show(await post(`letters/${letter.key}`, body), range);
    justFinished = null;
  }

  /** Put `span`, or nothing, in place of the mentions that the selection touches. */
  async function change(span, message) {
    const before = { spans: text.spans, range: text.selected };
    const others = text.spans.filter((each) => !overlaps(each, text.selected));
    await save(span ? [...others, span] : others, span);
    earlier.push(before);
    const replaced = before.spans.length - others.length;
    say(`Saved: ${message}${span && replaced > 1 ? `, in place of ${replaced} mentions` : ""}.`);
  }

  const touched = () => text.selected && text.spans.find((span) => overlaps(span, text.selected));
  const label = (name) => text.selected && change({ ...touched(), ...text.selected, label: name }, name);
  const assert = (assertion) => text.mention && change({ ...text.mention, assertion }, assertion);
  const remove = () => touched() && change(null, `removed ${counted(text.spans.filter((each) => overlaps(each, text.selected)).length, "mention")}`);

  function resize(edge, direction) {
    const range = text.resized(edge, direction);
    if (!range || !text.mention) return select(range);
    const neighbour = text.spans.find((span) => span !== text.mention && overlaps(span, range));
    if (!neighbour) return change({ ...text.mention, ...range }, "resized");
    say(`Not stretched: “${text.text.slice(neighbour.start, neighbour.end)}” is in the way. Remove it first, or drag over both and choose a label.`);
  }

  async function undo() {
    if (justFinished) return goTo(`letters/${justFinished}`).then(reopen);
    if (!earlier.length) return say("Nothing to undo in this letter.");
    await save(earlier.at(-1).spans, earlier.at(-1).range);
    earlier.pop();
    say("Undone.");
  }

  async function finish(age) {
    if (age < GLANCE) return say(`${titleOf(letter)} has only just opened, so it is not finished.`);
    const { key } = letter;
    await save(text.spans, null, true);
    say(`Saved: ${titleOf(letter)} is finished. U reopens it.`);
    await advance();
    justFinished = key;
  }

  async function reopen() {
    await save(text.spans, null, false);
    say(`Saved: ${titleOf(letter)} is open again.`);
    await list();
  }

  function hide() {
    const hidden = (latest) => ((earlier = []), show(latest));
    if (text.selected) askToHide(letter, text.inCodePoints(text.selected), text.selectedText, hidden);
  }

  const keys = { "/": find.focus };
  // A key is meant for the letter that was on the screen, and not for one behind a dialog.
  const onLetter = inTurn((key, action, age) => key === letter.key && !document.querySelector("dialog") && action(age));
  const bind = (key, action) => (keys[key] = () => {
    const age = performance.now() - opened;
    if (action !== finish) opened = -Infinity;
    return onLetter(letter.key, action, age);
  });
  /** A button and its key. `needs` is what must be selected: "selected" words or a "mention". */
  function tool(key, name, action, needs, attributes = {}) {
    const act = bind(key.length === 1 ? key.toLowerCase() : key, action);
    const onclick = () => {
      toText();
      return act();
    };
    return keyed(attributes.title ? null : key.replace("Delete", "Del"), name, onclick, { "data-needs": needs, ...attributes });
  }
  const edgeTool = (key, name, edge, direction) => {
    const title = `Move the ${edge} ${direction > 0 ? "on" : "back"} a word`;
    return tool(key, name, () => resize(edge, direction), "selected", { title, "aria-label": title, "data-repeats": true });
  };
  const group = (name, buttons) => h("div.group", { role: "group", "aria-label": name }, h("h3", {}, name), buttons);

  const reopener = tool("R", "Reopen", () => letter.finished && reopen());
  const tools = h(
    "aside.card.tools", { "aria-label": "Corrections" },
    h("div.group.onward", {}, tool("Enter", "Finish letter", finish, null, { class: "keyed primary" }), reopener, tool("S", "Skip", advance)),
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
  bind("Backspace", remove);
  for (const [direction, across, down, jump] of [[1, "Right", "Down", "j"], [-1, "Left", "Up", "k"]]) {
    bind(`Arrow${across}`, () => select(text.around(text.beside(text.words, direction))));
    bind(`Arrow${down}`, () => select(text.around(text.onNextLine(direction))));
    bind(jump, () => select(text.beside(text.spans, direction)));
  }
  // A drag may end outside the letter.
  text.element.addEventListener("mousedown", ({ target }) => {
    addEventListener("mouseup", (up) => inTurn(select)(text.pointedAt(up.target === target && target)), { once: true });
  });

  await (wanted ? goTo(`letters/${/^\d{1,9}$/.test(wanted) ? "numbered/" : ""}${wanted}`).catch((error) => (error.lost ? Promise.reject(error) : advance())) : advance());
  if (!letter) return { title: "Letters", content: [h("h1", {}, "Letters"), h("p.lead", {}, "There are no letters to correct.")] };
  const content = [
    h("div.heading", {}, h("div", {}, heading, standing), find.controls),
    find.results,
    h("div.desk", {}, h("article.card", {}, text.element), tools),
  ];
  return { title: "Letters", content, keys, focus: text.element };
}
