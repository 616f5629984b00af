"""Writing `run`'s files again from the store, with what reviewers have marked hidden in them."""

from functools import reduce
from pathlib import Path

from clinterm.base.table import Table
from clinterm.formats.outputs import Output, write_table
from clinterm.formats.results import FILES, LETTERS, MENTIONS, REPORT, TERMS, Results
from clinterm.formats.tables import read_table
from clinterm.report import letters, summary
from clinterm.report.page import write_page
from clinterm.store.folder import Store


def refresh(folder: Path) -> list[Path]:
    """Hide in `run`'s files the identifiers that reviewers have marked, once the store is swept.

    Returns the files that someone has edited, which are left as they are.
    """
    results, store = Results(folder), Store(folder)
    edited, hide = results.foreign(FILES), store.marks().hide
    paths = [folder / name for name in (TERMS, REPORT, MENTIONS, LETTERS)]
    modes = {p.name: p.stat().st_mode for p in paths if p.exists() and p not in edited}
    with results.replacing(modes, shared=()) as drafts:
        if TERMS in drafts:
            rows = read_table(folder / TERMS)
            terms = Table.from_rows(rows.names, (row.values() for _, row in rows))
            terms = Table(summary.censored_terms(terms.columns, hide))
            write_table(terms, drafts[TERMS], "csv", private=True)
        if REPORT in drafts:
            held = summary.summary_in((folder / REPORT).read_text("utf-8"))
            report = summary.report_page(summary.censored_summary(held, hide))
            write_page(drafts[REPORT], report, private=True)
        if MENTIONS in drafts:
            mentions = Output(drafts[MENTIONS], "csv", private=True)
            mentions.write(map(mentions.encode, store.batches()))
        if LETTERS in drafts:
            drawn = (letters.draw(tagged, store.remarks()["seed"]) for tagged in store.batches())
            page = letters.letters_page(reduce(letters.lowest, drawn, letters.Drawn()))
            write_page(drafts[LETTERS], page, private=True)
        for name, draft in drafts.items():
            draft.chmod(modes[name])
    return edited
