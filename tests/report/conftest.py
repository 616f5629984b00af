import re

import pytest

import clinterm
from clinterm.report.summary import summary_in

_MARKED = re.compile(r"\[\[(.*?)(?:\|(\w+))?\]\]", re.DOTALL)


def _document(number, marked, patient):
    spans, removed = [], 0
    for found in _MARKED.finditer(marked):
        start = found.start() - removed
        spans.append(clinterm.Span(start, start + len(found[1]), found[2] or "problem"))
        removed += len(found[0]) - len(found[1])
    columns = {} if patient is None else {"who": patient}
    return clinterm.Document(f"file-{number}", _MARKED.sub(r"\1", marked), spans, columns=columns)


@pytest.fixture
def run_on(tmp_path):
    """Run on texts whose mentions are marked as [[gout]] or [[aspirin|treatment]]."""

    def run(*texts, patients=None, **options):
        owners = patients or [None] * len(texts)
        documents = list(map(_document, range(len(texts)), texts, owners))
        if patients:
            options["patient_column"] = "who"
        return clinterm.run(documents, tmp_path / "out", keep_spans=True, **options)

    return run


@pytest.fixture(scope="session")
def summary_of():
    return lambda done: summary_in(done.report.read_text("utf-8"))


@pytest.fixture(scope="session")
def letters(examples, tmp_path_factory):
    return clinterm.run(examples, tmp_path_factory.mktemp("letters"))


@pytest.fixture(scope="session")
def notes(examples, tmp_path_factory):
    """A run that knows its patients and dates."""
    columns = {"patient_column": "patient", "date_column": "date"}
    return clinterm.run(examples.parent / "notes.csv", tmp_path_factory.mktemp("notes"), **columns)
