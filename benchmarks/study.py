"""The studies, choosing documents, bootstrapping and adapting."""

import csv
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import clinterm
from benchmarks.harness import Bench, show

MOST_WORDS = 80_000  # of each source; the paper's sources have 48,000 to 89,000 tokens
SEEDS = 6
SOURCES = {
    "MACCROBAT": "maccrobat",
    "Chia": "chia",
    "MedMentions": "medmentions",
    "MTSamples": "mtsamples",
}


def _micro(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if row["label"] == "micro"]


def _show_grid(rows: list[dict[str, str]], down: str) -> None:
    show("", *SOURCES)
    for name in dict.fromkeys(row[down] for row in rows):
        show(name, *(float(row["f1"]) for row in rows if row[down] == name))


def _sources(bench: Bench) -> dict[str, list[Any]]:
    """The four sources in three labels, also written where `_study` reads them."""
    from training.sources import source

    named = {name: source(bench.data, folder) for name, folder in SOURCES.items()}
    for name, documents in named.items():
        clinterm.convert(documents, bench.scratch / f"{name}.jsonl")
    return named


def _study(bench: Bench, kind: str, folder: str, *more: object) -> float:
    paths = [bench.scratch / f"{name}.jsonl" for name in SOURCES]
    where = "-o", bench.scratch / folder, "--most-words", MOST_WORDS, "--workers", 1
    return bench.clinterm("study", kind, *paths, *where, *more).cpu_seconds


def measure_published(bench: Bench) -> None:
    """the study of four public sources"""
    named = _sources(bench)
    _study(bench, "portability", "study", "--epochs", 6)
    _study(bench, "portability", "equal", "--epochs", 6, "--equal-sizes")
    _study(bench, "curve", "study", "--epochs", 6)
    for folder, tagger in (("study", "crf"), ("study", "dictionary"), ("equal", "crf")):
        show(f"{tagger}, {'equal sizes' if folder == 'equal' else 'all the text'}")
        rows = _micro(bench.scratch / folder / "portability.csv")
        _show_grid([row for row in rows if row["tagger"] == tagger], "training")
    _show_grid(_micro(bench.scratch / "study" / "curve.csv"), "training_words")
    profile = clinterm.study_corpus(named, most_words=MOST_WORDS)
    print(profile.tables["sources"], *profile.findings, sep="\n")


def measure_speed(bench: Bench) -> None:
    """portability and the curve on four public sources, beside python-crfsuite on the same runs"""
    named = _sources(bench)
    seconds = _study(bench, "portability", "study") + _study(bench, "curve", "study")
    theirs = _crfsuite_seconds(bench, named)
    show("CPU seconds: ours, python-crfsuite's, and their ratio", seconds, theirs, theirs / seconds)


def _crfsuite_seconds(bench: Bench, named: dict[str, list[Any]]) -> float:
    """From a sample of the study's runs, scaled by their share of all its training words."""
    import numpy as np

    from clinterm.study.curve import sizes
    from clinterm.study.portability import trials
    from clinterm.study.sources import Sources

    sources = Sources(named, most_words=MOST_WORDS)
    taggers = {each.members: each for each in trials(sources) if each.tagger == "crf"}
    curve = sizes(sources)
    runs = [run for each in taggers.values() for run in each.folds + each.others]
    runs += [run for each in curve.values() for run in each]
    distinct = {run.training.tobytes() + run.test.tobytes(): run for run in runs}.values()
    sample = [taggers[(3,)].folds[0], taggers[(1, 2)].folds[0]]  # a small run and a typical one
    training, test, found = (bench.scratch / f"{name}.jsonl" for name in ("train", "test", "found"))
    model, seconds = bench.scratch / "theirs.model", 0.0
    for run in sample:
        for path, chosen in ((training, run.training), (test, run.test)):
            documents = (sources.documents[at] for at in np.flatnonzero(chosen))
            known = [replace(d, spans=[s for s in d.spans if s.label != "?"]) for d in documents]
            clinterm.convert(known, path)
        seconds += bench.peer("crfsuite_tagger.py", "train", training, model).cpu_seconds
        seconds += bench.peer("crfsuite_tagger.py", "tag", test, model, found).cpu_seconds
    words, timed = (sum(sources.words[run.training].sum() for run in x) for x in (distinct, sample))
    show("runs, their training words, and those of the sample", len(distinct), words, timed)
    return float(seconds * words / timed)


def _bc5cdr(bench: Bench, *parts: str) -> list[Any]:
    folder = bench.data / "concepts" / "bc5cdr"
    return clinterm.read([folder / f"CDR_{part}Set.PubTator.txt" for part in parts])


def _f1(gold: Any, match: str = "exact", **given: Any) -> float:
    return clinterm.evaluate(gold, **given).scores[match]["micro"]["f1"]


def _choices(pool: list[Any]) -> dict[str, list[Any]]:
    """Ways to choose from a shuffled pool. `select` gets the texts alone."""
    by_id, plain = {each.id: each for each in pool}, [replace(each, spans=[]) for each in pool]

    def select(n: int, **options: Any) -> list[Any]:
        return [by_id[each.id] for each in clinterm.select(plain, n=n, **options)]

    best, rounds = select(70), select(20, by="vocabulary")
    for _ in range(2):
        rounds += select(25, annotated=rounds, models=clinterm.train(rounds))
    return {
        "100 at random": pool[:100],
        "70 at random": pool[:70],
        "70 by length": select(70, by="length"),
        "70 by vocabulary": select(70, by="vocabulary"),
        "70 by default": best,
        "50 by default": best[:50],
        "70 in three rounds, with a model of those so far": rounds,
    }


def measure_selection(bench: Bench) -> None:
    """F1 of `train` on the documents that `select` picks, over several seeds"""
    from training.sources import source

    reports = source(bench.data, "maccrobat")
    abstracts, test = _bc5cdr(bench, "Training", "Development"), _bc5cdr(bench, "Test")
    for name, documents, size in (("MACCROBAT", reports, 120), ("BC5CDR", abstracts, 500)):
        scores, words = defaultdict(list), defaultdict(list)
        for seed in range(SEEDS):
            shuffled = random.Random(seed).sample(documents, len(documents))
            gold = test if name == "BC5CDR" else shuffled[size:]
            for way, chosen in _choices(shuffled[:size]).items():
                scores[way].append(_f1(gold, model=clinterm.train(chosen, seed=seed)))
                words[way].append(sum(len(each.text.split()) for each in chosen))
        show(name, "F1", "less 100's", "its error", "words")
        for way, each in scores.items():
            gains = [a - b for a, b in zip(each, scores["100 at random"], strict=True)]
            show(
                way, fmean(each), fmean(gains), stdev(gains) / SEEDS**0.5, round(fmean(words[way]))
            )


def measure_bootstrapping(bench: Bench) -> None:
    """BC5CDR test F1 from MEDIC, MeSH and the training texts, beside lookup of the same lexicons"""
    from clinterm.lexicon.loading import load
    from clinterm.study.bootstrap import look_up
    from clinterm.text.corpus import Corpus

    medic, mesh = (bench.data / "vocabularies" / n for n in ("CTD_diseases.tsv.gz", "mesh.tsv"))
    chemicals = bench.scratch / "chemicals.csv"
    with mesh.open(encoding="utf-8") as table, chemicals.open("w", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("term", "label")]
            + [
                (term, "treatment")
                for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
                if "|D" in f"|{row['tree_numbers']}"
                for term in [row["name"], *row["synonyms"].split("|")]
            ]
        )
    labels = {"problem": "Disease", "treatment": "Chemical", "test": ""}
    texts, test = [each.text for each in _bc5cdr(bench, "Training")], _bc5cdr(bench, "Test")
    corpus = Corpus(test)
    show("", "lookup", "bootstrapped")
    for name, lexicons in (("MeSH's chemicals", [medic, chemicals]), ("all MeSH", [medic, mesh])):
        matches = look_up(corpus, list(map(load, lexicons)), labels.__getitem__)
        named = matches[matches.labels_among(["Disease", "Chemical"]) >= 0].without_overlaps()
        model = clinterm.train(texts, lexicons=lexicons, labels=labels)
        scores = _f1(test, predicted=corpus.annotated(named)), _f1(test, model=model)
        show(f"MEDIC and {name}", *scores)


def measure_adapting(bench: Bench) -> None:
    """F1 of the built-in model, of one from scratch, and of the built-in one adapted"""
    from training.sources import source

    folder, reports = bench.data / "concepts" / "mtsamples", source(bench.data, "maccrobat")
    for name, training, gold in (
        ("MTSamples, train.bio and valid.bio", folder / "train.bio", folder / "valid.bio"),
        ("MACCROBAT, 15 reports and the last 100", reports[:15], reports[-100:]),
    ):
        show(name, "exact F1", "overlap F1")
        for way, model in {
            "built in": "builtin",
            "from scratch": clinterm.train(training),
            "adapted": clinterm.train(training, start="builtin"),
        }.items():
            show(way, *(_f1(gold, match, model=model) for match in ("exact", "overlap")))
