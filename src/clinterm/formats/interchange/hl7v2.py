"""HL7 v2 messages, alone or in batches: a note for each document (MDM) or report (ORU)."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise

import hl7

from clinterm.base.messages import name_unreadable
from clinterm.formats.decoding import decode
from clinterm.formats.files import File
from clinterm.formats.interchange.cda import enclosed_text
from clinterm.formats.interchange.notes import Note, documents, from_base64
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.text.document import Document

_HEADER = re.compile(r"MSH[^\w\s][^\w\s]{4}")
_ENVELOPE = ("FHS", "BHS", "BTS", "FTS")
_FRAMING = "\x0b\x1c\x1a\ufeff\r\n"  # what is left of the protocol that carried it
_PROSE = ("TX", "FT", "")
_CODED = ("CE", "CWE", "CNE", "CF")
_WITHDRAWN = ("D", "W")  # a result that was deleted, or sent for the wrong patient


def read(file: File, reading: Reading) -> Iterator[Document]:
    left_out = Counter[str]()
    notes = (note for lines in _messages(file) for note in _notes(lines, left_out, file.path))
    return documents(notes, left_out, file, reading)


def _messages(file: File) -> Iterator[list[str]]:
    """Each message's segments. A file is streamed, whichever line ends it has."""
    segments: list[str] = []
    for number, line in file.numbered_lines():
        line = line.strip(_FRAMING)
        if _HEADER.match(line):
            if segments:
                yield segments
            segments = [line]
        elif not line.strip() or (line.startswith(_ENVELOPE) and not line[3:4].isalnum()):
            continue
        elif not segments:
            raise Unreadable(f"line {number} is not the start of an HL7 message")
        elif line.startswith("ADD" + segments[0][3]):  # the rest of a long segment
            segments[-1] += line[4:]
        elif re.fullmatch(r"[A-Z][A-Z\d]{2}", line[:3]) and line[3:4] == segments[0][3]:
            segments.append(line)
        else:  # a line end that the sender did not escape
            segments[-1] += "\n" + line
    if segments:
        yield segments


class _Segment:
    def __init__(self, segment: hl7.Segment, separators: str) -> None:
        self.name, self._segment = str(segment[0]), segment
        self._separators = separators
        self._component, self._repeat, self._escape = list(separators[1:4])

    def repeats(self, field: int) -> list[str]:
        """As they were sent, with their escapes."""
        sent = str(self._segment[field]) if field < len(self._segment) else ""
        return [] if sent == '""' else sent.split(self._repeat)

    def components(self, field: int) -> list[list[str]]:
        """Those of each repeat, with empty ones added so that the first five are there."""
        split = (each.split(self._component) for each in self.repeats(field) or [""])
        return [[*map(self._unescaped, each), *[""] * (5 - len(each))] for each in split]

    def first(self, field: int) -> str:
        return self.components(field)[0][0].strip()

    def text(self, field: int) -> str:
        """A repeat is a new line. A ^ or & that the sender did not escape is kept."""
        return "\n".join(map(self._unescaped, self.repeats(field)))

    def _unescaped(self, text: str) -> str:
        if self._escape not in text:
            return text
        # The library's own would log the text, and drop all that follows a lone backslash.
        mark = re.escape(self._escape)
        codes = r"[FSRETHN]|X(?:[0-9A-Fa-f]{2})+|\.(?:br|sp|ce|fi|nf|in|ti|sk) ?[+-]?\d*"
        return re.sub(f"{mark}({codes}){mark}", lambda found: self._meaning(found[1]), text)

    def _meaning(self, code: str) -> str:
        if code in "FSRET":
            return self._separators["FSRET".index(code)]
        if code[0] == "X":
            data = bytes.fromhex(code[1:])
            with suppress(Unreadable):
                return decode(data)
        return {".br": "\n", ".ce": "\n", ".sp": "\n", ".sk": " "}.get(code[:3], "")


def _notes(lines: list[str], left_out: Counter[str], path: str) -> Iterator[Note]:
    try:
        segments = [_Segment(each, lines[0][3:8]) for each in hl7.parse("\r".join(lines))]
    except (hl7.HL7Exception, AssertionError, IndexError, ValueError):
        yield Note("", "", "", error="a message's header is malformed")
        return
    header, patient, found = segments[0], "", False
    if header.components(9)[0][1] == "T11":
        left_out["cancellations"] += 1
        return
    # A document's orders come before it. A report's results follow it.
    heads = ("PID", "TXA") if any(x.name == "TXA" for x in segments) else ("PID", "OBR")
    starts = [at for at, each in enumerate(segments) if each.name in heads or not at]
    for start, stop in pairwise([*starts, len(segments)]):
        head, *body = segments[start:stop]
        if head.name == "PID":
            patient = _patient(head)
        shown = [x for x in body if x.name in ("OBX", "NTE") and x.first(11) not in _WITHDRAWN]
        results = [x for x in shown if x.name == "OBX"]
        left_out["withdrawn results"] += sum(x.name == "OBX" for x in body) - len(results)
        ids, dates = {"TXA": ((12,), (4, 6, 7)), "OBR": ((3, 2), (7, 22))}.get(head.name, ((), ()))
        note = Note(
            next(filter(None, map(head.first, ids)), header.first(10)),
            patient,
            next(filter(None, (*map(head.first, dates), *(x.first(14) for x in results))), "")
            or header.first(7),
        )
        text, faults = _text(shown, path)
        if text and faults:
            name_unreadable(f"part of {note.id}", f"{path}: {faults[0]}")
        if text or faults:
            found = True
            yield note._replace(text=text, error=None if text else faults[0])
    left_out["messages with no text"] += not found


def _patient(segment: _Segment) -> str:
    """The medical record number, or else the first that is given."""
    given = [each for field in (3, 2, 4) for each in segment.components(field) if each[0]]
    return next((x[0] for x in given if x[4] == "MR"), given[0][0] if given else "").strip()


def _text(segments: list[_Segment], path: str) -> tuple[str, list[str]]:
    """The note, and why any part of it cannot be read."""
    runs = [[*run] for _, run in groupby(segments, _observation)]
    names = [_label(run[0].components(3)[0]) if run[0].name == "OBX" else "" for run in runs]
    sections = {x for x, run in zip(names, runs, strict=True) if x and run[0].first(2) != "ED"}
    parts, faults = list[str](), []
    for run, name in zip(runs, names, strict=True):
        kind = run[0].first(2).upper() if run[0].name == "OBX" else ""
        try:
            if kind == "RP":
                raise Unreadable("its document is a link, which is never followed")
            if kind == "ED":
                parts += _attachments(run, path)
            elif kind in _PROSE or (kind == "ST" and (len(run) > 1 or len(segments) == 1)):
                if text := _prose(run, path):
                    parts.append(f"{name}:\n{text}" if name and len(sections) > 1 else text)
            else:
                parts += [f"{name}: {value}" for x in run if (value := _value(x, kind))]
        except Unreadable as error:
            faults.append(str(error))
    return "\n".join(parts).strip("\n"), faults


def _observation(segment: _Segment) -> tuple[str, ...]:
    """Segments in a row that agree in this are lines or parts of one thing."""
    return (segment.text(2), segment.text(3)) if segment.name == "OBX" else ()


def _label(coded: list[str]) -> str:
    return (coded[1] or coded[4] or coded[0]).strip().lstrip("&")


def _prose(run: list[_Segment], path: str) -> str:
    lines = [each.text(5 if each.name == "OBX" else 3) for each in run]
    if lines[0].lstrip().startswith("{\\rtf"):
        return enclosed_text("".join(lines).encode("cp1252", "replace"), "rtf", path)
    text = re.sub("\r\n?", "\n", "\n".join(lines))
    return text if text.strip() else ""


def _value(segment: _Segment, kind: str) -> str:
    if kind in _CODED:
        value = ", ".join(map(_label, segment.components(5)))
    else:  # a structured number is a comparator, a number, a separator and a number
        value = "".join(segment.components(5)[0]) if kind == "SN" else segment.text(5)
    return value.strip() and f"{value} {segment.first(6)}".strip()


def _attachments(run: list[_Segment], path: str) -> Iterator[str]:
    """A file may be cut over several segments. One that starts as the first did is a new file."""
    files: list[list[list[str]]] = []
    for part in (part for segment in run for part in segment.components(5) if any(part)):
        part[4] = part[4] or max(part, key=len)  # some senders leave out components
        if not files or part[4][:6] == files[-1][0][4][:6]:
            files.append([])
        files[-1].append(part)
    for parts in files:
        _, kind, subtype, encoding, *_ = parts[0]
        sent = "".join(part[4] for part in parts)
        if encoding.upper() == "A":
            data = sent.encode()
        elif encoding.upper() == "HEX" and re.fullmatch(r"(?:[0-9A-Fa-f]{2})*+", sent):
            data = bytes.fromhex(sent)
        else:
            data = from_base64(sent)
        yield enclosed_text(data, f"{kind}/{subtype}"[:80], path)
