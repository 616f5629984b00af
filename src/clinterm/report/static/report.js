const read = (id) => JSON.parse(document.getElementById(id).textContent);
const { concepts, terms } = read("summary");
const KINDS = ["present", "absent", "possible", "hypothetical", "family", "any"];

const note = (...parts) => element("small", "", parts.filter(Boolean).join(" · "));
const entry = (name, values) =>
  values.length ? [element("dt", "", name), ...values.map((each) => element("dd", "", each))] : [];
const quote = (before, found, after) =>
  element("span", "", before.replace(/^[,;:.)\s]+/, ""), found && element("mark", "", found), after);

function countCell(count, className = "") {
  return element("td", `figure ${className} ${count ? "" : "none"}`, figure(count));
}

// Words are compared as in wording.py, and sets of concepts are known as in totals.py.
const stems = new Map(read("stems"));
const words = (text) =>
  text.toLowerCase().replace(/['’]s\b/g, " ").match(/[\p{L}\p{N}]+|\*+/gu) ?? [];
const form = (text) => ` ${words(text).map((word) => stems.get(word) ?? word).join(" ")} `;

function signature(rows) {
  const spread = rows.map((row) => BigInt.asUintN(64, BigInt(row + 1) * 0x9e3779b97f4a7c15n));
  const sum = spread.reduce((total, each) => total + (each ^ (each >> 29n)) ** 2n, 0n);
  return BigInt.asUintN(64, sum).toString(16);
}

class ConceptSource {
  constructor(section) {
    this.section = section;
    this.label = section.querySelector("[name=label]");
    this.unit = section.querySelector("[name=unit]");
    this.columns = [...section.querySelectorAll("th.figure")].map((each) => each.dataset.sort);
  }

  count(counts, column, unit = this.unit.value) {
    return counts[KINDS.indexOf(column) + (unit === "patients" ? KINDS.length : 0)];
  }

  value(row, column) {
    return column === "name" ? concepts.name[row] : this.count(concepts.counts[row], column);
  }

  /** Made at the first search, so that the page opens at once. */
  index() {
    this.forms ??= concepts.name.map((name, row) => {
      const wordings = concepts.wordings[row];
      const [written, codes] = [wordings.map(form), (concepts.code[row] ?? "").split("|")];
      const names = `${form(name)}|${written[0]}`;
      const loose = ` ${[name, ...wordings, ...codes].join(" ").toLowerCase()} ${written}`;
      return { names, whole: [...written, ...codes.map(form)], loose };
    });
    return this.forms;
  }

  /** First the concepts that hold the phrase, which are totalled; then those that nearly do. */
  find(query, sorted) {
    const label = this.label.value;
    const rows = label ? sorted.filter((row) => concepts.label[row] === label) : sorted;
    this.near = new Set();
    if (!query) {
      this.showTotals(query, []);
      return rows;
    }
    const forms = this.index();
    const holding = (phrase) =>
      rows.filter((row) => forms[row].names.includes(phrase) || forms[row].whole.includes(phrase));
    const parts = words(query);
    let exact = parts.length ? holding(form(query)) : [];
    if (!exact.length && /\w\ws$/.test(query)) exact = holding(form(query.slice(0, -1)));
    const counted = new Set(exact);
    const isNear = (row) => !counted.has(row) && parts.every((x) => forms[row].loose.includes(x));
    const near = parts.length ? rows.filter(isNear) : [];
    if (exact.length) this.near = new Set(near);
    this.showTotals(query, exact, near.length);
    return [...exact, ...near];
  }

  /** A total for each label: "glaucoma drops" is no reason to count a letter under glaucoma. */
  showTotals(query, rows, nearly) {
    const totals = [...this.label.options]
      .map(({ value }) => [value, rows.filter((row) => concepts.label[row] === value)])
      .map(([label, of]) => {
        const counts = of.length === 1 ? concepts.counts[of[0]] : concepts.totals[signature(of)];
        return { label, size: of.length, counts };
      })
      .filter(({ size, counts }) => size && counts)
      .sort((a, b) => this.count(b.counts, "any") - this.count(a.counts, "any"));
    const lines = totals.filter(({ size }) => size > 1).map(({ label, size, counts }) => {
      const name = element("td", "", `Any of these ${figure(size)} `, this.chip(label));
      return element("tr", "", name, ...this.countCells(counts));
    });
    this.section.querySelector(".totals").replaceChildren(...lines);
    const answer = this.section.querySelector(".answer");
    answer.hidden = !totals.length && !nearly;
    answer.replaceChildren(
      ...(totals.length ? this.answer(query, totals[0]) : ["Type whole words to get a total."]),
    );
  }

  answer(query, { label, size, counts }) {
    const column = this.columns[0];
    const amount = (unit) => {
      const count = this.count(counts, column, unit);
      return element("strong", "", `${figure(count)} ${count === 1 ? unit.slice(0, -1) : unit}`);
    };
    return [
      `“${query}” (${label}) is ${column === "any" ? "mentioned" : "present"} in `,
      amount("documents"),
      ...(this.unit.hidden ? [] : [", of ", amount("patients")]),
      ".",
      note(size > 1 && `Over ${figure(size)} ${label} concepts. Each document counts once.`),
    ];
  }

  chip(label) {
    const styled = ["problem", "test", "treatment"].includes(label);
    return element("span", `chip mention ${styled ? label : ""}`, label);
  }

  countCells(counts) {
    return this.columns.map((column) => countCell(this.count(counts, column), column));
  }

  cells(row, opener) {
    const name = concepts.name[row];
    const others = concepts.wordings[row].filter((each) => form(each) !== form(name));
    const outside = this.near.has(row) && "not in the total";
    opener.append(name);
    const about = note(outside, others.slice(0, 3).join(", "), concepts.code[row]);
    const cell = element("td", "", opener, " ", this.chip(concepts.label[row]), about);
    return [cell, ...this.countCells(concepts.counts[row])];
  }

  details(row) {
    const quoted = ([, text, start, end]) => {
      const points = [...text];
      const cut = (from, to) => points.slice(from, to).join("");
      return quote(cut(0, start), cut(start, end), cut(end));
    };
    const ofKind = (kind) => concepts.examples[row].filter(([each]) => each === kind).map(quoted);
    return [
      ...KINDS.flatMap((name, kind) => entry(name === "any" ? "examples" : name, ofKind(kind))),
      ...entry("written as", [concepts.wordings[row].join(", ")].filter(Boolean)),
    ];
  }
}

class TermSource {
  value(row, column) {
    return terms[column][row];
  }

  find(query, rows) {
    if (!query) return rows;
    this.texts ??= terms.term.map((term, row) =>
      [term, ...terms.variants[row], terms.long_form[row], terms.code[row]].join("\n").toLowerCase(),
    );
    const parts = query.toLowerCase().split(/\s+/);
    return rows.filter((row) => parts.every((part) => this.texts[row].includes(part)));
  }

  quoted(row, example = "") {
    const forms = [terms.term[row], ...terms.variants[row]].sort((a, b) => b.length - a.length);
    const escaped = forms.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    const found = example.match(new RegExp(`(?<!\\p{L})(?:${escaped})(?!\\p{L})`, "u"));
    if (!found) return quote(example);
    const end = found.index + found[0].length;
    return quote(example.slice(0, found.index), found[0], example.slice(end));
  }

  cells(row, opener) {
    opener.append(terms.term[row]);
    return [
      element("td", "figure muted", figure(terms.rank[row])),
      element("td", "", opener, note(terms.long_form[row], terms.code[row])),
      countCell(terms.documents[row]),
      countCell(terms.frequency[row], "wide"),
      element("td", "wide muted", this.quoted(row, terms.examples[row][0])),
    ];
  }

  details(row) {
    return [
      ...entry("examples", terms.examples[row].map((each) => this.quoted(row, each))),
      ...entry("written as", [[terms.term[row], ...terms.variants[row]].join(", ")]),
    ];
  }
}

const section = document.getElementById("concepts");
const source = new ConceptSource(section);
const listing = new Listing(section, concepts.name.length, source, source.columns[0]);
source.label.addEventListener("change", () => listing.filter());
source.unit.addEventListener("change", () => listing.sort());
new Listing(document.getElementById("terms"), terms.term.length, new TermSource(), "rank");
