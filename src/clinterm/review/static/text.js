// A letter on the screen: its text, its mentions, and a selection that moves by words.
// Offsets here count UTF-16 units, as the browser does. The server counts code points.

import { fill, h, labelStyle } from "./dom.js";

const WORD = /[\p{L}\p{M}]+|\p{N}+|\*+|\S(?:[\p{M}\p{Emoji_Modifier}]|\u200d\S)*/gu;
const OTHER_LINE_END = /\r(?!\n)|[\v\f\x85\u2028\u2029]/g;
const GAP = /(\t|(?<![\n ]) {3,}(?![\n\r ]))/;

export const overlaps = (a, b) => a.start < b.end && b.start < a.end;

/** Text in pieces that know their offsets. The gaps between a table's cells are drawn as rules. */
function withGaps(text, start) {
  return text.split(GAP).map((piece, at) => {
    const attributes = { "data-start": start };
    start += piece.length;
    if (at % 2 === 0) return piece && h("span", attributes, piece);
    return h("span.gap", attributes, "\t".padStart(piece.length, "\u200b")); // one tab stop, at the same length
  }).filter(Boolean);
}

export class LetterText {
  element = h("div.letter", { tabindex: 0, role: "application", "aria-label": "The letter. Arrow keys move through its words." });
  selected = null;

  /** Take a letter as the server gives it. */
  load({ text, spans }) {
    this.text = text;
    this.units = [0];
    for (const char of text) this.units.push(this.units.at(-1) + char.length);
    this.spans = spans.map((span) => ({ ...span, start: this.units[span.start], end: this.units[span.end] }));
    this.words = Array.from(text.matchAll(WORD), (word) => ({ start: word.index, end: word.index + word[0].length }));
  }

  inCodePoints(range) {
    return { ...range, start: this.units.indexOf(range.start), end: this.units.indexOf(range.end) };
  }

  /** The mention that is selected, exactly. */
  get mention() {
    return this.spans.find((span) => span.start === this.selected?.start && span.end === this.selected.end);
  }

  get selectedText() {
    return this.selected ? this.text.slice(this.selected.start, this.selected.end) : "";
  }

  select(range) {
    this.selected = range && { start: range.start, end: range.end };
    const shown = this.text.replace(OTHER_LINE_END, "\n");
    const { start: from, end: to } = this.selected ?? { start: 0, end: 0 };
    const parts = (start, end) => {
      const [a, b] = [from, to].map((edge) => Math.min(Math.max(edge, start), end));
      const part = (tag, i, j) => i < j && h(tag, {}, withGaps(shown.slice(i, j), i));
      return [part("span", start, a), part("span.selected", a, b), part("span", b, end)];
    };
    const pieces = this.spans.map((span, at) => [
      parts(this.spans[at - 1]?.end ?? 0, span.start),
      h("mark", { class: labelStyle(span.label), "data-label": span.label, "data-assertion": span.assertion }, parts(span.start, span.end)),
    ]);
    fill(this.element, pieces, parts(this.spans.at(-1)?.end ?? 0, shown.length));
    this.element.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  /** The mention that holds a word, or else the word. */
  around(word) {
    return word && (this.spans.find((span) => overlaps(span, word)) ?? word);
  }

  /** Of `ranges`, the one after or before the selection. */
  beside(ranges, direction) {
    if (!this.selected) return ranges[0];
    const { start, end } = this.selected;
    return direction > 0 ? ranges.find((each) => each.start >= end) : ranges.findLast((each) => each.end <= start);
  }

  /** The selection with its "start" or "end" moved by a word, if something is then left of it. */
  resized(edge, direction) {
    const edges = this.words.map((word) => word[edge]);
    const now = this.selected?.[edge];
    const range = { ...this.selected, [edge]: direction > 0 ? edges.find((at) => at > now) : edges.findLast((at) => at < now) };
    return range.start < range.end ? range : null;
  }

  /** The word on the line below or above that is nearest to the selection's start. */
  onNextLine(direction) {
    if (!this.selected) return this.words[0];
    const parts = [...this.element.querySelectorAll("[data-start]")];
    const box = (offset) => {
      const part = parts.findLast((each) => each.dataset.start <= offset);
      const range = new Range();
      range.setStart(part.firstChild, offset - part.dataset.start);
      range.setEnd(part.firstChild, offset - part.dataset.start + 1);
      return range.getBoundingClientRect();
    };
    const { start, end } = this.selected;
    const onward = direction > 0 ? this.words.filter((w) => w.start >= end) : this.words.filter((w) => w.end <= start).reverse();
    const here = box(start);
    let best;
    for (const word of onward) {
      const { top, left } = box(word.start);
      if (Math.abs(top - here.top) < here.height / 2) continue;
      if (best && Math.abs(top - best.top) > here.height / 2) break;
      const distance = Math.abs(left - here.left);
      if (!best || distance < best.distance) best = { word, top, distance };
    }
    return best?.word;
  }

  /** What the mouse has just dragged over, in whole words, or else what it clicked on. */
  pointedAt(clicked) {
    const selection = getSelection();
    // A mention's badges are not text, so the caret lands beside them.
    if (clicked && clicked.matches("mark")) {
      selection.removeAllRanges();
      return this.spans[[...this.element.querySelectorAll("mark")].indexOf(clicked)];
    }
    if (!selection.rangeCount || !selection.getRangeAt(0).intersectsNode(this.element)) return null;
    const dragged = selection.getRangeAt(0);
    const offset = (node, at) => {
      const before = new Range();
      before.setStart(this.element, 0);
      before.setEnd(node, at);
      return before.toString().length;
    };
    const [start, end] = [offset(dragged.startContainer, dragged.startOffset), offset(dragged.endContainer, dragged.endOffset)];
    selection.removeAllRanges();
    const touched = this.words.filter((word) => overlaps(word, { start, end }));
    if (start < end && touched.length) return { start: touched[0].start, end: touched.at(-1).end };
    return this.around(this.words.findLast((word) => word.start <= start));
  }
}
