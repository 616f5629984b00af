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


@pytest.fixture
def concepts_of():
    """A run's concept table, as a row for each name."""

    def concepts(done):
        columns = summary_in(done.report.read_text("utf-8"))["concepts"]
        del columns["totals"]
        rows = clinterm.Table(columns)
        return {row["name"]: row for row in rows}

    return concepts
