"""i2b2 2010: concepts in .con and assertions in .ast, placed by line and by space-parted token."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from clinterm.formats.annotations import spans as shared
from clinterm.formats.annotations.spans import Claim
from clinterm.formats.catalogue import Writer
from clinterm.formats.files import File
from clinterm.formats.folders import id_of
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document, Span

if TYPE_CHECKING:
    from clinterm.formats.tagged import Tagged

_CONCEPT = re.compile(
    r'c="(.*)" (\d{1,9}):(\d{1,9}) (\d{1,9}):(\d{1,9})\|\|t="([^"]+)"(?:\|\|a="([^"]*)")?'
)


def _tokens(text: str) -> dict[tuple[int, int], tuple[int, int]]:
    """Each token's offsets, by its line (from 1) and its place in that line (from 0)."""
    tokens, line, place = {}, 1, 0
    for found in re.finditer(r"(\r\n?|\n)|[^ \t\r\n]+", text):
        if found[1]:
            line, place = line + 1, 0
        else:
            tokens[line, place] = found.span()
            place += 1
    return tokens


def read(file: File, reading: Reading) -> Iterator[Document]:
    if ".txt" not in file.companions:
        raise Unreadable("there is no .txt file of the same name, beside it or in ../txt")
    text = file.companions[".txt"].text()
    tokens = _tokens(text)
    spans: dict[tuple[int, int, str], Span] = {}
    for part in filter(None, [file, file.companions.get(".ast")]):
        try:
            found = shared.checked(text, _claims(part, text, tokens, reading), part.path)
        except Unreadable as error:
            raise Unreadable(f"{part.suffix} {error}") from None
        spans |= {(span.start, span.end, span.label): span for span in found}
    yield Document(id_of(file.name), text, [spans[key] for key in sorted(spans)])


def _claims(
    file: File, text: str, tokens: dict[tuple[int, int], tuple[int, int]], reading: Reading
) -> Iterator[Claim]:
    for number, line in file.numbered_lines():
        if not line.strip():
            continue
        if not (found := _CONCEPT.fullmatch(line.strip())):
            raise Unreadable(f"line {number} is not an i2b2 concept")
        first, last = (int(found[2]), int(found[3])), (int(found[4]), int(found[5]))
        if first not in tokens or last not in tokens:
            raise Unreadable(f"line {number}: the offsets name a token that the text lacks")
        span = Span(tokens[first][0], tokens[last][1], found[6])
        # In text that was not tokenised, the quote tells how much of "pain," is meant.
        quote = r"\s+".join(map(re.escape, found[1].split()))
        for pattern in (rf"(?<!\w){quote}(?!\w)", quote) if quote else ():
            inside = re.compile(pattern, re.IGNORECASE).search(text, span.start, span.end)
            if inside and inside.start() < tokens[first][1] and inside.end() > tokens[last][0]:
                span.start, span.end = inside.span()
                break
        if found[7] and not shared.set_attribute(span, "assertion", found[7]):
            raise Unreadable(f"line {number} has an assertion that i2b2 does not define")
        if found[7] == "conditional" and reading.lossless:
            span.extra = {"i2b2": found[7]}
        yield Claim(span, found[1], f"line {number}")


def _encode(tagged: "Tagged", lost: Counter[str]) -> list[tuple[str, dict[str, str]]]:
    return [(each.id, _files(each, lost)) for each in tagged.to_documents(readable=True)]


def _files(document: Document, lost: Counter[str]) -> dict[str, str]:
    shared.count_lost(document, lost, ["assertion"])
    tokens = _tokens(document.text)
    places = [f"{line}:{place}" for line, place in tokens]
    starts, ends = ([edges[side] for edges in tokens.values()] for side in (0, 1))
    concepts, assertions = [], []
    for span in document.spans:
        first, last = bisect_right(ends, span.start), bisect_left(starts, span.end) - 1
        if first > last:
            lost["spans of white space alone"] += 1
            continue
        quoted = " ".join(document.text[span.start : span.end].lower().split())
        concept = f'c="{quoted}" {places[first]} {places[last]}||t="{span.label}"'
        concepts.append(concept + "\n")
        if span.assertion:
            word = "associated_with_someone_else" if span.assertion == "family" else span.assertion
            assertions.append(f'{concept}||a="{(span.extra or {}).get("i2b2", word)}"\n')
    files = {"{}.txt": document.text, "{}.con": "".join(concepts)}
    return files | ({"{}.ast": "".join(assertions)} if assertions else {})


WRITER = Writer(documents=_encode, files=chain.from_iterable)
