"use strict";

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const figure = (count) => (count === null ? "–" : count.toLocaleString("en"));
const amount = (count, unit) => `${figure(count)} ${unit}${count === 1 ? "" : "s"}`;

/** An element. Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/** A name and its values, for a description list. */
const entry = (name, ...values) =>
  values.some(Boolean) ? [element("dt", "", name), ...values.map((x) => element("dd", "", x))] : [];

const SPELLINGS = [
  [/(?<=\p{L}{3})ies$/u, "y"],
  [/(?<=\p{L}{2}[^s])s$/u, ""],
  [/(?<=\p{L}{2})[ao]e(?=\p{L})|[ao]e(?=\p{L}{3})/gu, "e"],
  [/(?<=\p{L}{3})our/gu, "or"],
  [/(?<=\p{L}{3})is(?=e|ation|ing)/gu, "iz"],
  [/(?<=\p{L}[bt])re$/u, "er"],
  [/sulph/g, "sulf"],
  [/leuc/g, "leuk"],
  [/(?<=\p{L}{2}(ch|sh|ss|x))e$/u, ""],
];
const spelt = new Map();

/** A phrase's words, in a form that plurals, hyphens, accents and British spellings share. */
function wordsOf(text) {
  const plain = text.toLowerCase().normalize("NFD").replace(/\p{M}|['’]s\b/gu, "");
  return (plain.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => {
    if (!spelt.has(word)) spelt.set(word, SPELLINGS.reduce((x, rule) => x.replace(...rule), word));
    return spelt.get(word);
  });
}

const [SAME, ALIKE, WHOLE_WORDS, IN_PART] = [0, 1, 2, 3];

/** Finds rows by any of their phrases. */
class Phrases {
  constructor(phrasesOfRows) {
    this.rows = phrasesOfRows.map((phrases) =>
      phrases.filter(Boolean).map((x) => [x.toLowerCase(), ` ${wordsOf(x).join(" ")} `]),
    );
  }

  /** How near each row comes that matches at all: from SAME to IN_PART. */
  nearness(query) {
    const [typed, words] = [query.toLowerCase().replace(/\s+/g, " "), wordsOf(query)];
    const joined = words.join("");
    const nearness = ([written, form]) => {
      if (written === typed) return SAME;
      if (!joined) return Infinity;
      if (form[1] === joined[0] && form.replaceAll(" ", "") === joined) return ALIKE;
      if (words.every((word) => form.includes(` ${word} `))) return WHOLE_WORDS;
      return words.every((word) => form.includes(word)) ? IN_PART : Infinity;
    };
    const found = this.rows.map((phrases, row) => [row, Math.min(...phrases.map(nearness))]);
    return new Map(found.filter(([, near]) => near <= IN_PART));
  }
}
