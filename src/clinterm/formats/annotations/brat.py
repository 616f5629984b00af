"""brat: NAME.txt with its annotations in NAME.ann."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Any

from clinterm.formats.annotations import spans as shared
from clinterm.formats.annotations.jsonl import dumps
from clinterm.formats.annotations.spans import Claim, pieces
from clinterm.formats.catalogue import Writer
from clinterm.formats.files import File
from clinterm.formats.folders import id_of
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document, Span

if TYPE_CHECKING:
    from clinterm.formats.tagged import Tagged

_MENTION = re.compile(r"(T\S*)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
_REFERENCE = re.compile(r"(?<=[ :])[TER]\d+\b")
_BREAK = "\r\n\v\f\x1c-\x1e\x85\u2028\u2029"
_NO_SOURCE = "Code"  # the database that is named for a code that has none
# The value of one of brat's attributes is one word. Other values go in a note on the span, as JSON.
_ONE_WORD = re.compile(r"[^\s\[\]{}]+")
_NOTE = "clinterm: "


def read(file: File, reading: Reading) -> Iterator[Document]:
    if ".txt" not in file.companions:
        raise Unreadable("there is no .txt file of the same name")
    text = file.companions[".txt"].text()
    claims: dict[str, Claim] = {}
    others = []
    for number, line in file.numbered_lines():
        if found := _MENTION.fullmatch(line):
            if found[1] in claims:
                raise Unreadable(f"line {number} repeats an earlier line's id")
            edges = [int(edge) for edge in re.split("[ ;]", found[3])]
            span = shared.span_of(list(zip(edges[::2], edges[1::2], strict=True)), found[2])
            span.extra = {"brat": found[1]} if reading.lossless else None
            claims[found[1]] = Claim(span, found[4] or None, f"line {number}")
        elif re.match(r"([AMNER#]\S*|\*)\t", line):
            others.append(line)
        elif line.strip():
            raise Unreadable(f"line {number} is not a brat annotation")
    _recount_line_ends(text, list(claims.values()))
    spans = shared.checked(text, claims.values(), file.path, spare=1)
    for span in spans:
        _join_across_lines(text, span)
    others = _apply(others, {name: claim.span for name, claim in claims.items()})
    extra = {"brat": others} if reading.lossless and others else None
    yield Document(id_of(file.name), text, spans, extra=extra)


def _recount_line_ends(text: str, claims: list[Claim]) -> None:
    """Offsets may count a line end as one character where the file has two, or the reverse."""
    faults = sum(not claim.holds(text) for claim in claims)
    if not faults:
        return
    ending, step = ("\r\n", 1) if "\r\n" in text else ("\n", -1)
    ends = [found.start() - step * n for n, found in enumerate(re.finditer(ending, text))]
    stated = [pieces(claim.span) for claim in claims]
    for claim, fragments in zip(claims, stated, strict=True):
        shared.move(
            claim.span,
            [
                (a + step * bisect_left(ends, a), b + step * bisect_left(ends, b))
                for a, b in fragments
            ],
        )
    if sum(not claim.holds(text) for claim in claims) >= faults:
        for claim, fragments in zip(claims, stated, strict=True):
            shared.move(claim.span, fragments)


def _join_across_lines(text: str, span: Span) -> None:
    """Fragments with only a line break between them are one stretch of text."""
    joined = pieces(span)[:1]
    for (_, before), (start, end) in pairwise(pieces(span)):
        if text[before:start].isspace() and re.search(f"[{_BREAK}]", text[before:start]):
            joined[-1] = joined[-1][0], end
        else:
            joined.append((start, end))
    shared.move(span, joined)


def _apply(lines: list[str], spans: dict[str, Span]) -> list[str]:
    """Give the spans their attributes and codes. Returns the lines that say anything else."""
    rows = [line.split("\t", 2) for line in lines]
    for name, body, *_ in rows:
        trigger = body.partition(" ")[0].rpartition(":")[2]
        if name[0] == "E" and trigger in spans:
            spans[name] = spans[trigger]
    others = []
    for line, (name, body, *note) in zip(lines, rows, strict=True):
        kind, target, value = [*body.strip().split(" ", 2), "", ""][:3]
        span = spans.get(target)
        if span and name[0] == "N" and value:
            code = value.removeprefix(f"{_NO_SOURCE}:")
            span.code = f"{span.code}|{code}" if span.code else code
            span.name = span.name or "".join(note) or None
            continue
        if span and name[0] == "#" and _apply_note(span, "".join(note)):
            continue
        if span and name[0] in "AM":
            if shared.set_attribute(span, kind, value or "true"):
                continue
            if kind.lower() in ("polarity", "assertion") or not value:
                shared.set_attribute(span, "assertion", value or kind)
        others.append(line)
    return others


def _apply_note(span: Span, note: str) -> bool:
    """False if it is not one that clinterm wrote, or has since been edited past reading."""
    try:
        fields = dict(json.loads(note.removeprefix(_NOTE))) if note.startswith(_NOTE) else {}
    except (TypeError, ValueError, RecursionError):
        return False
    for key, value in fields.items():
        if not shared.set_attribute(span, key, value):  # a column of a user's own stage
            span.custom = {**(span.custom or {}), key: value}
    return bool(fields)


def _encode(tagged: "Tagged", lost: Counter[str]) -> list[tuple[str, dict[str, str]]]:
    return [
        (each.id, {"{}.txt": each.text, "{}.ann": _annotations(each, lost)})
        for each in tagged.to_documents(readable=True)
    ]


def _annotations(document: Document, lost: Counter[str]) -> str:
    shared.count_lost(document, lost, ("attributes", "fragments"), "brat")
    names = [str((span.extra or {}).get("brat", "")) for span in document.spans]
    others = _still_referring(shared.own(document, "brat"), set(names), lost)
    taken = {*names, *(line.partition("\t")[0] for line in others)}
    fresh = {x: (n for n in map(f"{x}{{}}".format, count(1)) if n not in taken) for x in "TAN#"}
    lines = []
    for span, name in zip(document.spans, names, strict=True):
        name = name or next(fresh["T"])
        fragments = [
            each for piece in pieces(span) for each in _within_lines(document.text, *piece)
        ]
        if not fragments:
            lost["spans of line breaks alone"] += 1
            continue
        places = ";".join(f"{start} {end}" for start, end in fragments)
        quoted = " ".join(document.text[start:end] for start, end in fragments)
        lines.append(f"{name}\t{shared.one_word(span.label, lost)} {places}\t{quoted}")
        lines += _fields(span, name, fresh)
    return "".join(line + "\n" for line in lines + others)


def _fields(span: Span, name: str, fresh: dict[str, Any]) -> Iterator[str]:
    """The lines for all that a span says besides its place and label."""
    values = shared.attributes(span)
    if _ONE_WORD.fullmatch(values.get("code", "")):
        plain = values.get("name", "").isprintable()
        preferred = values.pop("name", "") if plain else ""
        for code in values.pop("code").split("|"):
            reference = code if ":" in code else f"{_NO_SOURCE}:{code}"
            yield f"{next(fresh['N'])}\tReference {name} {reference}\t{preferred}"
    noted = {}
    for key, value in values.items():
        if _ONE_WORD.fullmatch(value):
            yield f"{next(fresh['A'])}\t{key} {name} {value}"
        else:
            noted[key] = getattr(span, key)
    if noted:
        yield f"{next(fresh['#'])}\tAnnotatorNotes {name}\t{_NOTE}{dumps(noted).decode()}"


def _within_lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    parts = re.compile(f"[^{_BREAK}]+").finditer(text, start, end)
    return [part.span() for part in parts if not part[0].isspace()]


def _still_referring(lines: list[str], mentions: set[str], lost: Counter[str]) -> list[str]:
    """The relations, events and notes whose spans have not been dropped."""
    while True:
        known = mentions | {line.partition("\t")[0] for line in lines}
        kept = [x for x in lines if known.issuperset(_REFERENCE.findall((x + "\t").split("\t")[1]))]
        if len(kept) == len(lines):
            return kept
        lost["relations of dropped spans"] += len(lines) - len(kept)
        lines = kept


WRITER = Writer(documents=_encode, files=chain.from_iterable)
