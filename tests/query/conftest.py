"""Folders made from given mentions, so that no model plays a part."""

import itertools
from contextlib import closing
from datetime import datetime

import pytest

from clinterm.base.table import Table
from clinterm.formats.tagged import Tagged, kept_columns
from clinterm.query import layout
from clinterm.query.rows import rows_of
from clinterm.query.writing import MentionTables, write_documents
from clinterm.terminology.core import core
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, STATUSES, Document, Span


def _span(start, sentence):
    """`timolol, absent past left`, or `weight, done = >90`. The default is present and current.

    Among other words, the concept is in brackets.
    """
    name, _, said = sentence.partition(",")
    before, _, name = name.partition("]")[0].rpartition("[")
    start += len(before)
    said, _, value = said.partition("=")
    words, known = said.split(), core().get(name)
    span = Span(start, start + len(name), known.label if known else "problem", concept=name)
    span.assertion = next((x for x in words if x in ASSERTIONS), "present")
    usual = "current" if span.assertion == "present" else None
    span.status = next((x for x in words if x in STATUSES), usual)
    span.laterality = next((x for x in words if x in ("left", "right", "both")), None)
    if value := value.strip():
        number = value.lstrip("<>=")
        measured = {"concept": name, "value": float(number), "unit": known.unit}
        measured["comparator"] = value.removesuffix(number) or None
        end = start + len(sentence)
        place = {"start": end - len(value), "end": end, "text": value}
        span.values = [place | {"laterality": span.laterality, "measurements": [measured]}]
    return span


def _document(name, description):
    """Mentions are parted by semicolons. Kept columns come after a bar: `| patient=p1`."""
    mentions, _, kept = description.partition("|")
    document = Document(name, "", columns=dict(each.split("=", 1) for each in kept.split()))
    for sentence in filter(None, map(str.strip, mentions.split(";"))):
        document.spans.append(_span(len(document.text), sentence))
        document.text += sentence.replace("[", "").replace("]", "") + "\n\n"
    return document


@pytest.fixture
def folder_of(tmp_path):
    """Takes each document's description by its id. Each is a batch of its own."""
    numbers = itertools.count()

    def build(descriptions, **statuses):
        folder = tmp_path / f"it's [{next(numbers)}]*"
        (folder / layout.TABLES).mkdir(parents=True)
        drafts = {name: folder / layout.TABLES / name for name in layout.FILES}
        documents = [_document(*each) for each in descriptions.items()]
        batches = [Tagged.from_documents([each]) for each in documents]
        with closing(MentionTables(core())) as tables:
            for each in batches:
                tables.add(rows_of(each, each, Corpus(each.documents), core()))
            tables.begin(drafts)
            tables.finish(lambda name: bool(core().get(name)), drafts)
        names = "document", "words", "mentions", "status", "cause", "duplicate_of"
        register = [(x.id, 1, 1, statuses.get(x.id, "read"), None, None) for x in documents]
        kept = kept_columns(documents, {})
        dates = [datetime.fromisoformat(x) if x else None for x in kept.get("date", ())]
        settings = {"lexicons": ["builtin"], "patient_column": "patient"}
        register = Table.from_rows(names, register)
        write_documents(register, kept, kept.get("patient"), dates or None, settings, drafts)
        return folder

    return build
