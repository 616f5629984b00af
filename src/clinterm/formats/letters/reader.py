"""One letter from one file. Its bytes tell the format: a .doc is often RTF, or HTML."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial

from clinterm.base.messages import name_unreadable
from clinterm.formats import limits
from clinterm.formats.catalogue import BY_SUFFIX, FORMATS, load
from clinterm.formats.decoding import decode
from clinterm.formats.files import File, suffix_of
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document

_SIGNS = re.compile(
    rb"(?P<zip>PK\x03\x04)|(?P<doc>\xd0\xcf\x11\xe0)|(?:\xef\xbb\xbf)?\s*(?:(?P<rtf>\{\\rtf)"
    rb"|(?P<pdf>%PDF-)|(?:<[?!][^>]*>\s*){0,5}(?P<html>(?i:<html|<!doctype html)))"
)
_OTHER_FORMATS = {
    rb"[^<]{0,9}<\?xml.*<(w:wordDocument|pkg:package)": "Word's XML format; save it as .docx",
    rb"[^<]{0,9}<\?xml.*<office:document\s": "a flat OpenDocument file; save it as .odt",
    rb'[^<]{0,9}(<[?!][^>]*>\s*)*<\w+ [^>]*"http://hl7.org/fhir"': "FHIR in XML; export it as JSON",
    rb"MIME-Version:.*multipart/related": "a web archive (.mht); save it as .docx",
    rb"\xffWPC": "a WordPerfect file; save it as .docx",
    rb"\xdb\xa5-\0": "a Word 2 file; save it as .docx",
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|GIF8[79]a": "a scan or a picture; put it through OCR",
}
_OTHER_SIGNS = {re.compile(sign, re.DOTALL): name for sign, name in _OTHER_FORMATS.items()}
# How .doc and .docx files name ActiveX check boxes, lists and text boxes.
_ACTIVE_X = re.compile(rb"Forms\.(CheckBox|OptionButton|ComboBox|ListBox|TextBox)|8BD21D[1-5]0-")
_ORDINARY_XML = 4_000_000  # bytes; a file with more is parsed under the helper's limits


def read(file: File, reading: Reading) -> Iterator[Document]:
    claimed = reading.format.name if reading.format else _claimed(file.name)
    yield Document(file.name, letter_text(file.path, file.read(), claimed))


def _claimed(name: str) -> str:
    return BY_SUFFIX.get(suffix_of(name), FORMATS["text"]).name


def refuse_other_formats(head: bytes) -> None:
    """Name an intact file for what it is, so that it is not called damaged."""
    for sign, name in _OTHER_SIGNS.items():
        if sign.match(head):
            raise Unreadable(f"it is {name}")


def letter_text(path: str, data: bytes, claimed: str) -> str:
    """`claimed` is the format that its name or its media type gives."""
    refuse_other_formats(data[:4096])
    sign = _SIGNS.match(data, 0, 4096)
    kind = sign.lastgroup if sign else claimed
    if kind == "zip":
        return _zipped_text(path, data)
    if kind == "doc":
        _name_active_x(path, [data])
    if sign or kind in ("html", "pdf"):
        return _isolated_text(path, data, str(kind))
    if kind in ("word", "rtf", "odt"):
        raise Unreadable("it is empty" if not data else "it is damaged, or not what its name says")
    limits.check_length(len(data) // 4)
    return decode(data)


def _isolated_text(path: str, data: bytes, kind: str) -> str:
    from clinterm.formats.isolation import isolated

    reader = load(f"letters.{kind}.{kind}_text")
    if kind != "pdf":
        return isolated(reader, data)
    text, scanned = isolated(reader, data)
    if scanned:
        pages = ", ".join(map(str, scanned))
        cause = f"these pages are pictures, whose text was not read: {pages}"
        name_unreadable(f"part of {path}", cause)
    return text


def _name_active_x(path: str, parts: Iterable[bytes]) -> None:
    if any(map(_ACTIVE_X.search, parts)):
        cause = "the answers in its ActiveX controls are left out; save it as a PDF"
        name_unreadable(f"part of {path}", cause)


def _zipped_text(path: str, data: bytes, guarded: bool = False) -> str:
    import zlib
    from xml.etree.ElementTree import ParseError

    from clinterm.formats.letters import docx, odt, package
    from clinterm.formats.zips import open_zip

    with open_zip(io.BytesIO(data), len(data)) as archive:
        names = archive.namelist()
        word = docx.text_parts(names)
        if not word and "content.xml" not in names:
            raise Unreadable("it is a zip, but not a Word or ODT document")
        controls = (x for x in names if x.startswith("word/activeX/") and x.endswith(".xml"))
        _name_active_x(path, (package.read(archive, name) for name in controls))
        parts = (x for x in archive.infolist() if x.filename.endswith((".xml", ".rels")))
        if sum(part.file_size for part in parts) > _ORDINARY_XML and not guarded:
            from clinterm.formats.isolation import isolated

            return isolated(partial(_zipped_text, path, guarded=True), data)
        try:
            return docx.text_of(archive, word, _embedded_text) if word else odt.text_of(archive)
        except (ParseError, LookupError, ValueError, EOFError, zlib.error) as error:
            raise Unreadable(limits.DAMAGED) from error


def _embedded_text(name: str, data: bytes) -> str:
    if data.startswith(b"PK") or name.lower().endswith((".mht", ".mhtml", ".xml")):
        raise Unreadable("it embeds another document; open it in Word and save it again")
    return letter_text(name, data, _claimed(name))
