"""Checked counts: how often their intervals cover the truth, with labelled answers as verdicts."""

import functools
from collections.abc import Iterator

import numpy as np

import clinterm
from benchmarks.find import answered, questions
from benchmarks.harness import Bench, show

TRIALS = 1000  # for each question
DESIGNS = ((1, 5), (10, 30), (100, 30))  # copies of each note, and the size of each sample


def measure_coverage(bench: Bench) -> None:
    """the share of 95% intervals that hold the truth, over all questions and for the worst"""
    from clinterm.review.estimates import Sample, total

    class Remembered(Sample):
        estimate = functools.cache(Sample.estimate)

    asked, random = list(_strata(bench)), np.random.default_rng(0)
    sizes, right = np.array(asked).sum(axis=0).T
    show("notes in the three strata", *sizes.tolist())
    show("of them truly yes", *right.tolist())
    show("questions, and with a yes in the rest", len(asked), sum(bool(x[2][1]) for x in asked))
    show("", "precision", "hits and near", "whole truth", "three samples")
    for copies, cards in DESIGNS:
        rates = []
        for strata in (copies * np.array(each) for each in asked):
            drawn = np.minimum(strata[:, 0], cards)
            yeses, sizes = strata[:, 1], strata[:, 0]
            covered = []
            for found in random.hypergeometric(yeses, sizes - yeses, drawn, (TRIALS, 3)):
                samples = list(map(Remembered, *np.array([sizes, found, drawn - found]).tolist()))
                corrected = total(samples[:2])
                estimates = samples[0].estimate(), corrected, corrected, total(samples)
                truths = yeses[0], yeses[:2].sum(), yeses.sum(), yeses.sum()
                covered.append(
                    [x.low <= y <= x.high for x, y in zip(estimates, truths, strict=True)]
                )
            rates.append(np.mean(covered, axis=0))
        show(f"{copies} copies, samples of {cards}", *np.mean(rates, axis=0).tolist())
        show("  the worst question", *np.min(rates, axis=0).tolist())
        flawed = [
            x
            for x, (hits, near, _) in zip(rates, asked, strict=True)
            if hits[0] - hits[1] or near[1]
        ]
        show(
            f"  the {len(flawed)} with a wrong hit or near miss", *np.mean(flawed, axis=0).tolist()
        )


def _strata(bench: Bench) -> Iterator[list[tuple[int, int]]]:
    """For each question, each stratum's notes and how many are a yes. The unsure are left out."""
    from clinterm.query.folder import Folder
    from clinterm.review.strata import Strata

    for name in ("notes", "eye-notes"):
        notes, path = answered(bench.data, name), bench.scratch / name
        clinterm.run([clinterm.Document(x["id"], x["text"]) for x in notes], path, workers=1)
        keys, texts = ([note[field] for note in notes] for field in ("id", "text"))
        with Folder(path) as folder:
            for query in questions(bench.data, name):
                counts = []
                for units in Strata(folder, query, False, keys, texts).units.values():
                    held = [notes[unit.numbers[0]] for unit in units]
                    said = [query in note["yes"] for note in held if query not in note["unsure"]]
                    counts.append((len(said), sum(said)))
                yield counts
