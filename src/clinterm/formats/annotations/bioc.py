"""BioC, as XML or JSON. XML is turned to and from the objects that the JSON form has."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from clinterm.formats import limits
from clinterm.formats.annotations import spans as shared
from clinterm.formats.annotations.jsonl import dumps
from clinterm.formats.annotations.pubtator import codes
from clinterm.formats.annotations.spans import Claim
from clinterm.formats.catalogue import Writer
from clinterm.formats.decoding import decode_blocks
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.markup import NOT_XML, escape, quote
from clinterm.formats.reading import Reading
from clinterm.formats.records import Numbered, Record
from clinterm.text.document import Document, Span

if TYPE_CHECKING:
    from clinterm.formats.tagged import Tagged

_CODE_KEYS = ("identifier", "Identifier", "MESH", "concept_id")
_CHILDREN = ("passage", "sentence", "annotation", "relation", "location", "node")


def read_xml(file: File, reading: Reading) -> Iterator[Document]:
    return read_records(file, enumerate(map(_record, _elements(file)), 1), reading)


def _elements(file: File) -> Iterator[Element]:
    """Each `document` element, which is then let go."""
    parser: Any = ElementTree.XMLPullParser(["start", "end"])
    stack: list[Element] = []
    try:
        with file.open() as stream:
            for block in decode_blocks(stream):
                if "<!ENTITY" in block:
                    raise Unreadable("its XML declares entities, which BioC does not use")
                parser.feed(block if stack else block.lstrip())
                for event, element in parser.read_events():
                    if event == "start":
                        stack.append(element)
                        limits.check_nesting(len(stack))
                        if stack[0].tag != "collection":
                            raise Unreadable("it is XML, but neither CDA nor a BioC collection")
                    elif stack.pop().tag == "document":
                        yield element
                        stack[-1].remove(element)
        parser.close()
    except ElementTree.ParseError as error:
        raise Unreadable(f"line {error.position[0]} is not well-formed XML") from None


def _record(element: Element) -> Record:
    record: Record = dict(element.attrib)
    for child in element:
        if child.tag == "infon":
            record.setdefault("infons", {})[child.get("key", "")] = child.text or ""
        elif child.tag in _CHILDREN:
            record.setdefault(f"{child.tag}s", []).append(_record(child))
        else:
            record[child.tag] = child.text or ""
    return record


def read_records(file: File, records: Iterable[Numbered], reading: Reading) -> Iterator[Document]:
    """From documents, or from collections of them."""
    found: Iterator[Any] = (
        each
        for _, record in records
        for each in (
            record["documents"]
            if record and isinstance(record.get("documents"), list)
            else [record]
        )
    )
    for number, record in enumerate(found, 1):
        name = str((isinstance(record, dict) and record.get("id")) or file.row_id(number))
        try:
            yield _document(name, record, file.path, reading)
        except Unreadable as error:
            yield Document(name, "", error=f"{file.path}: {error}")
        except (TypeError, ValueError, KeyError, AttributeError, OverflowError):
            cause = "a passage or an annotation lacks its offset or length"
            yield Document(name, "", error=f"{file.path}: {cause}")


def _document(name: str, record: Record, path: str, reading: Reading) -> Document:
    passages = record.get("passages") or []
    holders = [
        each for passage in passages for each in (passage, *(passage.get("sentences") or ()))
    ]
    parts, length = [], 0
    for holder in holders:
        if text := holder.get("text"):
            gap = max(0, int(holder["offset"]) - length)
            length += gap + len(text)
            limits.check_length(length)
            parts += ["\n" * min(gap, 2) + " " * (gap - 2), text]
    text = "".join(parts)
    annotations = [x for holder in (record, *holders) for x in holder.get("annotations") or ()]
    claims = [
        Claim(_span(each, reading), each.get("text") or None, f"document {name}, annotation {n}")
        for n, each in enumerate(annotations, 1)
    ]
    claims = [shared.unbroken(claim, text) for claim in claims]
    infons = record.get("infons") or {}
    kept = {column: str(infons.get(column, "")) for column in reading.kept}
    document = Document(name, text, shared.checked(text, claims, path), columns=kept)
    if reading.lossless:
        relations = [x for holder in (record, *holders) for x in holder.get("relations") or ()]
        layout = [[int(x["offset"]), x.get("infons") or {}] for x in passages]
        rest = {
            "infons": infons,
            "relations": relations,
            "passages": layout * (layout != [[0, {}]]),
        }
        if any(rest.values()):
            document.extra = {"bioc": rest}
    return document


def _span(annotation: Record, reading: Reading) -> Span:
    infons = {key: str(x) for key, x in (annotation.get("infons") or {}).items() if x is not None}
    places = [(int(each["offset"]), int(each["length"])) for each in annotation["locations"]]
    label = infons.pop("type", "") or "entity"
    span = shared.span_of([(offset, offset + length) for offset, length in places], label)
    span.code = _code(infons)
    others = {key: x for key, x in infons.items() if not shared.set_attribute(span, key, x)}
    if reading.lossless:
        span.extra = {"bioc": {"id": annotation.get("id"), "infons": others}}
    return span


def _code(infons: Record) -> str | None:
    return next((codes(infons[key]) for key in _CODE_KEYS if key in infons), None)


def _as_record(document: Document, lost: Counter[str]) -> Record:
    shared.count_lost(document, lost, ("attributes", "fragments", "columns"), "bioc")
    rest = (document.extra or {}).get("bioc") or {}
    layout = rest.get("passages") or [[0, {}]]
    starts = [start for start, _ in layout]
    passages: list[Record] = []
    for (start, infons), end in zip(layout, [*starts[1:], None], strict=True):
        text = document.text[start:end]
        text = text if end is None else re.sub(r"\n\n? *\Z", "", text)  # the gap's padding
        passage = {"infons": infons, "offset": start, "text": text}
        passages.append(passage | {"sentences": [], "annotations": [], "relations": []})
    for number, span in enumerate(document.spans, 1):
        passage = passages[max(0, bisect_right(starts, span.start) - 1)]
        passage["annotations"].append(_as_annotation(span, document.text, number))
    return {
        "id": document.id,
        "infons": rest.get("infons", {}) | document.columns,
        "passages": passages,
        "relations": rest.get("relations", []),
    }


def _as_annotation(span: Span, text: str, number: int) -> Record:
    rest = (span.extra or {}).get("bioc") or {}
    infons = {"type": span.label, **rest.get("infons", {}), **shared.attributes(span)}
    if (code := infons.pop("code", None)) and _code(infons) != code:
        infons["identifier"] = code
    return {
        "id": rest.get("id") or f"T{number}",
        "infons": infons,
        "locations": [{"offset": a, "length": b - a} for a, b in shared.pieces(span)],
        "text": " ".join(text[start:end] for start, end in shared.pieces(span)),
    }


def _as_xml(tag: str, record: Record) -> str:
    own = (
        ("id",)
        if tag in ("annotation", "relation")
        else record
        if tag in ("location", "node")
        else ()
    )
    head = tag + "".join(f" {key}={quote(str(record[key]))}" for key in own if key in record)
    body = []
    for key, value in record.items():
        if key == "infons":
            body += [f"<infon key={quote(k)}>{escape(str(v))}</infon>" for k, v in value.items()]
        elif isinstance(value, list):
            body += [_as_xml(key[:-1], each) for each in value]
        elif key not in own:
            body.append(f"<{key}>{escape(str(value))}</{key}>")
    return f"<{head}>{''.join(body)}</{tag}>\n" if body else f"<{head}/>"


def _encode_xml(tagged: "Tagged", lost: Counter[str]) -> bytes:
    documents = tagged.to_documents(readable=True)
    lost["control characters"] += sum(len(NOT_XML.findall(each.text)) for each in documents)
    return "".join(_as_xml("document", _as_record(each, lost)) for each in documents).encode()


def _save_xml(pieces: Iterable[bytes], file: IO[bytes]) -> None:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n')
    file.write(b"<collection><source>clinterm</source><date/><key/>\n")
    file.writelines(pieces)
    file.write(b"</collection>\n")


def _encode_json(tagged: "Tagged", lost: Counter[str]) -> bytes:
    return b",\n".join(dumps(_as_record(each, lost)) for each in tagged.to_documents(readable=True))


def _save_json(pieces: Iterable[bytes], file: IO[bytes]) -> None:
    file.write(b'{"source":"clinterm","date":"","key":"","infons":{},"documents":[\n')
    for number, piece in enumerate(filter(None, pieces)):
        file.write(b",\n" + piece if number else piece)
    file.write(b"\n]}\n")


XML = Writer(_save_xml, _encode_xml)
JSON = Writer(_save_json, _encode_json)
