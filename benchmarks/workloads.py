"""Large inputs, made from MTSamples."""

import gzip
import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.harness import Bench


def endless_notes(bench: Bench) -> Iterator[str]:
    """The notes over and over. Each pass is numbered, so that no two documents are the same."""
    with gzip.open(bench.data / "notes" / "mtsamples.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    return (f"{text}\nCopy {number}." for number in count() for text in texts)


def notes(bench: Bench, words: int) -> tuple[Path, int]:
    """A JSONL file of at least that many words, and how many it has."""
    path, written = bench.scratch / f"notes-{words}.jsonl", 0
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(endless_notes(bench)):
            print(json.dumps({"id": f"n{number}", "text": text}), file=file)
            written += len(text.split())
            if written >= words:
                break
    return path, written
