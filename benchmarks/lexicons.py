"""Lexicons: the accuracy of linking, and the speed of matching, linking and a very large build."""

import gzip
import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Bench, show, timed

NCBI = ("ncbi-disease", "NCBItrainset_corpus", "NCBIdevelopset_corpus", "NCBItestset_corpus")
CDR = ("bc5cdr", *(f"CDR_{part}Set.PubTator" for part in ("Training", "Development", "Test")))
NOTES, MESH, MEDIC = (
    "notes/mtsamples.jsonl.gz",
    "vocabularies/mesh.tsv",
    "vocabularies/CTD_diseases.tsv.gz",
)
UMLS_ROWS = 5_000_000


def _records(path: Path) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return list(map(json.loads, lines))


def _concepts(medic: Path) -> dict[str, set[str]]:
    """The MEDIC concepts that each id, main or alternative, can mean."""
    concepts = defaultdict(set)
    with gzip.open(medic, "rt", encoding="utf-8") as lines:
        for _, main, others, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            for code in filter(None, [main, *others.split("|")]):
                concepts[code].add(main)
    return concepts


def _among(codes: str | None, others: str | None, concepts: dict[str, set[str]]) -> bool:
    """Whether each of the codes means one of the others."""
    these, those = (
        [concepts.get(code, {code}) for code in (each or "").replace("+", "|").split("|")]
        for each in (codes, others)
    )
    return all(any(this & that for that in those) for this in these)


def measure_accuracy(bench: Bench) -> None:
    """Codes for the test sets' gold disease mentions, from MEDIC and the other two sets."""
    import clinterm

    concepts = _concepts(bench.data / MEDIC)
    lexicon, output = bench.scratch / "medic.lexicon", bench.scratch / "linked.jsonl"
    show("", "mentions", "given a code", "precision", "accuracy@1", "whole set")
    for folder, *names in (NCBI, CDR):
        *known, test = (bench.data / "concepts" / folder / f"{name}.txt" for name in names)
        bench.clinterm("lexicon", "build", bench.data / MEDIC, *known, "-o", lexicon)
        gold = [span for document in clinterm.read(test) for span in document.spans]
        for setting, option in (("threshold 0", ["--link-threshold", 0]), ("default", [])):
            options = ("--keep-spans", "--keep-identifiers", "--lexicon", lexicon, *option)
            bench.clinterm("tag", test, *options, "-o", output)
            spans = (span for record in _records(output) for span in record["spans"])
            pairs = [
                (span.get("code"), truth.code)
                for span, truth in zip(spans, gold, strict=True)
                if truth.code and truth.label != "Chemical"
            ]
            right = [(code, truth) for code, truth in pairs if _among(code, truth, concepts)]
            whole = sum(_among(truth, code, concepts) for code, truth in right)
            given, total = sum(1 for code, _ in pairs if code), len(pairs)
            shares = (given / total, len(right) / given, len(right) / total, whole / total)
            show(f"{folder}, {setting}", total, *shares)


def measure_matching(bench: Bench) -> None:
    """All of MeSH over MTSamples, tokenising included and loading not, beside PhraseMatcher."""
    lexicon, result = bench.scratch / "mesh.lexicon", bench.scratch / "seconds"
    bench.clinterm("lexicon", "build", bench.data / MESH, "-o", lexicon)
    words = sum(len(record["text"].split()) for record in _records(bench.data / NOTES))
    timed(sys.executable, "-m", __name__, bench.data / NOTES, lexicon, result)
    ours = float(result.read_text())
    bench.peer("spacy_matcher.py", bench.data / NOTES, bench.data / MESH, result)
    theirs = float(result.read_text())
    show("", "clinterm", "spaCy", "ratio")
    show("words a CPU second", f"{words / ours:,.0f}", f"{words / theirs:,.0f}", theirs / ours)


def _match(notes: Path, lexicon: Path, result: Path) -> None:
    """Our side of `measure_matching`, in a process of its own that has seen no word yet."""
    from clinterm.lexicon.loading import load
    from clinterm.text.corpus import Corpus

    texts, matcher = [record["text"] for record in _records(notes)], load(lexicon).exact
    matcher.match(Corpus(["This loads the kernels."]))
    start = time.process_time()
    for first in range(0, len(texts), 300):
        matcher.match(Corpus(texts[first : first + 300]))
    result.write_text(str(time.process_time() - start))


def measure_linking(bench: Bench) -> None:
    """What linking to the built-in lexicon adds to tagging MTSamples, and how much it links."""
    output = bench.scratch / "tagged.jsonl"
    bench.clinterm("lexicon", "lookup", "gout")  # compiles what a first run does
    without = bench.clinterm("tag", bench.data / NOTES, "--no-link", "-o", output)
    linked = bench.clinterm("tag", bench.data / NOTES, "-o", output)
    show("CPU seconds without linking, and with it", without.cpu_seconds, linked.cpu_seconds)
    spans = [span for record in _records(output) for span in record["spans"]]
    for label in ("problem", "test", "treatment"):
        coded = [bool(span.get("code")) for span in spans if span["label"] == label]
        show(f"{label} mentions, and the share given a code", len(coded), sum(coded) / len(coded))


def _write_umls(folder: Path, mesh: Path) -> None:
    """MeSH's names, then names of two to seven of their words; three rows to a concept."""
    choose = random.Random(0)
    rows = (row.split("\t") for row in mesh.read_text("utf-8").splitlines()[1:])
    names = [name for row in rows for name in [row[1], *row[2].split("|")] if name]
    words = " ".join(names).split()
    with (
        (folder / "MRCONSO.RRF").open("w", encoding="utf-8") as atoms,
        (folder / "MRSTY.RRF").open("w", encoding="utf-8") as types,
    ):
        for row in range(UMLS_ROWS):
            made_up = " ".join(choose.choices(words, k=choose.randint(2, 7)))
            concept, name = f"C{row // 3:07}", names[row] if row < len(names) else made_up
            marks = "S|L|VO|S|N" if row % 3 else "P|L|PF|S|Y"
            atoms.write(f"{concept}|ENG|{marks}|A{row}||||MSH|PT|{row}|{name}|0|N||\n")
            if not row % 3:
                types.write(f"{concept}|T{choose.randint(20, 130):03}|A1|A type|AT{row}||\n")


def measure_umls(bench: Bench) -> None:
    """A made-up MRCONSO of five million rows: building it, opening it and tagging with it."""
    lexicon, output = bench.scratch / "umls.lexicon", bench.scratch / "tagged.jsonl"
    _write_umls(bench.scratch, bench.data / MESH)
    built = bench.clinterm("lexicon", "build", bench.scratch / "MRCONSO.RRF", "-o", lexicon)
    size = lexicon.stat().st_size / (1 << 20)
    show("build: CPU seconds, peak MB, file MB", built.cpu_seconds, built.megabytes, size)
    bench.clinterm("lexicon", "lookup", "gout")
    show("CPU seconds", "built-in", "UMLS")
    for what, command in (
        ("one lookup", ("lexicon", "lookup", "gout")),
        ("tagging MTSamples", ("tag", bench.data / NOTES, "-o", output)),
    ):
        costs = (bench.clinterm(*command, "--lexicon", each) for each in ("builtin", lexicon))
        show(what, *(cost.cpu_seconds for cost in costs))


if __name__ == "__main__":
    _match(*map(Path, sys.argv[1:]))
