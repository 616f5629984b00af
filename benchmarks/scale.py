"""From one letter to an archive: start-up, growth and workers."""

import json
import os
import shutil
import sys
import textwrap
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from benchmarks.formats import EXAMPLES
from benchmarks.harness import Bench, show, timed
from benchmarks.run import LETTERS
from benchmarks.workloads import endless_notes

OUTPUTS = {"convert": "a.jsonl", "deid": "b.jsonl", "tag": "c.csv", "mine": "d.csv", "run": "e"}


def _letters(bench: Bench, count: int) -> Path:
    """Letters of about 120 words, as JSONL. A longer file begins with the letters of a shorter."""
    path = bench.scratch / f"{count}.jsonl"
    texts = (piece for note in endless_notes(bench) for piece in textwrap.wrap(note, 860))
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(islice(texts, count)):
            print(json.dumps({"text": f"Our ref: L{number:06}\n\n{text}"}), file=file)
    return path


def measure_start(bench: Bench) -> None:
    """seconds for one letter: the very first run, then each command and verb with warm caches"""
    letter, notes = EXAMPLES / "letter-01.txt", EXAMPLES.parent / "annotated" / "notes.jsonl"
    empty = {name: str(bench.scratch / name) for name in ("CLINTERM_CACHE", "NUMBA_CACHE_DIR")}
    with patch.dict(os.environ, empty):
        show("first run", bench.clinterm("run", letter, "-o", bench.scratch / "first").seconds)
    show("", "command", "API")
    show("--help", timed(sys.executable, "-m", "clinterm", "--help").seconds)
    jobs = {name: (letter, bench.scratch / output) for name, output in OUTPUTS.items()}
    jobs["train"] = notes, bench.scratch / "model"
    for name, (source, output) in jobs.items():
        verb = {"tag": "tag_to_file", "deid": "deidentify_to_file"}.get(name, name)
        call = f"import clinterm; clinterm.{verb}({str(source)!r}, {str(output)!r})"
        command = min(bench.clinterm(name, source, "-o", output).seconds for _ in range(3))
        show(name, command, min(timed(sys.executable, "-c", call).seconds for _ in range(2)))
    for arguments in (
        ("evaluate", notes, "--model", "builtin"),
        ("select", letter, "-n", 1, "-o", bench.scratch / "chosen.jsonl"),
        ("lexicon", "lookup", "dry eyes"),
    ):
        show(arguments[0], min(bench.clinterm(*arguments).seconds for _ in range(3)))


def measure_growth(bench: Bench) -> None:
    """29,232 letters as text, and ten times as many, with one worker"""
    sources = _letters(bench, LETTERS), _letters(bench, 10 * LETTERS)
    show("", "seconds", "ten times", "ratio", "MB", "ten times")
    for name, output in OUTPUTS.items():
        small, large = (
            bench.clinterm(name, source, "-o", bench.scratch / output, "--workers", 1)
            for source in sources
        )
        seconds = small.seconds, large.seconds, large.seconds / small.seconds
        show(name, *seconds, round(small.megabytes), round(large.megabytes))


def measure_workers(bench: Bench) -> None:
    """one worker on one core, and two on two, on 146,160 letters"""
    source = _letters(bench, 5 * LETTERS)
    show("", "one", "two", "ratio")
    for name in ("tag", "mine"):
        job = name, source, "-o", bench.scratch / OUTPUTS[name]
        one, two = (bench.clinterm(*job, "--workers", n, cores=n).seconds for n in (1, 2))
        show(name, one, two, one / two)


def measure_run_workers(bench: Bench) -> None:
    """`run` with one worker on one core, and two on two, on 146,160 letters"""
    source, folder, seconds = _letters(bench, 5 * LETTERS), bench.scratch / "results", []
    bench.clinterm("run", EXAMPLES, "-o", bench.scratch / "warm")
    for n in (1, 2):
        seconds.append(bench.clinterm("run", source, "-o", folder, "--workers", n, cores=n).seconds)
        shutil.rmtree(folder)
    one, two = seconds
    show("seconds on one and on two, and the ratio", one, two, one / two)


def measure_more_letters(bench: Bench) -> None:
    """`run`, and `run` into the same folder with 1% more letters at the end; one worker"""
    bench.clinterm("run", EXAMPLES, "-o", bench.scratch / "warm")
    show("", "first", "again", "share")
    for count in (LETTERS // 3, LETTERS):
        job = "-o", bench.scratch / f"run-{count}", "--workers", 1
        first, again = (
            bench.clinterm("run", _letters(bench, each), *job).seconds
            for each in (count, count + count // 100)
        )
        show(f"{count:,} letters", first, again, again / first)
