"""FHIR resources in JSON: a note for each DocumentReference, DiagnosticReport or Composition."""

from collections import ChainMap, Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from clinterm.formats import limits
from clinterm.formats.files import File
from clinterm.formats.interchange.cda import enclosed_text
from clinterm.formats.interchange.notes import Note, documents, from_base64
from clinterm.formats.letters.html import page_text
from clinterm.formats.limits import Unreadable
from clinterm.formats.reading import Reading
from clinterm.formats.records import Numbered, Record
from clinterm.text.document import Document

_NOTES = ("DocumentReference", "DiagnosticReport", "Composition")
_WITHDRAWN = ("entered-in-error", "superseded", "cancelled")
_DATES = (  # the day of the care comes before the day of the filing
    *("context.period.start", "period.start", "effectiveDateTime", "effectivePeriod.start"),
    *("date", "created", "content.attachment.creation", "issued", "indexed"),
)
_MALFORMED = (TypeError, AttributeError, KeyError)


def read_records(file: File, records: Iterable[Numbered], reading: Reading) -> Iterator[Document]:
    left_out = Counter[str]()
    return documents(_notes(records, left_out, file.path), left_out, file, reading)


def _notes(records: Iterable[Numbered], left_out: Counter[str], path: str) -> Iterator[Note]:
    for line, record in records:
        if not (record and record.get("resourceType")):
            yield Note("", "", "", error=f"line {line} is not a FHIR resource")
            continue
        entries = list(_entries("", record, 0))
        linked = {name: each for url, each in entries for name in (url, _address(each)) if name}
        attached = {_first(x, "content.attachment.data") for _, x in entries}
        for url, resource in entries:
            kind = resource.get("resourceType")
            if kind not in _NOTES:
                # A Bundle's other resources are only the setting of its notes.
                left_out["resources that are not notes"] += resource is record
            elif resource.get("status") in _WITHDRAWN or resource.get("docStatus") in _WITHDRAWN:
                left_out["notes that were withdrawn or superseded"] += 1
            elif (copy := _first(resource, "presentedForm.data")) and copy in attached:
                left_out["reports that a DocumentReference repeats"] += 1
            elif note := _note(resource, url, linked, path):
                yield note
            else:
                left_out["reports with no text"] += 1


def _entries(url: str, resource: Record, depth: int) -> Iterator[tuple[str, Record]]:
    limits.check_nesting(depth)
    if resource.get("resourceType") != "Bundle":
        yield url, resource
        return
    for entry in _all(resource, "entry"):
        if isinstance(entry, dict) and isinstance(entry.get("resource"), dict):
            yield from _entries(_first(entry, "fullUrl"), entry["resource"], depth + 1)


def _all(value: Any, path: str) -> list[Any]:
    """All that a dotted path leads to, through any lists on the way."""
    found = [value]
    for key in path.split("."):
        values = (each[key] for each in found if isinstance(each, dict) and each.get(key))
        found = [x for each in values for x in (each if isinstance(each, list) else [each])]
    return found


def _first(value: Any, *paths: str) -> str:
    return next((str(each) for path in paths for each in _all(value, path)), "")


def _address(resource: Record) -> str:
    return f"{resource.get('resourceType')}/{resource.get('id')}"


def _last_part(reference: str) -> str:
    """The id in a reference, such as Patient/12/_history/3 or urn:uuid:12."""
    return reference.partition("/_history")[0].rpartition("/")[2].removeprefix("urn:uuid:")


def _note(resource: Record, url: str, linked: dict[str, Record], path: str) -> Note | None:
    subject = _first(resource, "subject.reference", "patient.reference")
    contained = {f"#{_first(x, 'id')}": x for x in _all(resource, "contained")}
    if subject in contained:  # its id means nothing outside this resource
        patient = _first(contained[subject], "identifier.value")
    else:
        patient = _first(linked.get(subject), "id") or _last_part(subject)
    note = Note(
        _first(resource, "id", "masterIdentifier.value", "identifier.value") or _last_part(url),
        patient or _first(resource, "subject.identifier.value"),
        _first(resource, *_DATES),
    )
    try:
        text = _text(resource, ChainMap(contained, linked), path)
    except Unreadable as error:
        return note._replace(error=str(error))
    except _MALFORMED:
        return note._replace(error="the resource is malformed")
    return note._replace(text=text) if text.strip() else None


def _text(resource: Record, linked: Mapping[str, Record], path: str) -> str:
    attachments = _all(resource, "content.attachment") + _all(resource, "presentedForm")
    if resource["resourceType"] == "DocumentReference" and not attachments:
        raise Unreadable("it has no attachment")
    text = _attached(attachments, linked, path) if attachments else _narrative(resource, 0)
    conclusion = _first(resource, "conclusion")
    if " ".join(conclusion.split()) not in " ".join(text.split()):
        text = f"{text}\n\n{conclusion}".lstrip()
    return text


def _narrative(part: Record, depth: int) -> str:
    limits.check_nesting(depth)
    title = _first(part, "title") if depth else ""
    own = "\n".join(filter(None, (title and f"{title}:", page_text(_first(part, "text.div")))))
    inner = (_narrative(section, depth + 1) for section in _all(part, "section"))
    return "\n\n".join(filter(None, (own, *inner)))


def _attached(attachments: list[Record], linked: Mapping[str, Record], path: str) -> str:
    """Attachments of different types are one note in several forms; those of one type, its parts.

    Plain text is tried first, as nothing in it can be misread.
    """
    forms: dict[str, list[Record]] = {}
    for each in attachments:
        forms.setdefault(_first(each, "contentType").partition(";")[0], []).append(each)
    faults = []
    for kind in sorted(forms, key=lambda kind: (kind != "text/plain", "pdf" in kind)):
        try:
            return "\n\n".join(_attachment(each, kind, linked, path) for each in forms[kind])
        except Unreadable as error:
            faults.append(error)
    raise faults[0]


def _attachment(attachment: Record, kind: str, linked: Mapping[str, Record], path: str) -> str:
    url = _first(attachment, "url")
    binary = linked.get(url) or linked.get(f"Binary/{_last_part(url)}")
    if data := _first(attachment, "data") or _first(binary, "data", "content"):
        return enclosed_text(from_base64(data), kind or _first(binary, "contentType"), path)
    if url:
        raise Unreadable(
            "its attachment is a link, which is never followed; export it with its data"
        )
    raise Unreadable("its attachment is empty")
