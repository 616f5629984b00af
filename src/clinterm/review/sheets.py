"""The voting sheet, for a clinician at another desk: out as a workbook, and back as votes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter

from clinterm.base.errors import ClintermError
from clinterm.formats.tables import read_table
from clinterm.mining.votes import ANSWERS
from clinterm.review.terms import Terms
from clinterm.store.work import NO, SKIP, YES, Ballot

NEW, REPLACES, SAME = "new", "replaces", "same"

# A row with a label but no vote is a yes, as a label's key is on the page.
_VOTES = {word: YES if yes else NO for word, yes in ANSWERS.items()} | {SKIP: SKIP, "": YES}
_WIDTHS = {"term": 34, "vote": 9, "label": 13, "examples": 95, "reviewer": 18}
_PROMPTS = {
    "vote": "Is this a clinical term? Choose yes, no or skip, or leave it empty.",
    "label": "Optional: what kind of term it is.",
}


def write_sheet(path: Path, terms: list[dict[str, Any]], reviewer: str, labels: list[str]) -> None:
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Votes")
        heading = book.add_format({"bold": True, "bottom": 1})
        given = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        asked = book.add_format({"valign": "top", "bg_color": "#FFF8DC", "border": 4})
        for column, (name, width) in enumerate(_WIDTHS.items()):
            sheet.set_column(column, column, width)
            sheet.write_string(0, column, name, heading)
            if name in _PROMPTS:
                choices = [YES, NO, SKIP] if name == "vote" else labels
                rule = {"validate": "list", "source": choices, "input_message": _PROMPTS[name]}
                sheet.data_validation(1, column, len(terms), column, rule)
        for row, term in enumerate(terms, 1):
            examples = "\n".join(f"“{example}”" for example in term["examples"])
            for column, cell in enumerate([term["term"], "", "", examples, reviewer]):
                if cell:
                    sheet.write_string(row, column, cell, given)
                else:
                    sheet.write_blank(row, column, None, asked)
        sheet.freeze_panes(1, 0)


class Row(NamedTuple):
    """What reading a row of the sheet would do."""

    line: int
    term: str
    effect: str  # NEW, REPLACES or SAME, or else why the row is left out
    ballot: Ballot | None = None
    earlier: Ballot | None = None


class Preview(NamedTuple):
    rows: list[Row]
    named: list[str]  # the reviewers that the sheet itself names

    def changes(self, replace: bool) -> list[tuple[Ballot, Ballot | None]]:
        """A vote that is stored may well be newer than the sheet, so it stays unless `replace`."""
        effects = (NEW, REPLACES) if replace else (NEW,)
        return [(x.ballot, x.earlier) for x in self.rows if x.ballot and x.effect in effects]


def read_sheet(path: Path, typed: str, terms: Terms, labels: Sequence[str]) -> Preview:
    """From any table of votes. The `typed` name replaces the sheet's, unless that has several."""
    table = read_table(path, expected=("term", "vote"))
    if not {"term", "vote"} <= set(table.names):
        raise ClintermError(f"{path} needs columns named term and vote.")
    filled = [(line, cells) for line, cells in table if cells["vote"] or cells.get("label")]
    if not filled:
        raise ClintermError(f"{path} has no votes: its column named vote is empty.")
    names = [" ".join(cells.get("reviewer", "").split()) for _, cells in filled]
    spelt = {name.casefold(): name for name in names if name}
    named = sorted(spelt.values())
    only = typed or "".join(named) if len(named) < 2 else ""
    names = [only or spelt.get(name.casefold(), typed) for name in names]
    if not all(names):
        raise ClintermError(f"{path} does not say who voted. Give the clinician's name first.")
    listed = terms.listed.terms_of([cells["term"] for _, cells in filled])
    rows: dict[object, Row] = {}
    for (line, cells), term, name in zip(filled, listed, names, strict=True):
        row = _row(line, term, name, cells, terms, labels)
        rows[(term, name) if row.ballot else line] = row  # a reviewer's last word on it counts
    return Preview(list(rows.values()), named)


def _row(
    line: int, term: str, name: str, cells: dict[str, str], terms: Terms, labels: Sequence[str]
) -> Row:
    vote, written = _VOTES.get(cells["vote"].lower()), cells.get("label", "").casefold()
    label = next((each for each in labels if each.casefold() == written), None)
    if term not in terms.listed.rows:
        return Row(line, term, "it is not a listed term, and may have been edited")
    if not vote:
        return Row(line, term, "the vote is not yes, no or skip")
    if written and not label and vote == YES:
        return Row(line, term, f"the label is none of {', '.join(labels)}")
    earlier = terms.ballot_of(name, term)
    ballot = terms.ballot(term, name, vote, label or (earlier.label if earlier else None))
    if earlier and (earlier[2:] == ballot[2:] or vote == SKIP):
        return Row(line, term, SAME, ballot, earlier)
    # Nothing is lost when a skip gives way to a vote, or a bare yes gains a label.
    adds = not earlier or earlier.vote == SKIP or earlier[2:4] == (vote, None)
    return Row(line, term, NEW if adds else REPLACES, ballot, earlier)
