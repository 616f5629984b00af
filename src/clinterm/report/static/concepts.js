// Every count here was made by the code of `find`. The page only looks them up.
const BRANCHES = 12; // narrower concepts that are shown before "more"
const QUALIFIED = /^(current|past|planned|allergy|family|possible|absent) *: *(.*)$/i;
const IS_QUERY = /[<>=≥≤]|:\s|\s(and|or|except)\s|^(not|left|right)\s/i;
const [EVEN_IF_NAMED, UNLESS_NAMED, ALLERGY] = read("shorthand");

/** A phrase as `find` must be given it: in quotes, if it has the words or signs of a query. */
const asPhrase = (name) =>
  /(^|\s)(and|or|not|except)(\s|$)|[()<>=≥≤:]|^-/i.test(name) ? `"${name.replace(/["“”]/g, " ")}"` : name;

/** One argument of a command. Whatever it holds, a shell takes it as text. */
const asArgument = (text) =>
  /^[\p{L}\p{N} ,.:'()<>=/+-]*$/u.test(text) ? `"${text}"` : `'${text.replaceAll("'", "'\\''")}'`;

class Concepts extends Listing {
  constructor(section, concepts, examples) {
    super();
    Object.assign(this, { concepts, examples });
    [this.label, this.unit, this.view] = ["label", "unit", "view"].map((name) =>
      section.querySelector(`[name=${name}]`),
    );
    this.columns = [...section.querySelectorAll("th.figure")].map((each) => each.dataset.sort);
    const rows = new Map(concepts.map(({ name }, row) => [name, row]));
    this.parents = concepts.map(({ parents = [] }) =>
      parents.filter((name) => rows.has(name)).map((name) => rows.get(name)),
    );
    this.open = new Map(); // for each branch, by its path, how many narrower concepts it shows
    this.start(section, concepts.length, "count");
  }

  count(row, column, unit = this.unit.value) {
    const first = unit === "patient" ? this.columns.length : 0;
    return this.concepts[row].counts[first + this.columns.indexOf(column)];
  }

  value(row, column) {
    return column === "name" ? this.concepts[row].name : this.count(row, column);
  }

  isKnown(row) {
    return "parents" in this.concepts[row];
  }

  pageSize() {
    return this.isTree ? PRINTED : PAGE;
  }

  find(query, sorted) {
    const label = this.label.value;
    this.found = label ? sorted.filter((row) => this.concepts[row].label === label) : sorted;
    this.children = this.concepts.map(() => []);
    for (const row of sorted) for (const parent of this.parents[row]) this.children[parent].push(row);
    const only = label && `, for the label “${label}”`;
    this.section.querySelector(".unit").textContent = `Counts of ${this.unit.value}s${only}`;
    this.isTree = !query && this.view.value === "tree";
    const answer = this.section.querySelector(".answer");
    answer.hidden = !query;
    if (this.isTree) return this.tree();
    if (!query) return this.found.map((row) => ({ row }));

    const { phrase, row: named, column } = this.reading(query);
    const nearness = this.nearness(phrase);
    answer.replaceChildren(...this.answer(query, named, column));
    // The concept comes first, with all that counts for it. Then come those that only share words.
    const within = new Set(named === undefined ? [] : [named]);
    for (const row of within) for (const child of this.children[row]) within.add(child);
    const others = this.matching(nearness, this.found).filter((row) => !within.has(row));
    this.found = [...within, ...others];
    const branch = named === undefined ? [] : this.branches([named], `?${named}`, 0, 1);
    return [...branch, ...others.map((row) => ({ row, apart: within.size > 0 }))];
  }

  nearness(phrase) {
    this.phrases ??= new Phrases(
      this.concepts.map(({ name, names = [], codes = [] }) => [name, ...names, ...codes]),
    );
    return this.phrases.nearness(phrase);
  }

  /** The row and the column that a query asks for, as in shorthand.py: "ex-smoker" is past smoking. */
  reading(query) {
    const [, qualifier = "count", phrase = query] = query.match(QUALIFIED) ?? [];
    const whole = { phrase, row: this.named(phrase), column: qualifier.toLowerCase() };
    const isNamed = whole.row !== undefined;
    const rules = [...EVEN_IF_NAMED, ...(isNamed ? [] : UNLESS_NAMED), [ALLERGY, { status: "allergy" }]];
    for (const [pattern, { status, assertion, side }] of rules) {
      const rest = phrase.match(new RegExp(`^(?:${pattern})$`, "i"))?.slice(1).find(Boolean);
      const row = rest && this.named(rest);
      // "Non-small cell lung cancer" is no denial, even if these letters never name it.
      if (row === undefined || (assertion === "absent" && !isNamed)) continue;
      const isDrug = pattern === ALLERGY && this.concepts[row].label === "treatment";
      if (isNamed && row !== whole.row && !isDrug) continue;
      const column = status ?? assertion ?? whole.column;
      // A side, or two qualifiers, is more than the page has counted.
      const isCounted = !side && [column, "count"].includes(whole.column);
      return { phrase: rest, row: isCounted ? row : undefined, column };
    }
    return whole;
  }

  /** The terminology's concept that a phrase names, if any. */
  named(phrase) {
    if (!summary.linked) return undefined;
    const nearness = this.nearness(phrase);
    const isName = ({ name, names }) =>
      new Phrases([[name, ...names]]).nearness(phrase).get(0) <= ALIKE;
    const rank = (row) => nearness.get(row) - (this.concepts[row].name === phrase);
    return [...nearness.keys()]
      .filter((row) => nearness.get(row) <= ALIKE && this.isKnown(row) && isName(this.concepts[row]))
      .sort((a, b) => rank(a) - rank(b))[0];
  }

  tree() {
    const isTop = (row) => !this.parents[row].length;
    const tops = this.found.filter((row) => isTop(row) && this.children[row].length);
    const alone = this.found.filter((row) => isTop(row) && !this.children[row].length);
    const lines = this.branches(tops, "tops", 0, 1, Infinity);
    return [...lines, ...this.branches(alone, "alone", 0, 0, tops.length ? 0 : 2 * BRANCHES)];
  }

  /** The lines for some siblings, and for all that is open beneath them. */
  branches(rows, path, depth, opened, usual = BRANCHES) {
    const size = this.open.get(path) ?? usual;
    const lines = rows.slice(0, size).flatMap((row) => {
      const own = `${path}/${row}`;
      // A user's lexicon may have a cycle.
      const children = this.children[row].filter((x) => !`${own}/`.includes(`/${x}/`));
      const isOpen = (this.open.get(own) ?? Number(depth < opened)) > 0;
      const line = { row, depth, path: children.length ? own : null, isOpen };
      return isOpen ? [line, ...this.branches(children, own, depth + 1, opened)] : [line];
    });
    return rows.length > size ? [...lines, { depth, path, size, more: rows.length - size }] : lines;
  }

  /** A button that shows `size` of a branch's concepts. It keeps the focus when it is drawn again. */
  unfolder(className, path, size, text) {
    const button = element("button", `plain ${className}`, text);
    button.dataset.path = `${className} ${path}`;
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      this.open.set(path, size);
      this.filter(this.page);
      this.section.querySelector(`[data-path="${button.dataset.path}"]`)?.focus();
    });
    return button;
  }

  indented(depth, ...children) {
    const cell = element("td", "branch", ...children);
    cell.style.setProperty("--depth", depth);
    return cell;
  }

  drawn(line) {
    if (!line.more) return super.drawn(line);
    const what = line.path === "alone" ? "that are under no broader concept" : "more";
    const size = line.size + 4 * BRANCHES;
    const cell = this.indented(line.depth, this.unfolder("more", line.path, size, `${figure(line.more)} ${what}…`));
    cell.colSpan = this.columns.length + 1;
    return element("tr", "", cell);
  }

  cells({ row, depth = 0, path, isOpen, apart }, opener) {
    const { name, label } = this.concepts[row];
    opener.append(name);
    const twisty = path && this.unfolder("twisty", path, isOpen ? 0 : BRANCHES);
    twisty?.setAttribute("aria-expanded", isOpen);
    twisty?.setAttribute("aria-label", `Narrower than ${name}`);
    const styled = ["problem", "test", "treatment"].includes(label) ? label : "";
    const chip = !depth && element("span", `chip mention ${styled}`, label);
    const remark = note(!this.isKnown(row) && "names no concept", apart && "only shares words with the search");
    const counts = this.columns.map((column) => countCell(this.count(row, column), column));
    counts.forEach((cell, at) => (cell.dataset.name = this.columns[at].replace("count", "has or had")));
    return [this.indented(depth, twisty, opener, " ", chip, remark), ...counts];
  }

  command(query) {
    const patients = this.unit.value === "patient" ? " --patients" : "";
    return element("code", "command", `clinterm find RESULTS ${asArgument(query)}${patients} -o hits.html`);
  }

  answer(query, row, column) {
    if (row === undefined) {
      const why = !summary.linked
        ? "This run did not link its mentions to concepts."
        : IS_QUERY.test(query)
          ? "This page counts only whole concepts, one at a time."
          : `No concept in this report is named “${query}”.`;
      return [why, note("To count it, and list its letters:"), this.command(query)];
    }
    const asked = (name) => (column === "count" ? name : `${column}: ${name}`);
    const part = (unit, total) => {
      const count = this.count(row, column, unit);
      const shown = `${summary.min_count ? "about " : ""}${figure(count)} of ${amount(total, unit)}`;
      return element("strong", "", count === null ? `too few ${unit}s to show` : shown);
    };
    const { name } = this.concepts[row];
    const { read, patients } = summary.corpus;
    return [
      `${asked(name)}${this.children[row].length ? ", of any kind" : ""}: `,
      part("document", read),
      ...(this.unit.hidden ? [] : [", and ", part("patient", patients)]),
      note("To list them, with the evidence marked:"),
      this.command(asked(asPhrase(name))),
    ];
  }

  details(row) {
    const { name, names = [], codes = [], parents = [] } = this.concepts[row];
    const examples = this.examples.filter(([owner]) => owner === row);
    const wider = !this.isKnown(row) && note("It also counts longer mentions that have these words.");
    return [
      ...examples.flatMap(([, kind, ...parts]) => entry(kind, quote(...parts))),
      ...entry("a kind of", parents.join(", ")),
      ...entry("also called", names.join(", ")),
      ...entry("codes", codes.join(", ")),
      ...entry("its letters", element("span", "", this.command(asPhrase(name)), wider)),
    ];
  }

  saved() {
    return this.found;
  }

  record(row) {
    const { name, label, parents = [], codes = [] } = this.concepts[row];
    const heading = (column) => `${this.unit.value}s${column === "count" ? "" : `_${column}`}`;
    const counts = this.columns.map((column) => [heading(column), this.count(row, column)]);
    const about = { concept: name, label, parents: parents.join("|"), codes: codes.join("|") };
    return { ...about, ...Object.fromEntries(counts) };
  }
}

if (summary.concepts) {
  const listing = new Concepts(document.getElementById("concepts"), summary.concepts, summary.examples);
  for (const bar of document.querySelectorAll("#commonest .bar")) {
    bar.addEventListener("click", () => {
      listing.search.value = bar.querySelector("text").textContent;
      listing.filter();
      listing.section.scrollIntoView();
    });
  }
}
