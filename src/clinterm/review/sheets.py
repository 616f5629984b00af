"""The voting sheet, for a clinician at another desk: out as a workbook, and back as votes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from clinterm.base.errors import ClintermError
from clinterm.formats.tables import read_table
from clinterm.mining.votes import read_votes
from clinterm.store.work import NO, YES, Ballot

_WIDTHS = {"term": 34, "vote": 9, "label": 13, "examples": 95, "reviewer": 18}
_PROMPTS = {
    "vote": "Is this a clinical term? Choose yes or no, or leave it empty to skip it.",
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
                choices = [YES, NO] if name == "vote" else labels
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


def read_sheet(path: Path, reviewer: str, labels: Sequence[str]) -> list[Ballot]:
    """From any table of votes. Those that name no reviewer are `reviewer`'s."""
    votes, known = read_votes([path]), {label.casefold(): label for label in labels}
    if not votes:
        raise ClintermError(f"{path} has no votes: its column named vote is empty.")
    if not reviewer and not all(vote.reviewer for vote in votes):
        raise ClintermError(f"{path} does not say who voted. Give the clinician's name first.")
    chosen = {
        (row["term"], row.get("reviewer", "")): known.get(row.get("label", "").casefold())
        for _, row in read_table(path, expected=("term", "vote"))
    }
    return [
        Ballot(
            term, name or reviewer, YES if yes else NO, chosen.get((term, name)) if yes else None
        )
        for term, name, yes in votes
    ]
