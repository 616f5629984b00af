import logging
import shutil
import sys
import textwrap
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clinterm.base.messages import log
from clinterm.cli import options

if TYPE_CHECKING:
    from clinterm.api.find import Answer
    from clinterm.base.table import Table

_SHOWN = 10  # rows
_EXAMPLES = """Some queries: "diabetes", "ICD10CM:E11", "current: statin", "HbA1c > 8 %", "cancer
except skin cancer", "glaucoma and not (current: timolol or allergy: timolol)". The qualifiers are
current: past: planned: allergy: family: possible: absent: left: and right:"""


def declare(commands: options.Commands) -> None:
    summary = "the documents or patients that a question picks, with evidence"
    parser = options.command(commands, "find", summary, _find)
    parser.epilog = _EXAMPLES
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that `run` wrote")
    # With nargs="?", argparse would refuse a query that comes after an option.
    query = parser.add_argument("query", metavar="QUERY", help="a question, in quotes")
    query.required = False
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="a file for all the rows")
    parser.add_argument("--format", help="the output's format, if not its extension's")
    parser.add_argument("--patients", action="store_true", help="count patients, not documents")
    parser.add_argument(
        "--by", metavar="COLUMN", help="split the count: a kept column, month or year"
    )
    parser.add_argument(
        "--queries", type=Path, metavar="FILE", help="a table of named queries, for a column each"
    )
    parser.add_argument(
        "--limit", type=options.positive, metavar="N", help=f"the most rows (printed: {_SHOWN})"
    )


def _find(**given: Any) -> None:
    from clinterm.api.find import find

    if "output" in given:
        answer = find(**given)
        if log.isEnabledFor(logging.INFO):
            print(*_summary(answer, given), sep="\n", file=sys.stderr)
        return
    given.setdefault("limit", _SHOWN)
    answer = find(**given)
    print(*_summary(answer, given), sep="\n")
    if answer.counts is not None:
        print("", *_aligned(answer.counts), sep="\n")
    elif len(answer):
        print("", *_rows(answer), sep="\n")
        if answer.count > len(answer):
            print(f"\nThese are the first {len(answer)}. To write them all, add: -o hits.csv")


def _summary(answer: "Answer", given: dict[str, Any]) -> list[str]:
    total = f"{answer.total:,} {answer.unit}{'s' * (answer.total != 1)}"
    # An unknown phrase has been warned of, and one screen need not show that twice.
    is_warned = "output" in given or sys.stdout.isatty()
    reading = (x for x in answer.reading if not (is_warned and "names no concept" in x))
    count = total if "queries" in given else f"{answer.count:,} of {total}"
    return [count, *(_wrapped(x, "  ") for x in reading)]


def _rows(answer: "Answer") -> Iterator[str]:
    for row in answer:
        yield _plain(row[answer.unit])
        sources = row["document"] if answer.unit == "patient" else None
        cells = (sources, row["concept"], row["status"], row["value"], row["evidence"])
        parts = zip_longest(*(cell.split("|") if cell else () for cell in cells))
        for *about, sentence in parts:
            yield _wrapped(f"{', '.join(filter(None, about))}: {sentence}", "  ")


def _aligned(table: "Table") -> list[str]:
    rows = [tuple(table.columns), *table.rows()]
    cells = [
        [f"{x:,}" if isinstance(x, int) else _plain(x or "(none)") for x in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    sides = [str.ljust] * (len(widths) - 2) + [str.rjust] * 2
    return [
        "  ".join(side(x, n) for side, x, n in zip(sides, row, widths, strict=True))
        for row in cells
    ]


def _wrapped(text: str, indent: str) -> str:
    width = shutil.get_terminal_size((100, 24)).columns
    return textwrap.fill(
        _plain(text), width, initial_indent=indent, subsequent_indent=f"{indent}  "
    )


def _plain(text: str) -> str:
    """A letter's control characters must not reach the terminal."""
    return " ".join("".join(x if x.isprintable() else " " for x in text).split())
