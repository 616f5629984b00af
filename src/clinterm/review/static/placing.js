// Giving a term its place in the terminology: as another name for a concept, or as a kind of one.

import { get } from "./api.js";
import { completing } from "./completion.js";
import { fill, h, keyed, labelStyle } from "./dom.js";

const KEYS = [["q", "a"], ["w", "b"], ["e", "c"], ["r", "d"]]; // for each concept offered: the same as it, and a kind of it

export const placeInWords = ({ concept, parent }) => (concept ? `the same as ${concept}` : parent ? `a kind of ${parent}` : "");

/** `place` is given { concept } or { parent }. `leave` takes the focus back from the search. */
export function placer(place, leave) {
  const box = h("input", { placeholder: "Search for another concept ( / )", "aria-label": "Search for a concept" });
  const [heading, rows] = [h("h3"), h("div")];
  let term, offered = [];

  const same = (at) => offered[at] && place({ concept: offered[at].name });
  const kind = (at) => offered[at] && place({ parent: offered[at].name });
  const row = (concept, at) => h(
    "div.offer", { role: "group", "aria-label": concept.name },
    h("span", {}, h("span", { class: labelStyle(concept.label) }, concept.name), concept.parents.length > 0 && h("small", {}, `beneath ${concept.parents.slice(0, 2).join(", ")}`)),
    keyed(KEYS[at][0].toUpperCase(), "The same", () => same(at)),
    keyed(KEYS[at][1].toUpperCase(), "A kind of it", () => kind(at)),
  );

  function list(concepts) {
    box.value = "";
    fill(rows, (offered = concepts).map(row));
  }

  /** What is found goes first, so that its keys are always the same. */
  function chosen(concept) {
    list([concept, ...term.suggestions.filter((each) => each.name !== concept.name)]);
    rows.firstChild.classList.add("picked");
    leave();
  }

  function show(shown) {
    term = shown;
    content.hidden = !term;
    list(term?.suggestions ?? []);
    fill(heading, term?.names ? `It is already counted as ${term.names}` : "Or yes, and count it from the next run on");
  }

  box.addEventListener("keydown", (event) => event.key === "Escape" && leave());
  const search = completing(box, async () => (await get("concepts", { typed: box.value })).concepts, chosen, { first: true });
  const content = h("section.placing", { "aria-label": "Its place in the terminology" }, heading, rows, search);
  const keys = Object.fromEntries(KEYS.flatMap(([one, other], at) => [[one, () => same(at)], [other, () => kind(at)]]));
  return { content, show, keys: { ...keys, "/": () => box.focus() } };
}
