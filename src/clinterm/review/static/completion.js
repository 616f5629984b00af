// A list of concepts beneath a box, which follows what is typed.

import { fill, h, labelStyle } from "./dom.js";

let lists = 0;

/**
 * `offered` gives the concepts for the box as it is. The arrows, and then Enter or Tab, or a click, `choose` one.
 * With `first`, the first needs no arrow.
 */
export function completing(box, offered, choose, { first = false } = {}) {
  const id = `offers-${++lists}`;
  const list = h("ul.offers", { id, role: "listbox", "aria-label": "Concepts", hidden: true });
  let concepts = [], current = -1, requests = 0;

  function draw(found, at) {
    [concepts, current] = [found, at];
    fill(list, found.map((concept, place) => h(
      "li", { id: `${id}-${place}`, role: "option", "aria-selected": String(place === at), onmousedown: (event) => take(event, concept) },
      h("span", { class: labelStyle(concept.label) }, concept.name),
      concept.matched && concept.matched !== concept.name.toLowerCase() && h("span.muted", {}, ` ${concept.matched}`),
    )));
    list.hidden = !found.length;
    box.ariaExpanded = String(found.length > 0);
    box.setAttribute("aria-activedescendant", at < 0 ? "" : `${id}-${at}`);
  }

  function close() {
    requests++;
    draw([], -1);
  }

  function take(event, concept) {
    event.preventDefault();
    close();
    choose(concept);
  }

  box.addEventListener("input", async () => {
    const request = ++requests;
    draw(concepts, -1);
    const found = await offered();
    if (request === requests) draw(found, first && found.length ? 0 : -1);
  });
  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && concepts.length) {
      event.preventDefault();
      draw(concepts, Math.max(-1, Math.min(current + step, concepts.length - 1)));
    } else if (["Enter", "Tab"].includes(event.key) && current >= 0) take(event, concepts[current]);
    else if (event.key === "Escape" || (event.key === "Enter" && !first)) close();
  });
  box.addEventListener("blur", close);
  for (const [name, value] of Object.entries({ role: "combobox", "aria-controls": id, "aria-expanded": false, autocomplete: "off", spellcheck: false })) {
    box.setAttribute(name, value);
  }
  return h("div.completing", {}, box, list);
}
