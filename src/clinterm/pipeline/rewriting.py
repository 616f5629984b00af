"""Writing `run`'s files again from the store, with what reviewers have marked hidden in them."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from clinterm.base.table import Table
from clinterm.cleaning.cleaned import moved_values
from clinterm.cleaning.steps import clean
from clinterm.formats.outputs import write_table
from clinterm.formats.results import DOCUMENTS, FILES, REPORT, TERMS, Results
from clinterm.formats.tables import read_table
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.files import Files, share_of
from clinterm.query import layout
from clinterm.query.folder import Folder
from clinterm.report import summary
from clinterm.report.page import write_page
from clinterm.store.folder import Store
from clinterm.terminology.core import core
from clinterm.text.corpus import Corpus


def rewrite(store: Store) -> list[Path]:
    """Hide in `run`'s files the identifiers that reviewers have marked, once the store is swept.

    Returns the files that someone has edited, which are left as they are.
    """
    folder, hide = store.results, store.marks().hide
    results, tables = Results(folder), Results(folder / layout.TABLES)
    edited = results.foreign(FILES)
    paths = [folder / name for name in FILES if name != DOCUMENTS]
    modes = {p.name: p.stat().st_mode for p in paths if p.exists() and p not in edited}
    terminology, shared, has_tables = core(), set(), tables.folder.is_dir()
    if has_tables:  # a folder of the first release has none
        with Folder(folder) as before:
            terminology = before.linker.terminology
            shared = set(before.column("SELECT concept FROM concepts WHERE shareable"))

    with results.replacing(modes, shared=()) as drafts, closing(Files(terminology)) as files:
        for given in store.batches():
            cleaned = _cleaned(given)
            corpus, seed = Corpus(cleaned.documents), store.remarks()["seed"]
            files.add(share_of(cleaned, given, corpus, terminology, seed))
        _censor(folder, drafts, hide)
        files.write(drafts)
        if has_tables:
            with tables.replacing(layout.FROM_MENTIONS, shared=()) as new:
                files.write_tables(folder, drafts | new, lambda x: x in shared and hide(x) == x)
        for name, mode in modes.items():
            drafts[name].chmod(mode)
    return edited


def _censor(folder: Path, drafts: Mapping[str, Path], hide: Callable[[str], str]) -> None:
    """The files for sharing have passed a guard that only `run` can build, so they are edited."""
    if TERMS in drafts:
        rows = read_table(folder / TERMS)
        terms = Table.from_rows(rows.names, (row.values() for _, row in rows))
        terms = Table(summary.censored_terms(terms.columns, hide))
        write_table(terms, drafts[TERMS], "csv", private=True)
    if REPORT in drafts:
        held = summary.summary_in((folder / REPORT).read_text("utf-8"))
        report = summary.report_page(summary.censored_summary(held, hide))
        write_page(drafts[REPORT], report, private=True)


def _cleaned(given: Tagged) -> Tagged:
    """The batch as the stages saw it."""
    documents, columns = list(given.documents), dict(given.mentions.columns)
    starts, ends = (np.array(columns[name], np.int64) for name in ("start", "end"))
    values = list(columns.get("values", [None] * len(starts)))
    for at, (document, rows) in enumerate(given.by_document()):
        if cleaned := clean(document.text):
            documents[at] = replace(document, text=cleaned.text)
            for row in range(rows.start, rows.stop):
                starts[row], ends[row] = cleaned.forward(starts.item(row), ends.item(row))
                if values[row]:
                    values[row] = moved_values(values[row], cleaned.forward, cleaned.text)
    return Tagged(documents, Table(columns | {"start": starts, "end": ends, "values": values}))
