"""PubTator: a title line and an abstract line, then a row for each mention or relation."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from clinterm.formats.annotations import spans as shared
from clinterm.formats.annotations.spans import Claim
from clinterm.formats.catalogue import Writer, concatenate
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document, Span

if TYPE_CHECKING:
    from clinterm.formats.tagged import Tagged

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")
_MENTION = re.compile(r"[^\t]+\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)(?:\t(.*))?")
_RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*\t.*")
_BREAKS = re.compile(r"[\t\r\n\v\f\x1c-\x1e\x85\u2028\u2029]")


def codes(written: str) -> str | None:
    """Codes joined by `|`, with MeSH's given their prefix. -1 is none."""
    found = [code.strip() for code in re.split(r"[|+]", written)]
    found = [f"MESH:{x}" if re.fullmatch(r"[CD](\d{6}|\d{9})", x) else x for x in found]
    return "|".join(code for code in found if code not in ("", "-", "-1")) or None


def read(file: File, reading: Reading) -> Iterator[Document]:
    name, lines = None, list[tuple[int, str]]()
    for number, line in file.numbered_lines():
        passage = _PASSAGE.fullmatch(line)
        if passage and passage[2] == "t":
            if name is not None:
                yield _document(name, lines, file.path, reading)
            name, lines = passage[1].strip(), []
        if line.strip():
            if name is None:
                raise Unreadable(f"line {number} is not a PubTator title (ID|t|TITLE)")
            lines.append((number, line))
    if name is not None:
        yield _document(name, lines, file.path, reading)


def _document(name: str, lines: list[tuple[int, str]], path: str, reading: Reading) -> Document:
    passages, claims, relations = [], [], []
    try:
        for number, line in lines:
            if re.split(r"[|\t]", line, maxsplit=1)[0].strip() != name:
                raise Unreadable(f"line {number} does not start with its document's id")
            if passage := _PASSAGE.fullmatch(line):
                passages.append(passage[3])
            elif found := _MENTION.fullmatch(line):
                rest = found[5] or ""
                span = Span(int(found[1]), int(found[2]), found[4].strip())
                span.code = codes(rest.partition("\t")[0])
                if reading.lossless and rest != (span.code or ""):
                    span.extra = {"pubtator": rest}
                claims.append(Claim(span, found[3], f"line {number}"))
            elif _RELATION.fullmatch(line):
                relations.append(line.partition("\t")[2])
            else:
                raise Unreadable(f"line {number} is not a PubTator mention or relation")
        text = "\n".join(passages).removesuffix("\n")
        extra = {"pubtator": relations} if reading.lossless and relations else None
        return Document(name, text, shared.checked(text, claims, path), extra=extra)
    except Unreadable as error:
        return Document(name, "", error=f"{path}: {error}")


def _encode(tagged: "Tagged", lost: Counter[str]) -> bytes:
    lines = []
    for document in tagged.to_documents(readable=True):
        shared.count_lost(document, lost, ["code"], "pubtator")
        name = re.sub(r"[|\t\r\n]", "_", document.id)
        text = _BREAKS.sub(" ", document.text)
        title, _, abstract = document.text.partition("\n")
        lost["line breaks and tabs"] += len(_BREAKS.findall(title + abstract))
        lines += [f"{name}|t|{text[: len(title)]}", f"{name}|a|{text[len(title) + 1 :]}"]
        for span in document.spans:
            rest = str((span.extra or {}).get("pubtator", ""))
            if codes(rest.partition("\t")[0]) != span.code:
                rest = span.code or ""
            quoted = text[span.start : span.end]
            lines.append(f"{name}\t{span.start}\t{span.end}\t{quoted}\t{span.label}\t{rest}")
        lines += [*(f"{name}\t{relation}" for relation in shared.own(document, "pubtator")), ""]
    return "".join(line + "\n" for line in lines).encode()


WRITER = Writer(concatenate, _encode)
