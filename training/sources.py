"""The open corpora, with their labels mapped to problem, test and treatment."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from clinterm.formats.inputs import Reading, read
from clinterm.terminology.core import core
from clinterm.text.document import Document

LABELS = {
    "maccrobat": [
        "Sign_symptom,Disease_disorder=problem",
        "Diagnostic_procedure=test",
        "Medication,Therapeutic_procedure=treatment",
        "History=?",
    ],
    "chia": [
        "Condition=problem",
        "Measurement=test",
        "Drug,Device=treatment",
        "Procedure,Non-query-able,Non-representable,Post-eligibility,Parsing_Error=?",
        "Pregnancy_considerations,Informed_consent,Competing_trial,Grammar_Error,Context_Error=?",
        "Not_a_criteria,Subjective_judgement,Undefined_semantics,Intoxication_considerations=?",
    ],
    "medmentions": [
        "T019,T020,T037,T046,T047,T048,T049,T184,T190,T191=problem",
        "T059,T060=test",
        "T061,T074,T121,T195,T200=treatment",
        "T109=chemical",
        "T033=?",
    ],
    "mtsamples": ["problem=problem", "test=test", "treatment=treatment"],
}


def source(data: Path, name: str, more: tuple[str, ...] = ()) -> list[Document]:
    """A corpus in the three labels. `more` keeps further labels, as `--label` would."""
    documents = read(data / "concepts" / name, Reading(labels=[*LABELS[name], *more, "*="]))
    return [_with_drugs(document) for document in documents if not document.error]


@cache
def _drugs() -> set[str]:
    drugs = (each for each in core() if each.kind)
    return {name.lower() for each in drugs for name in (each.name, *each.synonyms, *each.brands)}


def _with_drugs(document: Document) -> Document:
    """An organic chemical is a treatment if it is a known drug, and otherwise nothing."""
    spans = [
        replace(span, label="treatment") if span.label == "chemical" else span
        for span in document.spans
        if span.label != "chemical" or document.text[span.start : span.end].lower() in _drugs()
    ]
    return replace(document, spans=spans)
