"""What HL7 v2, FHIR and CDA share: a note with its patient and date, and attached letters."""

import binascii
import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.formats.files import File
from clinterm.formats.letters.reader import letter_text
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.rows import column_key
from clinterm.text.document import Document

_DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)")


class Note(NamedTuple):
    id: str
    patient: str
    date: str  # as its format writes it
    text: str = ""
    error: str | None = None


def documents(
    notes: Iterable[Note], left_out: Counter[str], file: File, reading: Reading
) -> Iterator[Document]:
    """`left_out` counts what holds no note, and is told once the notes have all been read."""
    if file.alone and not {*map(column_key, reading.kept)} <= {"patient", "date"}:
        raise UsageError(f"The notes in {file.path} have only the columns patient and date.")
    number = 0
    for number, note in enumerate(notes, 1):
        # A patient's number is an identifier, so it is carried only where it is asked for.
        known = {"patient": note.patient, "date": _iso_date(note.date)}
        columns = {name: known.pop(column_key(name), "") for name in reading.kept}
        yield Document(
            note.id or (f"(note {number})" if file.alone else file.row_id(number)),
            note.text,
            columns=columns,
            error=note.error and f"{file.path}: {note.error}",
            extra=known if reading.lossless else None,
        )
    counts = ", ".join(f"{count:,} {what}" for what, count in left_out.items() if count)
    if not number and not file.found:
        raise Unreadable(f"it holds no notes, only {counts}" if counts else "it holds no notes")
    if counts:
        log.warning("%s: left out %s.", file.path, counts)


def _iso_date(written: str) -> str:
    """The day as the clinic wrote it, whatever its time zone."""
    found = _DATE.match(written.strip())
    try:
        return datetime.date(*map(int, found.groups())).isoformat() if found else ""
    except ValueError:
        return ""


def from_base64(encoded: str) -> bytes:
    """A file that was sent in parts may have padding after each."""
    parts = re.split("=+", "".join(encoded.split()).replace("-", "+").replace("_", "/"))
    try:
        padded = (part + "=" * (-len(part) % 4) for part in parts if part)
        return b"".join(binascii.a2b_base64(part, strict_mode=True) for part in padded)
    except ValueError:
        raise Unreadable("its attachment is not valid base64") from None


def attachment_text(data: bytes, media_type: str, path: str) -> str:
    """Its bytes tell its format, as a file's do. Only a scrap of HTML needs its type."""
    kind = media_type.lower()
    try:
        if re.match(r"audio|video|application/(dicom|(fhir\+)?(json|xml))", kind):
            raise Unreadable("it is not a letter")
        claimed = "html" if "htm" in kind else "pdf" if "pdf" in kind else "text"
        return letter_text(path, data, claimed)
    except Unreadable as error:
        raise Unreadable(f"its attachment cannot be read: {error}") from None
