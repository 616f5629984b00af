"""`tag` beside another version of clinterm: the one that `--other-clinterm` names."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from benchmarks.formats import EXAMPLES
from benchmarks.harness import Bench, show, timed
from benchmarks.tagging import BARE
from benchmarks.workloads import notes

_RUNS = 3


def _other(bench: Bench, other: Path, *arguments: object) -> float:
    """The other version has a cache of its own, and never sees this one's source."""
    source = str(other.resolve() / "src") if other.is_dir() else ""
    with patch.dict(os.environ, PYTHONPATH=source, CLINTERM_CACHE=str(bench.scratch / "cache")):
        python = sys.executable if source else other
        return timed(python, "-m", "clinterm", *arguments, "--quiet").cpu_seconds


def measure_tag(bench: Bench) -> None:
    """CPU seconds of `tag` on one core, the least of three runs taken in turn"""
    if not (other := bench.other_clinterm):
        show("skipped: give --other-clinterm")
        return
    letter, real = EXAMPLES / "letter-01.txt", bench.data / "notes" / "mtsamples.jsonl.gz"
    model = bench.scratch / "small.model"
    _other(bench, other, "train", EXAMPLES.parent / "annotated" / "notes.jsonl", "-o", model)
    jobs = {
        "one letter": (letter, "csv"),
        "MTSamples, to CSV": (real, "csv"),
        "MTSamples, to JSONL": (real, "jsonl"),
        "MTSamples, a trained model alone": (real, "jsonl", "--model", model, *BARE),
        # Repeats flatter both, as each wording is linked only once.
        "MTSamples repeated to five million words": (notes(bench, 5_000_000)[0], "csv"),
    }
    show("", "this", "the other", "speed ratio")
    for name, (source, suffix, *options) in jobs.items():
        job = "tag", source, "-o", bench.scratch / f"found.{suffix}", "--workers", 1, *options
        runs = [
            (bench.clinterm(*job).cpu_seconds, _other(bench, other, *job)) for _ in range(_RUNS)
        ]
        ours, theirs = map(min, zip(*runs, strict=True))
        show(name, ours, theirs, theirs / ours)
