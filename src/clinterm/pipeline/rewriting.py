"""Writing `run`'s files again from the store, with what reviewers have marked hidden in them."""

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
from clinterm.lexicon.building import build
from clinterm.lexicon.lexicon import Lexicon
from clinterm.linking.linker import Linker
from clinterm.pipeline.batch_cache import entries_in
from clinterm.pipeline.files import Files, share_of
from clinterm.pipeline.publishing import publish
from clinterm.pipeline.run_cache import RunCache
from clinterm.privacy.masking import mask
from clinterm.query import layout
from clinterm.query.folder import Folder
from clinterm.report import summary
from clinterm.report.concepts import Censor, Censors
from clinterm.report.page import write_page
from clinterm.store.folder import Store
from clinterm.store.marks import Marks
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
    linker, shared, has_tables = Linker(), set(), tables.folder.is_dir()
    if has_tables:  # a folder of the first release has none
        _censor_lexicon(tables, store.marks())
        with Folder(folder) as before:
            linker = before.linker
            shared = set(before.column("SELECT concept FROM concepts WHERE shareable"))
    seed, terminology = store.remarks()["seed"], linker.terminology
    cache = RunCache(folder, () if entries_in(folder) else None, linker, seed)

    with results.replacing(modes, shared=()) as drafts, closing(Files(terminology)) as files:
        for packed, given in store.letters.batches():
            if not (share := cache.read(key := cache.share_key(packed))):
                cleaned = as_cleaned(given)
                share = share_of(cleaned, given, Corpus(cleaned.documents), terminology, seed)
                cache.write(key, share)
            files.add(share)
        cache.tidy()  # the other entries may have the marked words
        files.write(drafts)
        if TERMS in drafts:
            rows = read_table(folder / TERMS)
            terms = Table.from_rows(rows.names, (row.values() for _, row in rows))
            terms = Table(summary.censored_terms(terms.columns, hide))
            write_table(terms, drafts[TERMS], "csv", private=True)
        held, censors = _published(folder, REPORT in drafts, store, hide)
        if has_tables:
            with tables.replacing(layout.FROM_MENTIONS, shared=()) as new:
                files.tables.begin(new)
                files.tables.finish(lambda x: x in shared and hide(x) == x, new)
                publish(folder, drafts | new, held, censors)
        elif REPORT in drafts:
            write_page(drafts[REPORT], summary.report_page(held), private=True)
        for name, mode in modes.items():
            drafts[name].chmod(mode)
    return edited


def _published(
    folder: Path, has_report: bool, store: Store, hide: Censor
) -> tuple[summary.Summary, Censors]:
    """Only `run` can build the second guard. So a word may be shown if the report showed it."""
    before = summary.summary_in((folder / REPORT).read_text("utf-8")) if has_report else {}
    shown = summary.words_in(before)

    def censor(text: str) -> str:
        return hide(" ".join(word if word in shown else mask(word) for word in text.split(" ")))

    held = summary.again(before, hide) if before else {}
    return held | {"min_count": store.remarks().get("min_count", 0)}, Censors(censor, hide)


def as_cleaned(given: Tagged) -> Tagged:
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


def _censor_lexicon(tables: Results, marks: Marks) -> None:
    """The folder's lexicon holds the terms that reviewers have placed, which have no code."""
    if not (path := tables.folder / layout.LEXICON).exists():
        return
    entries = list(Lexicon.load(path))
    names = {x for each in entries if not each.code for x in (each.term, each.name, each.parents)}
    hide = marks.hider(names)
    if hidden := {name for name in names if hide(name) != name and not core().get(name)}:
        kept = (x for x in entries if hidden.isdisjoint((x.term, x.name, x.parents)))
        with tables.replacing([layout.LEXICON], shared=()) as drafts:
            build([kept]).as_private().save(drafts[layout.LEXICON])
