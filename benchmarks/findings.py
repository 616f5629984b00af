"""Findings of a physical examination, in clinicians' words: how many get their own HPO term.

findings.tsv is model-written. It is halved by term, and only the development half may be read
when the linker is changed: `python -m benchmarks.findings` lists that half's misses.
"""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import clinterm
from benchmarks.harness import Bench, show
from clinterm import Document, Span

HALVES = ("development", "test")


class Finding(NamedTuple):
    heading: str
    wording: str
    code: str
    term: str


def findings(half: str) -> Iterator[Finding]:
    lines = Path(__file__).with_suffix(".tsv").read_text("utf-8").splitlines()[1:]
    for row in csv.DictReader(lines, delimiter="\t"):
        if HALVES[zlib.crc32(row["code"].encode()) % 2] == half:
            for wording in row["wordings"].split("; "):
                yield Finding(row["heading"], wording, row["code"], row["term"])


def tagged(rows: list[Finding], *, headed: bool = True, **options: Any) -> list[list[Span]]:
    """The mentions of each finding, as a note of one line in which its wording is a span."""
    documents = []
    for number, row in enumerate(rows):
        start = f"{row.heading}: " * headed
        span = Span(len(start), len(start + row.wording), "problem")
        documents.append(Document(str(number), f"{start}{row.wording}.", [span]))
    return [list(each.spans) for each in clinterm.tag(documents, **options).documents]


def measure_wordings(bench: Bench) -> None:
    """Findings whose own HPO term is among their codes, and those that have only another."""
    show("", "wordings", "their term", "another")
    for half in HALVES:
        rows = list(findings(half))
        for name, options in (
            ("spans", {"keep_spans": True}),
            ("spans, threshold 0", {"keep_spans": True, "link_threshold": 0}),
            ("spans with no heading", {"keep_spans": True, "headed": False}),
            ("text", {}),
        ):
            codes = [
                {code for span in spans for code in span.codes or () if code.startswith("HP:")}
                for spans in tagged(rows, **options)
            ]
            right = sum(row.code in own for row, own in zip(rows, codes, strict=True))
            others = sum(map(bool, codes)) - right
            show(f"{half} half, {name}", len(rows), right / len(rows), others / len(rows))


if __name__ == "__main__":
    development = list(findings("development"))
    for row, (span,) in zip(development, tagged(development, keep_spans=True), strict=True):
        if row.code not in (span.codes or ()):
            print(row.heading, row.wording, row.term, span.name or "", span.link_score, sep="\t")
