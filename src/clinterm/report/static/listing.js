const summary = read("summary");
const [PAGE, PRINTED] = [15, 1000]; // rows
const collator = new Intl.Collator("en", { sensitivity: "base", numeric: true });

const note = (...parts) => element("small", "", parts.filter(Boolean).join(" · "));
const quote = (before, found, after) =>
  element("span", "", before.replace(/^[,;:.)\s]+/, ""), found && element("mark", "", found), after);
const countCell = (count, className = "") =>
  element("td", `figure ${className} ${count ? "" : "none"}`, figure(count));

/** A cell of a CSV file, which no spreadsheet takes for a formula. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

/**
 * A searchable, sortable table that draws one page at a time, however many rows it has.
 * A subclass gives value(row, column), find(query, rows), cells(line, opener), details(row) and
 * record(row). A line is {row}, and whatever else the subclass needs.
 */
class Listing {
  start(section, size, column) {
    this.section = section;
    this.rows = Array.from({ length: size }, (_, row) => row);
    this.search = section.querySelector("input[type=search]");
    this.search.addEventListener("input", () => this.filter());
    this.on("select", "change", () => this.sort());
    this.on("[data-sort]", "click", (heading) => this.sortBy(heading.dataset.sort));
    this.on("[data-turn]", "click", (button) => this.show(this.page + Number(button.dataset.turn)));
    this.on(".download", "click", () => this.download());
    // After Back, a browser restores the controls once the script has run, and fires no event.
    addEventListener("pageshow", () => setTimeout(() => this.sort()));
    addEventListener("beforeprint", () => this.draw(0, PRINTED));
    addEventListener("afterprint", () => this.show(this.page));
    this.sortBy(column);
  }

  on(selector, event, act) {
    for (const each of this.section.querySelectorAll(selector)) {
      each.addEventListener(event, () => act(each));
    }
  }

  /** Names and ranks start ascending, counts descending. A second click reverses them. */
  sortBy(column) {
    const rising = ["name", "term", "rank"].includes(column);
    this.ascending = column === this.column ? !this.ascending : rising;
    this.column = column;
    for (const heading of this.section.querySelectorAll("[data-sort]")) {
      const order = this.ascending ? "ascending" : "descending";
      if (heading.dataset.sort === column) heading.setAttribute("aria-sort", order);
      else heading.removeAttribute("aria-sort");
    }
    this.sort();
  }

  sort() {
    const values = this.rows.map((_, row) => this.value(row, this.column));
    const compare = typeof values[0] === "string" ? collator.compare : (a, b) => a - b;
    const sign = this.ascending ? 1 : -1;
    this.rows.sort((a, b) => sign * compare(values[a], values[b]) || a - b);
    this.filter();
  }

  filter(page = 0) {
    this.lines = this.find(this.search.value.trim(), this.rows);
    this.show(page);
  }

  /** The rows that match, the nearest first, and otherwise in the table's order. */
  matching(nearness, rows) {
    return rows.filter((row) => nearness.has(row)).sort((a, b) => nearness.get(a) - nearness.get(b));
  }

  pageSize() {
    return PAGE;
  }

  show(page) {
    this.page = page;
    this.draw(page * this.pageSize(), this.pageSize());
  }

  draw(first, size) {
    const shown = this.lines.slice(first, first + size);
    const query = this.search.value.trim();
    const last = first + shown.length;
    this.section.querySelector(".rows").replaceChildren(...shown.map((line) => this.drawn(line)));
    this.section.querySelector(".pager span").textContent = shown.length
      ? `Rows ${figure(first + 1)}–${figure(last)} of ${figure(this.lines.length)}${query && `, for “${query}”`}`
      : "Nothing found.";
    const [previous, next] = this.section.querySelectorAll("[data-turn]");
    previous.disabled = first === 0;
    next.disabled = last === this.lines.length;
  }

  drawn(line) {
    const opener = element("button", "plain opener");
    opener.setAttribute("aria-expanded", "false");
    const drawn = element("tr", "", ...this.cells(line, opener));
    drawn.addEventListener("click", () => {
      const opening = opener.getAttribute("aria-expanded") === "false";
      opener.setAttribute("aria-expanded", opening);
      if (!opening) return drawn.nextSibling.remove();
      const cell = element("td", "", element("dl", "", ...this.details(line.row)));
      cell.colSpan = drawn.cells.length;
      drawn.after(element("tr", "details", cell));
    });
    return drawn;
  }

  /** The rows to save: all that the search finds, on whatever page. */
  saved() {
    return this.lines.map(({ row }) => row);
  }

  download() {
    const records = this.saved().map((row) => this.record(row));
    const lines = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
    const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
    const link = element("a");
    link.href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    link.download = `report-${this.section.id}.csv`;
    link.click();
  }
}
