"""`find`: how right its answers are, and how fast."""

import csv
import gzip
import json
from collections import Counter
from pathlib import Path

import clinterm
from benchmarks.harness import Bench, show
from benchmarks.run import LETTERS
from benchmarks.scale import _letters

QUERIES = (
    "diabetes",
    "cancer except skin cancer",
    "weight > 200 lb",
    "ICD10CM:E11",
    "type 2 diabetes and (current: metformin or current: insulin) and not cancer",
    "wobbly thing",  # it names no concept
)


def answered(data: Path, name: str) -> list[dict]:
    """A set's notes, each with its text and answers."""
    with (data / "answers" / f"{name}.jsonl").open(encoding="utf-8") as lines:
        notes = list(map(json.loads, lines))
    with gzip.open(data / "notes" / "mtsamples.jsonl.gz") as lines:
        texts = {str(note["id"]): note["text"] for note in map(json.loads, lines)}
    return [{"text": texts.get(note["id"])} | note for note in notes]


def questions(data: Path, name: str) -> list[str]:
    with (data / "answers" / "questions.tsv").open(encoding="utf-8") as lines:
        return [row["query"] for row in csv.DictReader(lines, delimiter="\t") if row["set"] == name]


def measure_answers(bench: Bench) -> None:
    """from the raw notes to each question's notes, with default settings"""
    show("", "precision", "recall", "F1", "right notes")
    for name in ("notes", "eye-notes"):
        notes, folder = answered(bench.data, name), bench.scratch / name
        clinterm.run([clinterm.Document(x["id"], x["text"]) for x in notes], folder)
        asked = questions(bench.data, name)
        sheet = clinterm.find(folder, {query: query for query in asked})
        picked = {row["document"]: row for row in sheet}
        for part, kept in (("all", notes), ("held out", held_out(notes))):
            pairs = Counter(
                (picked[note["id"]][query], query in note["yes"])
                for note in kept
                for query in asked
                if query not in note["unsure"]
            )
            right = pairs[True, True]
            found, wanted = right + pairs[True, False], right + pairs[False, True]
            scores = right / found, right / wanted, 2 * right / (found + wanted)
            show(f"{name}, {part} ({len(kept)})", *scores, wanted)


def held_out(notes: list[dict]) -> list[dict]:
    """Every third note. Nothing was mended from their errors."""
    return notes[2::3]


def measure_speed(bench: Bench) -> None:
    """seconds for a query over 292,320 letters, as a whole process on one core"""
    folder = bench.scratch / "results"
    clinterm.run(_letters(bench, 10 * LETTERS), folder)
    show("", "printed", "to a CSV file")
    for query in QUERIES:
        seconds = (
            min(bench.clinterm("find", folder, query, *output).seconds for _ in range(3))
            for output in ((), ("-o", bench.scratch / "hits.csv"))
        )
        show(query[:58], *seconds)
