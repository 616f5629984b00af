"""The report's size."""

import json
from itertools import islice

from benchmarks.harness import Bench, show
from benchmarks.workloads import notes

LETTERS, WORDS, STEP = 29_000, 150, 42


def measure_size(bench: Bench) -> None:
    """report.html for 29,000 overlapping stretches of the notes, three to a patient."""
    with notes(bench, LETTERS * STEP + WORDS)[0].open(encoding="utf-8") as lines:
        words = " ".join(json.loads(line)["text"] for line in lines).split(" ")
    source, results = bench.scratch / "letters.jsonl", bench.scratch / "results"
    with source.open("w", encoding="utf-8") as file:
        for number, start in enumerate(islice(range(0, len(words), STEP), LETTERS)):
            text = " ".join(words[start : start + WORDS])
            print(json.dumps({"patient": f"P{number // 3}", "text": text}), file=file)
    bench.clinterm("run", source, "-o", results, "--patient-column", "patient")
    show("report.html, MB", (results / "report.html").stat().st_size / 1e6)
