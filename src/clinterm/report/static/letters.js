const { fields, mentions, concepts } = read("held");
const search = document.querySelector(".seeking input");
const about = document.getElementById("about");
const marks = [...document.querySelectorAll("[data-at]")];
const hits = marks.filter((mark) => mark.classList.contains("hit"));
const conceptOf = (mark) => mentions[mark.dataset.at][fields.indexOf("concept")];
let [names, wordings, chosen, found] = [null, null, null, []];

function choose(mark) {
  chosen?.classList.remove("chosen");
  (chosen = mark).classList.add("chosen");
  const details = mentions[mark.dataset.at].flatMap((value, at) => entry(fields[at], value));
  about.replaceChildren(element("h3", "", mark.textContent), element("dl", "", ...details));
}

/** To the next or the last of the search's mentions; with no search, of the hits or of them all. */
function move(step) {
  const stops = new Set([found, hits, marks].find((each) => each.length));
  const from = marks.indexOf(chosen);
  const around = [...marks.slice(from + 1), ...marks.slice(0, Math.max(from, 0))];
  const next = (step > 0 ? around : around.reverse()).find((mark) => stops.has(mark)) ?? chosen;
  next?.focus();
  next?.scrollIntoView({ block: "center" });
}

/** The mentions of the concept that a phrase names, of any kind, or else those with its words. */
function sought(query) {
  names ??= new Phrases(concepts.map(([each]) => each));
  const near = [...names.nearness(query)];
  const best = Math.min(...near.map(([, nearness]) => nearness));
  if (best <= ALIKE) {
    const named = near.filter(([, nearness]) => nearness === best).map(([row]) => concepts[row]);
    const within = new Set(named.flatMap(([, members]) => members));
    const what = named.map(([[name]]) => name).join(" or ");
    return [marks.filter((mark) => within.has(conceptOf(mark))), what];
  }
  wordings ??= new Phrases(marks.map((mark) => [mark.textContent, conceptOf(mark)]));
  return [[...wordings.nearness(query).keys()].map((at) => marks[at]), "those words"];
}

function filter() {
  const query = search.value.trim();
  const [matches, what] = query ? sought(query) : [[]];
  for (const mark of found) mark.classList.remove("found");
  for (const mark of (found = matches)) mark.classList.add("found");
  const holders = new Set(found.map((mark) => mark.closest("article")));
  const [articles, links] = ["article", ".index li"].map((x) => document.querySelectorAll(x));
  articles.forEach((article, at) => {
    article.hidden = links[at].hidden = Boolean(query) && !holders.has(article);
  });
  const status = `${amount(found.length, "mention")} of ${what}, present or not, in ${figure(holders.size)} of these ${figure(articles.length)}`;
  document.querySelector(".seeking span").textContent = query && status;
}

search.addEventListener("input", filter);
addEventListener("pageshow", () => setTimeout(filter));
document.addEventListener("focusin", ({ target }) => target.dataset?.at && choose(target));
document.addEventListener("keydown", (event) => {
  const keys = event.target === search ? { Enter: 1 } : { Enter: 1, ArrowRight: 1, ArrowLeft: -1 };
  const isOurs = event.target === search || event.target === chosen;
  if (isOurs && keys[event.key] && !event.altKey && !event.metaKey) {
    event.preventDefault();
    move(keys[event.key]);
  }
});
