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
from clinterm.text.document import BUILT_IN, Abbreviation, Document

if TYPE_CHECKING:
    from clinterm.base.table import Table
    from clinterm.formats.tagged import Tagged

DOCUMENT_FIELDS = ("id", "text", "spans", "abbreviations")
_SPAN_FIELDS = frozenset(("start", "end", "label", "text", "fragments", *BUILT_IN))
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
    for name in BUILT_IN:
        value = fields.get(name)
        if value not in (None, "") and not shared.set_attribute(span, name, value):
            raise ValueError
    if lossless:
        span.extra = {
            key: value for key, value in fields.items() if key not in _SPAN_FIELDS
        } or None
    return Claim(span, (fields.get("text") and str(fields["text"])) or None, place)


def dumps(value: Any) -> bytes:
    data = orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY)
    if not data.isascii():  # `str.splitlines` would break a record at these
        for char in "\x85\u2028\u2029":
            data = data.replace(char.encode(), b"\\u%04x" % ord(char))
    return data


def _spans(columns: dict[str, list[Any]]) -> list[Record]:
    """Each span's object: the fields that all have, and then those others that have a value."""
    always = (columns.get(name, repeat(None)) for name in _ALWAYS)
    spans = [dict(zip(_ALWAYS, row)) for row in zip(*always)]  # noqa: B905 (a keyword is slower)
    for name in (name for name in columns if name not in _ALWAYS):
        for span, value in zip(spans, columns[name], strict=True):
            if value is None:
                continue
            if name == "extra":
                span |= value
            else:
                span[name] = value
    return spans


def _encode(tagged: "Tagged", lost: Counter[str]) -> bytes:
    spans, lines = _spans(tagged.columns()), []
    for document, mine in tagged.by_document():
        if not document.error:
            own = document.id, document.text, spans[mine], document.abbreviations
            record: Record = dict(zip(DOCUMENT_FIELDS, own, strict=True))
            others = (document.extra or {}) | document.columns
            record |= {f"source_{x}" if x in DOCUMENT_FIELDS else x: others[x] for x in others}
            lines.append(dumps(record) + b"\n")
    return b"".join(lines)


def _encode_table(table: "Table") -> bytes:
    return b"".join(dumps(row) + b"\n" for row in table)


WRITER = Writer(concatenate, _encode, _encode_table)
