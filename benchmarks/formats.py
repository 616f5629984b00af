"""Reading and writing."""

import gzip
import json
import shutil
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import Bench, show

LETTERS = 3000
EXAMPLES = Path(__file__).parent.parent / "examples" / "letters"


def measure_word_letters(bench: Bench) -> None:
    """From a folder of .docx letters to JSONL, beside python-docx and docx2txt."""
    folder = bench.scratch / "word"
    folder.mkdir()
    for number, letter in enumerate(islice(cycle(sorted(EXAMPLES.glob("*.docx"))), LETTERS)):
        shutil.copy(letter, folder / f"{number}.docx")
    output = bench.scratch / "word.jsonl"
    ours = bench.clinterm("convert", folder, "-o", output)
    show("", "letters/s", "MB", "our speed")
    show("clinterm", round(LETTERS / ours.seconds), round(ours.megabytes))
    for library in ("python-docx", "docx2txt"):
        peer = bench.peer("read_word.py", library, folder, output)
        rate, ratio = round(LETTERS / peer.seconds), peer.seconds / ours.seconds
        show(library, rate, round(peer.megabytes), f"{ratio:.1f}x")


def measure_streaming(bench: Bench) -> None:
    """Time and memory to convert MTSamples from JSONL to CSV, 4 and 40 times over."""
    with gzip.open(bench.data / "notes" / "mtsamples.jsonl.gz", "rt", encoding="utf-8") as file:
        lines = [json.dumps({"text": json.loads(line)["text"]}) + "\n" for line in file]
    show("", "seconds", "MB")
    for times in (4, 40):
        source = bench.scratch / "notes.jsonl"
        with source.open("w") as file:
            file.writelines(lines * times)
        cost = bench.clinterm("convert", source, "-o", bench.scratch / "notes.csv")
        show(f"{times} times", cost.seconds, round(cost.megabytes))
