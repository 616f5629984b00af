"""What the annotation formats share: checking offsets, and counting what is odd or lost."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, get_origin

from clinterm.base.messages import log, name_unreadable
from clinterm.formats.limits import Unreadable
from clinterm.text.document import ASSERTIONS, BUILT_IN, Document, Span

UNNAMED = "entity"  # the label of a span whose file gives it none
_REACH = 200  # how far from wrong offsets the quoted text is looked for
_ASSERTIONS = {
    **{name: name for name in ASSERTIONS},
    **dict.fromkeys(("conditional", "pos", "affirmed"), "present"),
    **dict.fromkeys(("neg", "negated", "negation"), "absent"),
    **dict.fromkeys(("uncertain", "maybe_pos", "maybe_neg", "speculation"), "possible"),
    "associated_with_someone_else": "family",
}


class Claim(NamedTuple):
    """A span as a file gives it, with the text that the file says it covers."""

    span: Span
    quoted: str | None
    place: str  # "line 12"

    def holds(self, text: str) -> bool:
        if not all(0 <= start < end <= len(text) for start, end in pieces(self.span)):
            return False
        covered = " ".join(text[start:end] for start, end in pieces(self.span))
        if self.quoted is None or covered == self.quoted:
            return True
        # Files fold case and spacing in their quotes, and some leave out quotation marks.
        # The Markup tool writes hyphens for spaces.
        return _folded(covered) == _folded(self.quoted)


def _folded(text: str) -> str:
    return re.sub(r'[\s"-]+', " ", text).strip().lower()


def pieces(span: Span) -> list[tuple[int, int]]:
    return span.fragments or [(span.start, span.end)]


def span_of(fragments: Sequence[tuple[int, int]], label: str) -> Span:
    start, end = min(start for start, _ in fragments), max(end for _, end in fragments)
    return Span(start, end, label, fragments=list(fragments) if len(fragments) > 1 else None)


def move(span: Span, fragments: Sequence[tuple[int, int]]) -> None:
    moved = span_of(fragments, span.label)
    span.start, span.end, span.fragments = moved.start, moved.end, moved.fragments


def unbroken(claim: Claim, text: str) -> Claim:
    """A discontinuous span's text may be quoted with its gaps in."""
    whole = claim.span.fragments and claim.quoted == text[claim.span.start : claim.span.end]
    return claim._replace(quoted=None) if whole else claim


def checked(text: str, claims: Iterable[Claim], path: str, spare: int = 0) -> list[Span]:
    """The spans. Those whose offsets and quote differ are named, and mended or left out.

    If more are left out than are kept, and than `spare`, they belong to another text: Unreadable.
    """
    spans, lost, faults = [], [], dict[str, list[str]]()
    for claim in claims:
        try:
            if not claim.holds(text):
                remedy = _mend(text, claim)
                faults.setdefault(remedy, []).append(claim.place)
            spans.append(claim.span)
        except Unreadable as error:
            lost.append(error)
    if len(lost) > max(len(spans), spare):
        raise lost[0]
    for fault in lost:
        name_unreadable("a span", f"{path}: {fault}")
    for remedy, places in faults.items():
        listed = ", ".join(places[:5]) + (f" and {len(places) - 5} more" if places[5:] else "")
        log.warning("%s, %s: the offsets do not give the quoted text; %s.", path, listed, remedy)
    return spans


def _mend(text: str, claim: Claim) -> str:
    span, quoted = claim.span, claim.quoted or ""
    words = quoted.lower().split()
    if words and 0 <= span.start <= len(text) + _REACH:
        pattern = re.compile(r"\s+".join(map(re.escape, quoted.split())), re.IGNORECASE)
        nearby = pattern.finditer(
            text, max(0, span.start - _REACH), span.start + len(quoted) + _REACH
        )
        found = min(nearby, key=lambda each: abs(each.start() - span.start), default=None)
        if found:
            move(span, [found.span()])
            return "moved the span to that text"
    if claim._replace(quoted=None).holds(text) and not _cuts_a_word(text, span):
        # The text was edited after it was quoted, and the offsets were kept true.
        shared = set(words) & set(text[span.start : span.end].lower().split())
        if 2 * len(shared) > len(set(words)):
            return "kept the offsets, as most words agree"
    fault = "do not give the quoted text" if words else "are not a stretch of the text"
    raise Unreadable(f"{claim.place}: the offsets {span.start}-{span.end} {fault}")


def _cuts_a_word(text: str, span: Span) -> bool:
    edges = (span.start, span.end)
    return any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in edges)


def assertion_of(word: str) -> str | None:
    return _ASSERTIONS.get(word.strip().lower())


def attributes(span: Span) -> dict[str, str]:
    """What a span says besides its place and label, as text."""
    return {name: _as_text(value) for name, value in span.filled().items() if value != []}


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "|".join(value) if isinstance(value[0], str) else json.dumps(value)
    return str(value).lower() if isinstance(value, bool) else str(value)


def set_attribute(span: Span, name: str, value: Any) -> bool:
    """The inverse of `attributes`. False if a span has no such attribute or value."""
    try:
        parsed = _parsed(name, value)
    except (KeyError, ValueError):
        return False
    setattr(span, name, parsed)
    return True


def _parsed(name: str, value: Any) -> Any:
    kind, text = BUILT_IN[name], str(value)
    if name == "assertion":
        return _ASSERTIONS[text.strip().lower()]
    if kind is bool:
        return {"true": True, "false": False}[text.lower()]
    if get_origin(kind) is not list:
        return kind(text)
    if isinstance(value, list):
        return value
    return text.split("|") if kind == list[str] else list(json.loads(text))


def count_lost(
    document: Document, lost: Counter[str], held: Sequence[str], format: str = ""
) -> None:
    """Count what a format has no place for: all but the `held` fields and its own extras."""
    for span in document.spans:
        if "attributes" not in held:
            lost.update(name for name in attributes(span) if name not in held)
        lost["gaps in discontinuous spans"] += bool(span.fragments) and "fragments" not in held
    lost.update(f"{name} (a column)" for name in document.columns if "columns" not in held)
    lost.update(
        f"{name} fields" for name in document.extra or () if name not in (format, "tokenised")
    )


def own(document: Document, format: str) -> list[str]:
    """The lines that a format kept in a document's `extra`, to write them back."""
    lines = (document.extra or {}).get(format)
    return [str(line) for line in lines] if isinstance(lines, list) else []


def one_word(name: str, lost: Counter[str]) -> str:
    """A label or an id for a format that parts its fields with spaces or bars."""
    word = re.sub(r"[\s|]", "_", name)
    lost["spaces in labels or ids"] += word != name
    return word


class SpanCounts(Counter[str]):
    """How many spans there are, and how many of them a sequence of tags cannot show."""

    @classmethod
    def of(cls, documents: Iterable[Document]) -> "SpanCounts":
        counts = cls()
        for document in documents:
            reached, text = 0, document.text
            counts["documents"] += not document.error
            for span in sorted(document.spans, key=lambda span: (span.start, -span.end)):
                counts["spans"] += 1
                counts["overlap another"] += span.start < reached
                counts["are discontinuous"] += bool(span.fragments)
                counts["cut a word"] += _cuts_a_word(text, span)
                reached = max(reached, span.end)
        return counts

    def report(self) -> None:
        kinds = ("overlap another", "are discontinuous", "cut a word")
        if odd := [f"{self[kind]:,} {kind}" for kind in kinds if self[kind]]:
            log.info("Of %s spans read, %s.", f"{self['spans']:,}", ", ".join(odd))
