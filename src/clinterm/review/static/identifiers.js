// Identifiers that reviewers mark: hiding one, and the list from which any can be unmarked.

import { loadOutline, post } from "./api.js";
import { ask, excerpt, h, table } from "./dom.js";
import { titleOf } from "./finder.js";
import { say } from "./messages.js";

/** Ask first. `range` counts code points, and `show` is given the letter as it then is. */
export function askToHide(letter, range, words, show) {
  const content = [
    h("p.chosen", {}, h("b", {}, words)),
    h("p", {}, "These words will be masked in every letter, term and report of this folder, now and after each new run, even where they have a clinical meaning."),
    h("p.muted", {}, "Votes and mentions that hold them are set aside. After a mistake, unmark the words under Learn: the next run brings everything back."),
  ];
  return ask("Hide this identifier?", content, "Hide everywhere", async () => {
    show(await post(`letters/${letter.key}/identifiers`, range));
    say((await loadOutline()) ? "Hidden everywhere." : "Hidden on this page. See the notice at the top about the files.");
  }, { careful: true });
}

/** `draw` is given the server's results after one is unmarked. */
export function identifierList(identifiers, draw) {
  function unmark(each) {
    const content = [
      each.excerpt && h("p", {}, excerpt(each.excerpt)),
      h("p", {}, "Do this only if it was marked by mistake. Its words come back, with their mentions and votes, when clinterm run is next repeated."),
    ];
    return ask("Unmark this identifier?", content, "Unmark", async () => {
      draw(await post(`identifiers/${each.edition}/unmark`));
      say("Unmarked. Repeat clinterm run to bring the words back.");
    }, { careful: true });
  }
  const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const row = (each) => h(
    "tr", {},
    h("td", {}, each.key ? [h("a", { href: `#letters/${each.key}` }, titleOf(each)), h("small", {}, excerpt(each.excerpt))] : each.time ? "An earlier letter" : "Not recorded"),
    h("td", {}, each.reviewer ?? "Not recorded", each.time && h("small", {}, when(each.time))),
    h("td.figure", {}, h("button", { onclick: () => unmark(each) }, "Unmark…")),
  );
  return [
    h("h3", {}, "Hidden identifiers"),
    identifiers.length
      ? table(["Where", "Marked by", "#Undo"], identifiers.map(row))
      : h("p.muted", {}, "None yet. To hide a name that was missed, select it in a letter and press I."),
  ];
}
