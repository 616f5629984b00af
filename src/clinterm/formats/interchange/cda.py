"""A CDA document: the narrative of its sections, which is what a clinician signed, or its file."""

import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lxml import etree

from clinterm.formats import limits
from clinterm.formats.files import File
from clinterm.formats.interchange.notes import Note, attachment_text, documents, from_base64
from clinterm.formats.letters.html import page_text
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.recognition import is_cda
from clinterm.text.document import Document

_AS_HTML = {"paragraph": "p", "list": "ul", "item": "li", "content": "span", "footnote": "p"}
_AS_HTML |= {"text": "div", "title": "p"}


def read(file: File, reading: Reading) -> Iterator[Document]:
    note = note_of(file.read(), file.path)
    return documents([note._replace(id=note.id or file.name)], Counter(), file, reading)


def enclosed_text(data: bytes, media_type: str, path: str) -> str:
    """What an HL7 message or a FHIR resource encloses: a CDA document, or any letter."""
    return note_of(data, path).text if is_cda(data) else attachment_text(data, media_type, path)


def note_of(data: bytes, path: str) -> Note:
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise Unreadable("its XML declares entities, which CDA does not use")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, huge_tree=True)
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"line {error.lineno} is not well-formed XML") from None
    attached = root.find("{*}component/{*}nonXMLBody/{*}text")
    if attached is None:
        text = "\n\n".join(filter(None, map(_narrative, root.iter("{*}section"))))
    else:
        text = _attached(attached, path)
    if not text.strip():
        raise Unreadable("it is a CDA document with no narrative")
    when = root.find("{*}effectiveTime")
    return Note(
        _identifier(root.findall("{*}id")),
        _identifier(root.findall("{*}recordTarget/{*}patientRole/{*}id")),
        "" if when is None else when.get("value", ""),
        text,
    )


def _identifier(given: list[Any]) -> str:
    """A root names the issuer if there is an extension, and otherwise is itself the identifier."""
    known = [each for each in given if not each.get("nullFlavor")]
    return next((x.get(name) for name in ("extension", "root") for x in known if x.get(name)), "")


def _narrative(section: Any) -> str:
    title, text = (_shown(section.find(f"{{*}}{name}")) for name in ("title", "text"))
    return "\n".join(filter(None, (title and title.rstrip(":") + ":", text)))


def _shown(block: Any) -> str:
    """A narrative block is HTML under other names."""
    if block is None:
        return ""
    if not len(block):  # plain text, whose line ends are all the layout that it has
        return "\n".join(line.strip() for line in (block.text or "").strip().splitlines())
    for each in block.iter("{*}*"):
        name = etree.QName(each).localname
        each.tag = "del" if each.get("revised") == "delete" else _AS_HTML.get(name, name)
    return page_text(etree.tostring(block, encoding="unicode", with_tail=False))


def _attached(body: Any, path: str) -> str:
    content = "".join([body.text or "", *(child.tail or "" for child in body)])
    if not content.strip():
        raise Unreadable("its document is a link, which is never followed")
    data = from_base64(content) if body.get("representation") == "B64" else content.encode()
    if compression := body.get("compression"):
        window = -15 if compression == "DF" else 47  # raw deflate, or else zlib or gzip
        try:
            data = zlib.decompressobj(window).decompress(data, limits.FILE_BYTES + 1)
        except zlib.error:
            raise Unreadable(limits.DAMAGED) from None
        limits.check_size(len(data))
    return attachment_text(data, body.get("mediaType", ""), path)
