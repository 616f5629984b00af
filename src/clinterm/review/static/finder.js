// Going to a letter: by its number, by words in it, or from the list of those next and begun.

import { get } from "./api.js";
import { counted, excerpt, fill, h } from "./dom.js";

export const titleOf = (letter) => (letter.number ? `Letter ${letter.number}` : "An earlier letter");

/** `go` is given the server's address of the letter that is chosen, and `leave` takes the focus back. */
export function finder(go, leave) {
  const words = h("input", { type: "search", placeholder: "Number or words", "aria-label": "Search the letters", onkeydown });
  const picker = h("select", { "aria-label": "Go to a letter", onchange });
  const results = h("section.card.found", { hidden: true, "aria-label": "Letters found", onkeydown });
  let shown, last;

  function close() {
    results.hidden = true;
    leave();
  }

  function choose(address) {
    close();
    go(address);
  }

  function onchange() {
    const key = picker.value;
    picker.value = shown; // until the other has loaded
    choose(`letters/${key}`);
  }

  async function search(query) {
    if (/^\d{1,9}$/.test(query) && Number(query) <= last) return choose(`letters/numbered/${query}`);
    const { rows, found } = await get("letters/search", { words: query });
    const row = (each) => h("li", {}, h("button.plain", { onclick: () => choose(`letters/${each.key}`) }, h("b", {}, titleOf(each)), excerpt(each.excerpt)));
    const first = rows.length < found ? ` These are the first ${rows.length}.` : "";
    const told = h("span.muted", { role: "status" }, `Found in ${counted(found, "letter")}.${first}`);
    fill(results, h("div.controls", {}, told, h("button", { onclick: close }, "Close")), h("ul", {}, rows.map(row)));
    results.hidden = false;
    results.querySelector("li button")?.focus();
  }

  function onkeydown(event) {
    event.stopPropagation(); // these keys are not for the letter
    const row = event.target.closest("li");
    const beside = { ArrowDown: row?.nextSibling, ArrowUp: row?.previousSibling }[event.key];
    if (beside) event.preventDefault();
    beside?.firstChild.focus();
    if (event.key === "Escape") close();
    if (event.key === "Enter" && event.target === words && words.value.trim()) return search(words.value.trim());
  }

  function list({ begun, coming, ...listing }, letter) {
    const group = (label, listed) => listed.length > 0 && h("optgroup", { label }, listed.map((each) => h("option", { value: each.key }, titleOf(each))));
    const unlisted = [...begun, ...coming].some((each) => each.key === letter.key) ? [] : [letter];
    const [finished, unfinished] = [true, false].map((state) => begun.filter((each) => each.finished === state));
    fill(picker, group("Open", unlisted), group("Next", coming), group("In progress", unfinished), group("Finished", finished));
    picker.value = shown = letter.key;
    last = listing.last;
  }

  return { controls: h("div.controls.finder", {}, words, picker), results, list, focus: () => words.select() };
}
