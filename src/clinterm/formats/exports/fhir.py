"""What the notes say happened, as FHIR R4 resources: one JSON object on each line."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from hashlib import blake2b
from itertools import repeat
from typing import Any

from clinterm.formats.annotations.jsonl import dumps
from clinterm.formats.catalogue import Writer, concatenate
from clinterm.formats.dates import dates_by_cell
from clinterm.formats.exports import fhir_codes as codes
from clinterm.formats.exports.settings import ExportSettings, status_of
from clinterm.formats.tagged import Tagged
from clinterm.text.document import CONCEPTS, Document, Span, Value

Resource = dict[str, Any]

_DERIVATION = "http://hl7.org/fhir/StructureDefinition/derivation-reference"
_META = {
    "tag": [
        {"system": "urn:clinterm:tags", "code": "derived-from-text"},
        {"system": "urn:clinterm:tags", "code": "unconfirmed"},
    ]
}
_MEDICATION_STATUS = {"current": "active", "planned": "intended"}
_COMPARATORS = ("<", "<=", ">=", ">")
_NO_FACT = "mentions that are no fact about the patient"
_OTHER_LABEL = "mentions that need `labels=` to rename their label as problem, test or treatment"


def writer(settings: ExportSettings) -> Writer:
    def encode(tagged: Tagged, lost: Counter[str]) -> bytes:
        documents = tagged.to_documents(readable=True)
        cells = [x.columns.get(settings.date_column or "date", "").strip() for x in documents]
        dates = dates_by_cell(cells, settings.date_order)
        lost["dates that are not understood"] += sum(x in dates and not dates[x] for x in cells)
        notes = map(_Note, documents, map(dates.get, cells), repeat(settings))
        return b"".join(dumps(each) + b"\n" for note in notes for each in note.resources(lost))

    return Writer(concatenate, encode)


class _Note:
    """Its references are by identifier, as the ids of the receiving server are not known."""

    def __init__(self, document: Document, date: datetime | None, settings: ExportSettings) -> None:
        self._document, columns = document, document.columns
        self._source = {"type": "DocumentReference", "identifier": {"value": document.id}}
        self._patient: Resource = {"type": "Patient"}
        if patient := columns.get(settings.patient_column or "patient", "").strip():
            self._patient["identifier"] = {"value": patient}
        else:
            self._patient["display"] = f"The patient of document {document.id}"
        self._date = date and date.date().isoformat()
        self._digest = blake2b(dumps([document.id, document.text]), digest_size=10).hexdigest()

    def resources(self, lost: Counter[str]) -> Iterator[Resource]:
        for number, span in enumerate(self._document.spans, 1):
            bodies = self._bodies(span)
            if not bodies:
                lost[_NO_FACT if span.label in CONCEPTS else _OTHER_LABEL] += 1
            place = [
                {"url": "reference", "valueReference": self._source},
                {"url": "offset", "valueInteger": span.start},
                {"url": "length", "valueInteger": span.end - span.start},
            ]
            for part, (kind, body) in enumerate(bodies, 1):
                yield {
                    "resourceType": kind,
                    "id": f"{self._digest}-{number}-{part}",
                    "meta": _META,
                    "extension": [{"url": _DERIVATION, "extension": place}],
                    **{name: value for name, value in body.items() if value is not None},
                }

    def _bodies(self, span: Span) -> list[tuple[str, Resource]]:
        status = status_of(span.assertion, span.status, span.historical)
        is_denied = span.assertion == "absent" and status not in ("past", "allergy")
        is_conditional = (span.extra or {}).get("i2b2") == "conditional"
        if (
            not status
            or is_denied
            or is_conditional
            or span.assertion in ("possible", "hypothetical")
        ):
            return []
        written = self._document.text[span.start : span.end]
        every = (*(span.code or "").split("|"), *(span.codes or ()))
        code = _concept(every, span.concept or span.name or " ".join(written.split()) or span.label)
        if span.assertion == "family":
            is_illness = span.label == "problem" and status != "allergy"
            return [("FamilyMemberHistory", self._family(span, code))] if is_illness else []
        if status == "allergy":
            return [("AllergyIntolerance", self._allergy(code))]
        if span.category == "drug" or span.ingredients or span.dose:
            return [("MedicationStatement", self._medication(span, code, status))]
        if status == "planned":
            return []
        values = [("Observation", self._observation(span, code, x)) for x in span.values or ()]
        if span.label == "problem":
            return [("Condition", self._condition(span, code, status)), *values]
        if span.label not in ("test", "treatment"):
            return []
        return values or [("Procedure", self._procedure(span, code, status))]

    def _condition(self, span: Span, code: Resource, status: str) -> Resource:
        ended = "resolved" if span.assertion == "absent" else "inactive"
        return {
            "clinicalStatus": codes.term(
                "condition-clinical", ended if status == "past" else "active"
            ),
            "verificationStatus": codes.term("condition-ver-status", "unconfirmed"),
            "code": code,
            "bodySite": _sites(span.laterality),
            "subject": self._patient,
            "recordedDate": self._date,
            "evidence": [{"detail": [self._source]}],
        }

    def _observation(self, span: Span, code: Resource, value: Value) -> Resource:
        body = {
            "status": "preliminary",
            "code": code,
            "subject": self._patient,
            "bodySite": codes.SIDES.get(value.get("laterality") or span.laterality or ""),
            "derivedFrom": [self._source],
        }
        measured = value.get("measurements") or []
        if len(measured) == 1:
            return body | {"valueQuantity": _quantity(measured[0])}
        if len({x["concept"] for x in measured}) < 2:  # a word, a range or an impossible number
            return body | {"valueString": value["text"]}
        parts = [
            {"code": _concept(codes.PARTS.get(x["concept"], ()), x["concept"])}
            | {"valueQuantity": _quantity(x)}
            for x in measured
        ]
        return body | {"component": parts}

    def _medication(self, span: Span, code: Resource, status: str) -> Resource:
        ended = "stopped" if span.assertion == "absent" else "completed"
        written = " ".join(filter(None, (span.dose, span.route, span.frequency, span.duration)))
        dose = {"value": span.dose_value, "unit": span.dose_unit}
        dosage = {
            "text": written,
            "timing": _timing(span.per_day),
            "site": codes.SIDES.get(span.laterality or ""),
            "route": span.route and {"text": span.route},
            "doseAndRate": span.dose_value and [{"doseQuantity": _quantity(dose)}],
        }
        dosage = {name: value for name, value in dosage.items() if value}
        return {
            "status": _MEDICATION_STATUS.get(status, ended),
            "medicationCodeableConcept": code,
            "subject": self._patient,
            "dateAsserted": self._date,
            "derivedFrom": [self._source],
            "dosage": [dosage] if dosage else None,
        }

    def _allergy(self, code: Resource) -> Resource:
        return {
            "clinicalStatus": codes.term("allergyintolerance-clinical", "active"),
            "verificationStatus": codes.term("allergyintolerance-verification", "unconfirmed"),
            "code": code,
            "patient": self._patient,
            "recordedDate": self._date,
        }

    def _procedure(self, span: Span, code: Resource, status: str) -> Resource:
        ended = "stopped" if span.assertion == "absent" else "completed"
        going_on = "in-progress" if span.status else "unknown"
        return {
            "status": going_on if status == "current" else ended,
            "code": code,
            "subject": self._patient,
            "bodySite": _sites(span.laterality),
            "report": [self._source],
        }

    def _family(self, span: Span, code: Resource) -> Resource:
        return {
            "status": "partial",
            "patient": self._patient,
            "date": self._date,
            "relationship": codes.relationship(span.cue),
            "condition": [{"code": code}],
        }


@lru_cache(1 << 14)
def _concept(every: tuple[str, ...], text: str) -> Resource:
    codings = list(filter(None, map(codes.coding, dict.fromkeys(every))))
    return {"coding": codings, "text": text} if codings else {"text": text}


def _sites(laterality: str | None) -> list[Resource] | None:
    return [codes.SIDES[laterality]] if laterality in codes.SIDES else None


def _quantity(measured: Any) -> Resource:
    quantity = {"value": measured["value"]}
    if measured.get("comparator") in _COMPARATORS:
        quantity["comparator"] = measured["comparator"]
    if unit := measured["unit"]:
        quantity |= {"unit": unit, "system": "http://unitsofmeasure.org", "code": unit}
    return quantity


def _timing(per_day: float | None) -> Resource | None:
    if not per_day:
        return None
    times, days = (int(per_day), 1) if per_day == int(per_day) else (1, round(1 / per_day, 2))
    return {"repeat": {"frequency": times, "period": days, "periodUnit": "d"}}
