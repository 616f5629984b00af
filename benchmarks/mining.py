"""Term mining: accuracy on ACTER and on other biomedical text, the genetic algorithm, and speed."""

import random
import statistics
import time
from collections.abc import Collection

import clinterm
from benchmarks.harness import Bench, show
from benchmarks.workloads import notes

VOTES = 500


def acter(bench: Bench, domain: str):
    folder = bench.data / "terms" / "acter" / domain
    lines = (folder / f"{domain}_en_terms.tsv").read_text("utf-8").splitlines()
    return folder / "texts", {line.split("\t")[0] for line in lines}


def expanded(terms) -> list[str]:
    """Every variant in lower case, in the order of the ranks."""
    return list(dict.fromkeys(v for each in terms["variants"] for v in each.lower().split("|")))


def f1(listed: list[str], gold: Collection[str]) -> float:
    """Of the list cut at the gold list's size."""
    cut = listed[: len(gold)]
    return 2 * sum(term in gold for term in cut) / (len(cut) + len(gold))


def report(what: str, terms, gold: Collection[str]) -> None:
    listed = expanded(terms)
    show(what, f1(listed, gold), sum(term in gold for term in listed[:500]) / 500, len(listed))


def sampled_votes(terms, gold: set[str], seed: int, count: int = VOTES) -> list:
    from clinterm.mining.votes import Vote

    rows = random.Random(seed).sample(list(terms), count)
    return [
        Vote(row["term"], "", not gold.isdisjoint(row["variants"].lower().split("|")))
        for row in rows
    ]


def measure_acter(bench: Bench) -> None:
    """F1 at the gold list's size, precision in the top 500, and the list's length."""
    from clinterm.mining.methods import METHODS

    texts, gold = acter(bench, "htfl")
    report("htfl, default", terms := clinterm.mine(texts), gold)
    listed = expanded(terms)
    show("htfl, at its own cut", 2 * len(gold.intersection(listed)) / (len(listed) + len(gold)))
    for method in METHODS:
        report(
            f"htfl, --all --method {method}", clinterm.mine(texts, method=method, all=True), gold
        )
    for domain in ("htfl", "corp", "equi", "wind"):
        texts, gold = acter(bench, domain)
        for method in ("ensemble", "paper"):
            terms = clinterm.mine(texts, method=method, filter=False, all=True)
            report(f"{domain}, --all --no-filter --method {method}", terms, gold)


def measure_biomedical(bench: Bench) -> None:
    """The same on MedMentions abstracts and model-labelled letters that nothing was fitted on."""
    from training import term_corpora as corpora

    types = corpora.medical_types(bench.data)
    abstracts = [corpora.relabelled(each, types) for each in corpora.abstracts(bench.data)[2]]
    for name, documents in (
        ("MedMentions", abstracts),
        ("letters", corpora.clinic_letters("test")),
    ):
        gold = corpora.term_list(documents)
        report(f"{name}, default", clinterm.mine(documents), gold)
        report(f"{name}, --all", clinterm.mine(documents, all=True), gold)
        report(
            f"{name}, --all --method paper",
            clinterm.mine(documents, method="paper", all=True),
            gold,
        )


def measure_votes(bench: Bench) -> None:
    """F1 on htfl with 500 random votes; then on the unvoted terms, before and after. Five seeds."""
    texts, gold = acter(bench, "htfl")
    accepted, everything = clinterm.mine(texts), clinterm.mine(texts, all=True)
    for name, pool in (
        ("the accepted terms", accepted),
        ("the first 5,000 candidates", everything.take(range(5000))),
        ("all candidates", everything),
    ):
        figures = []
        for seed in range(5):
            votes = sampled_votes(pool, gold, seed)
            after = clinterm.mine(texts, votes=votes, all=True)
            named = {vote.term for vote in votes}
            voted = set(
                expanded(pool.take(r for r, term in enumerate(pool["term"]) if term in named))
            )
            unvoted = (
                [t for t in expanded(each) if t not in voted] for each in (everything, after)
            )
            figures.append(
                [f1(expanded(after), gold), *(f1(each, gold - voted) for each in unvoted)]
            )
        show(f"votes on {name}", *map(statistics.mean, zip(*figures, strict=True)))


def measure_genetic(bench: Bench) -> None:
    """The full budget on 4,000 of htfl's terms, against a grid of 125,751 weights."""
    import numpy as np

    from clinterm.mining.genetic import Universe, evolve
    from clinterm.mining.methods import PAPER_WEIGHTS

    texts, gold = acter(bench, "htfl")
    terms = clinterm.mine(texts, method="paper", filter=False, all=True)
    terms = terms.take(random.Random(0).sample(range(len(terms)), 4000))
    valid = np.array([not gold.isdisjoint(each.lower().split("|")) for each in terms["variants"]])
    universe = Universe(np.array([terms[name] for name in PAPER_WEIGHTS]).T, valid)
    grid = np.array([(a, b, 500 - a - b) for a in range(501) for b in range(501 - a)]) / 500
    best_of_grid = float(universe.score(grid).f.max())
    start = time.process_time()
    evolution = evolve(universe)
    show("CPU seconds for 100 runs of 100 organisms, 200 generations", time.process_time() - start)
    alone = float(universe.score(np.eye(3)).f.max())
    figures = (evolution.fitness, best_of_grid, alone)
    show("F: genetic algorithm, grid, best ranker alone", *(f"{each:.4f}" for each in figures))


def measure_speed(bench: Bench) -> None:
    """`mine` on all of MTSamples beside YAKE: words a second, and peak megabytes."""
    path, words = notes(bench, 1_190_000)
    small, _ = notes(bench, 2_000)
    bench.clinterm("mine", small, "-o", bench.scratch / "warm.csv")
    ours = bench.clinterm("mine", path, "-o", bench.scratch / "terms.csv", "--workers", 1)
    peer = bench.peer("yake_terms.py", path, bench.scratch / "yake.txt")
    for name, cost in (("clinterm", ours), ("YAKE", peer)):
        show(name, f"{words / cost.seconds:,.0f}", f"{cost.megabytes:,.0f}")
    show(
        "times as fast: by the clock, by CPU time",
        peer.seconds / ours.seconds,
        peer.cpu_seconds / ours.cpu_seconds,
    )
