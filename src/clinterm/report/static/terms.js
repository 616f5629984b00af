class Terms extends Listing {
  constructor(section, terms) {
    super();
    this.terms = terms;
    this.start(section, terms.term.length, "rank");
  }

  value(row, column) {
    return this.terms[column][row];
  }

  forms(row) {
    return this.terms.variants[row].split("|");
  }

  find(query, rows) {
    if (query) {
      const { term, long_form, code } = this.terms;
      this.phrases ??= new Phrases(term.map((_, x) => [...this.forms(x), long_form[x], code[x]]));
      rows = this.matching(this.phrases.nearness(query), rows);
    }
    return rows.map((row) => ({ row }));
  }

  quoted(row) {
    const example = this.terms.example[row];
    if (!example) return null;
    const forms = this.forms(row).sort((a, b) => b.length - a.length);
    const escaped = forms.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
    const found = example.match(new RegExp(`(?<!\\p{L})(?:${escaped})(?!\\p{L})`, "u"));
    if (!found) return quote(example);
    const end = found.index + found[0].length;
    return quote(example.slice(0, found.index), found[0], example.slice(end));
  }

  cells({ row }, opener) {
    const { rank, term, long_form, code, documents, frequency } = this.terms;
    opener.append(term[row]);
    return [
      element("td", "figure muted", figure(rank[row])),
      element("td", "", opener, note(long_form[row], code[row])),
      countCell(documents[row]),
      countCell(frequency[row], "wide"),
      element("td", "wide muted", this.quoted(row)),
    ];
  }

  details(row) {
    return [...entry("example", this.quoted(row)), ...entry("written as", this.forms(row).join(", "))];
  }

  record(row) {
    return Object.fromEntries(Object.entries(this.terms).map(([name, column]) => [name, column[row]]));
  }
}

new Terms(document.getElementById("terms"), summary.terms);
