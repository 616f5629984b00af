"use strict";

const PAGE = 15;
const collator = new Intl.Collator("en", { sensitivity: "base", numeric: true });
const figure = (count) => count.toLocaleString("en");

/** An element. Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

/**
 * A searchable, sortable table that draws one page at a time, however many rows it has.
 * `source` gives value(row, column), find(query, rows), cells(row, opener) and details(row).
 */
class Listing {
  constructor(section, size, source, column) {
    Object.assign(this, { section, source });
    this.rows = Array.from({ length: size }, (_, row) => row);
    this.search = section.querySelector("input[type=search]");
    this.search.addEventListener("input", () => this.filter());
    for (const heading of section.querySelectorAll("[data-sort]")) {
      heading.addEventListener("click", () => this.sortBy(heading.dataset.sort));
    }
    for (const button of section.querySelectorAll("[data-turn]")) {
      button.addEventListener("click", () => this.show(this.page + Number(button.dataset.turn)));
    }
    this.sortBy(column);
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
    const values = this.rows.map((_, row) => this.source.value(row, this.column));
    const compare = typeof values[0] === "string" ? collator.compare : (a, b) => a - b;
    const sign = this.ascending ? 1 : -1;
    this.rows.sort((a, b) => sign * compare(values[a], values[b]) || a - b);
    this.filter();
  }

  filter() {
    this.found = this.source.find(this.search.value.trim(), this.rows);
    this.show(0);
  }

  show(page) {
    this.page = page;
    const first = page * PAGE;
    const shown = this.found.slice(first, first + PAGE);
    const last = first + shown.length;
    this.section.querySelector(".rows").replaceChildren(...shown.map((row) => this.line(row)));
    this.section.querySelector(".pager span").textContent = shown.length
      ? `${figure(first + 1)}–${figure(last)} of ${figure(this.found.length)}`
      : "Nothing found.";
    const [previous, next] = this.section.querySelectorAll("[data-turn]");
    previous.disabled = page === 0;
    next.disabled = last === this.found.length;
  }

  line(row) {
    const opener = element("button", "plain opener");
    opener.setAttribute("aria-expanded", "false");
    const line = element("tr", "", ...this.source.cells(row, opener));
    line.addEventListener("click", () => {
      const opening = opener.getAttribute("aria-expanded") === "false";
      opener.setAttribute("aria-expanded", opening);
      if (!opening) return line.nextSibling.remove();
      const cell = element("td", "", element("dl", "", ...this.source.details(row)));
      cell.colSpan = line.cells.length;
      line.after(element("tr", "details", cell));
    });
    return line;
  }
}
