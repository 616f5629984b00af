"""Telling a file's format: by its name, or by its first bytes where the name leaves it open."""

import re

from clinterm.formats.catalogue import BY_SUFFIX, FORMATS, Format
from clinterm.formats.files import File
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.rows import is_bar_delimited

_SIGNS = re.compile(
    rb'(?P<pubtator>[^\s|]+\|t\|)|(?P<conll>-DOCSTART-)|(?P<jsonl>\{.*\}[ \t]*[\r\n]+\s*\{")'
    rb'|(?P<json>(\[\s*)?\{\s*"[^"\n]*"\s*:)|(?P<bioc>(<[?!][^>]*>\s*)*<collection)'
    rb'|(?P<csv>(?i:(?=[^\r\n]*[,;\t|])(?:[\w" -]{0,30}[,;\t|])*'
    rb' ?"?(?:(?:note|letter|report|document|free|full)[_ ]?)?text"? ?'
    rb'(?:[,;\t|][\w" -]{1,30})*\|?[\r\n]))'
    rb"|(?P<hl7>\x0b?(?:MSH|[FB]HS)[^\w\s]{5})"
    rb"|(?P<parquet>PAR1)|(?P<pdf>%PDF-)|(?P<rtf>\{\\rtf)|(?P<word>PK\x03\x04|\xd0\xcf\x11\xe0)"
)
_CDA = re.compile(rb"(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<(?:\w+:)?ClinicalDocument\s", re.DOTALL)
_FHIR = re.compile(
    rb'[\[\s]*\{(\s*"resourceType"\s*:|.*"content"\s*:\s*\[\s*\{\s*"attachment")', re.DOTALL
)
_PREAMBLE = 1 << 16  # bytes; a CDA document may open with pages of comments
_TAGGED_TOKEN = re.compile(rb"\s(O|[BIESLU](-\S+)?)\s*$")


def recognise(file: File, reading: Reading) -> Format:
    if reading.format and not file.companions:
        return reading.format
    by_name = BY_SUFFIX.get(file.suffix)
    if by_name and by_name.name not in ("text", "tsv", "json", "jsonl", "bioc"):
        return by_name
    head = _plain(file.head())
    if _FHIR.match(head):
        return FORMATS["fhir"]
    if head.startswith(b"<"):
        with file.open() as stream:
            if is_cda(stream.read(_PREAMBLE)):
                return FORMATS["cda"]
    if by_name and by_name.name not in ("text", "tsv"):
        return by_name
    if sign := _SIGNS.match(head):
        return FORMATS[str(sign.lastgroup)]
    if b"|" in head and is_bar_delimited(head):
        return FORMATS["csv"]
    if _is_conll(head):
        return FORMATS["conll"]
    if by_name is FORMATS["tsv"] or (reading.text_column and file.alone):
        return FORMATS["tsv"]
    if file.found and not by_name and file.suffix[1:].isalnum() and not file.suffix[1:].isdigit():
        raise Unreadable(f"clinterm does not read {file.suffix} files")
    return FORMATS["text"]


def is_cda(data: bytes) -> bool:
    return bool(_CDA.match(_plain(data[:_PREAMBLE])))


def _plain(head: bytes) -> bytes:
    """Without zero bytes and byte-order marks, UTF-16 shows the same signs as UTF-8."""
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def is_zip(file: File) -> bool:
    """Whether it is a zip of files, and not a Word or ODT file, which is a zip too."""
    if file.suffix or file.found:
        return file.suffix == ".zip"
    head = file.head()
    parts = (b"[Content_Types].xml", b"_rels/", b"word/", b"docProps/", b"mimetype")
    return head.startswith(b"PK\x03\x04") and not head[30:].startswith(parts)


def _is_conll(head: bytes) -> bool:
    lines = head.splitlines()
    rows = []
    for line in lines[:-1] if len(lines) > 20 else lines:
        if _TAGGED_TOKEN.search(line):
            rows.append(line)
        elif line.strip() and not line.startswith(b"#"):
            return False
    # "Blood group O" is a note, and so is a list of vitamins.
    tags = [row.split()[-1] for row in rows]
    plain = b"O" in tags or any(b"\t" in row for row in rows)
    return len(rows) > 1 and plain and len({len(row.split()) for row in rows}) == 1
