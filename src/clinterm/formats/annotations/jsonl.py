"""JSON Lines: a document on each line. It holds everything that clinterm knows of one."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat
from typing import TYPE_CHECKING, Any

import orjson

from clinterm.formats.annotations import spans as shared
from clinterm.formats.annotations.spans import Claim
from clinterm.formats.catalogue import Writer, concatenate
from clinterm.formats.limits import Unreadable
from clinterm.formats.records import Record
from clinterm.text.document import Abbreviation, Document

if TYPE_CHECKING:
    from clinterm.base.table import Table
    from clinterm.formats.tagged import Tagged

DOCUMENT_FIELDS = ("id", "text", "spans", "abbreviations")
_SPAN_FIELDS = frozenset(("start", "end", "label", "text", "fragments", *shared.ATTRIBUTES))
_ALWAYS = ("start", "end", "label", "text", "assertion", "section", "code", "confidence")


def annotate(document: Document, record: Record, path: str, line: int, lossless: bool) -> None:
    """Give a document the spans and abbreviations of its record."""
    if record.get("tokenised") in ("sentence", "document"):
        document.extra = {"tokenised": record["tokenised"]}
    spans, abbreviations = record.get("spans"), record.get("abbreviations")
    try:
        if isinstance(spans, str):  # a table's cell
            spans = orjson.loads(spans) if spans.startswith("[") else None
        if isinstance(spans, Iterable):  # a data frame's missing value is a float
            claims = [_claim(each, f"line {line}", lossless) for each in spans]
            claims = [shared.unbroken(claim, document.text) for claim in claims]
            document.spans = shared.checked(document.text, claims, path)
        if isinstance(abbreviations, list):
            document.abbreviations = [
                Abbreviation(each["short"], each["long"], each.get("source", "text"))
                for each in abbreviations
            ]
    except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
        raise Unreadable(
            f"line {line}: a span needs whole numbers for start and end, a label, and a known "
            "assertion if it has one; an abbreviation needs short and long"
        ) from None


def _offset(value: Any) -> int:
    if float(value) != int(value):
        raise ValueError
    return int(value)


def _claim(fields: Record, place: str, lossless: bool) -> Claim:
    label = fields["label"]
    if not isinstance(label, str | int) or label == "":
        raise ValueError
    fragments = fields.get("fragments") or [(fields["start"], fields["end"])]
    span = shared.span_of([(_offset(a), _offset(b)) for a, b in fragments], str(label))
    for name in shared.ATTRIBUTES:
        value = fields.get(name)
        if value not in (None, "") and not shared.set_attribute(span, name, str(value)):
            raise ValueError
    if lossless:
        span.extra = {
            key: value for key, value in fields.items() if key not in _SPAN_FIELDS
        } or None
    return Claim(span, (fields.get("text") and str(fields["text"])) or None, place)


def dumps(value: Any, option: int = 0) -> bytes:
    data = orjson.dumps(value, default=str, option=option | orjson.OPT_SERIALIZE_NUMPY)
    if not data.isascii():  # `str.splitlines` would break a record at these
        for char in "\x85\u2028\u2029":
            data = data.replace(char.encode(), b"\\u%04x" % ord(char))
    return data


def _spans(columns: dict[str, list[Any]]) -> list[bytes]:
    """Each span's object. They are encoded by column, as there may be millions."""
    parts: list[Iterable[bytes]] = []
    for name in _ALWAYS:
        key = (b"," if parts else b"{") + dumps(name) + b":"
        if name in columns:  # indented, a list has one value on each line
            values = dumps(columns[name], orjson.OPT_INDENT_2)[4:-2].split(b",\n  ")
            parts += [repeat(key, len(columns[name])), values]
        else:
            parts.append(repeat(key + b"null"))
    for name, column in columns.items():
        if name == "extra":
            parts.append([b"," + dumps(extra)[1:-1] if extra else b"" for extra in column])
        elif name not in _ALWAYS:
            key = b"," + dumps(name) + b":"
            parts.append([b"" if value is None else key + dumps(value) for value in column])
    return list(map(b"".join, zip(*parts, repeat(b"}"), strict=False)))


def _encode(tagged: "Tagged", lost: Counter[str]) -> bytes:
    spans = _spans(tagged.columns())
    lines = []
    for document, mine in tagged.by_document():
        if not document.error:
            head = {"id": document.id, "text": document.text}
            others = (document.extra or {}) | document.columns
            tail: Record = {"abbreviations": document.abbreviations}
            tail |= {f"source_{x}" if x in DOCUMENT_FIELDS else x: others[x] for x in others}
            lines += [dumps(head)[:-1], b',"spans":[', b",".join(spans[mine]), b"],"]
            lines += [dumps(tail)[1:], b"\n"]
    return b"".join(lines)


def _encode_table(table: "Table") -> bytes:
    return b"".join(dumps(row) + b"\n" for row in table)


WRITER = Writer(concatenate, _encode, _encode_table)
