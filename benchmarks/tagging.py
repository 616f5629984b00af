"""The taggers: accuracy on the public test sets, and speed beside python-crfsuite."""

import functools
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import clinterm
from benchmarks.harness import Bench, show
from benchmarks.workloads import notes
from clinterm.tagging.settings import ALGORITHMS
from clinterm.tagging.templates import GROUPS

BARE = ("--no-context", "--no-link", "--keep-identifiers")


class Task(NamedTuple):
    training: list[str]
    development: str
    test: str
    lexicons: list[str]
    labels: list[str]


TASKS = {
    "NCBI-disease": Task(
        ["ncbi-disease/NCBItrainset_corpus.txt"],
        "ncbi-disease/NCBIdevelopset_corpus.txt",
        "ncbi-disease/NCBItestset_corpus.txt",
        ["CTD_diseases.tsv.gz"],
        ["*=Disease"],
    ),
    "BC5CDR": Task(
        ["bc5cdr/CDR_TrainingSet.PubTator.txt"],
        "bc5cdr/CDR_DevelopmentSet.PubTator.txt",
        "bc5cdr/CDR_TestSet.PubTator.txt",
        ["CTD_diseases.tsv.gz", "mesh.tsv"],
        [],
    ),
    "BC2GM": Task(["bc2gm/train"], "", "bc2gm/test", [], []),
}


def _read(bench: Bench, task: Task, *names: str) -> list[Any]:
    paths = [bench.data / "concepts" / name for name in names if name]
    return list(clinterm.read(paths, labels=task.labels))


def _lexicons(bench: Bench, task: Task) -> list[Path]:
    return [bench.data / "vocabularies" / name for name in task.lexicons]


def _f1(*documents: Any, match: str = "exact", **options: Any) -> float:
    return clinterm.evaluate(*documents, **options).scores[match]["micro"]["f1"]


def _official_f1(folder: Path, documents: list[Any]) -> float:
    """BioCreative II's score: a mention is also found by an overlapping alternative to it."""

    def listed(name: str) -> dict[str, set[tuple[int, ...]]]:
        spans = defaultdict(set)
        for line in (folder / name).read_text("utf-8").splitlines():
            sentence, offsets, _ = line.split("|", 2)
            spans[sentence].add(tuple(map(int, offsets.split())))
        return spans

    gold, alternatives = listed("GENE.eval"), listed("ALTGENE.eval")
    tp = fp = fn = 0
    for document in documents:
        before = [len("".join(document.text[:at].split())) for at in range(len(document.text) + 1)]
        found = {(before[span.start], before[span.end] - 1) for span in document.spans}
        accepted = found & alternatives[document.id]
        hits = sum(
            (start, end) in found or any(a <= end and start <= b for a, b in accepted)
            for start, end in gold[document.id]
        )
        tp, fn = tp + hits, fn + len(gold[document.id]) - hits
        fp += len(found - gold[document.id] - accepted)
    return 2 * tp / (2 * tp + fp + fn)


def measure_accuracy(bench: Bench) -> None:
    """test F1 of each algorithm, trained on training and development sets"""
    show("", *TASKS, "official")
    for algorithm in ALGORITHMS:
        scores = []
        for task in TASKS.values():
            training = _read(bench, task, *task.training, task.development)
            model = clinterm.train(training, algorithm=algorithm, lexicons=_lexicons(bench, task))
            test = _read(bench, task, task.test)
            scores.append(_f1(test, model=model))
        found = clinterm.tag(test, models=model, context=False, link=False, keep_identifiers=True)
        show(algorithm, *scores, _official_f1(bench.data / "concepts" / task.test, found.documents))


def measure_start(bench: Bench) -> None:
    """F1 on diseases when training starts from a model of other sources"""
    ncbi, bc5cdr = TASKS["NCBI-disease"], TASKS["BC5CDR"]._replace(labels=["Chemical="])
    diseases = ["T019,T020,T037,T046,T047,T048,T049,T184,T190,T191=Disease", "*="]
    medmentions = clinterm.read(bench.data / "concepts" / "medmentions", labels=diseases)
    lexicons = _lexicons(bench, ncbi)
    show("", "afresh", "started")
    for name, task, other in (("NCBI-disease", ncbi, bc5cdr), ("BC5CDR's diseases", bc5cdr, ncbi)):
        sources = _read(bench, other, *other.training, other.development) + medmentions
        start = clinterm.train(sources, lexicons=lexicons)
        for split, more in (("development", ""), ("test", task.development)):
            training = _read(bench, task, *task.training, more)
            gold = _read(bench, task, getattr(task, split))
            afresh = clinterm.train(training, lexicons=lexicons)
            started = clinterm.train(training, start=start)
            show(f"{name}, {split}", _f1(gold, model=afresh), _f1(gold, model=started))


def measure_ablation(bench: Bench) -> None:
    """development F1 of the default, with one thing changed"""
    changes: dict[str, dict[str, Any]] = {
        "default": {},
        "no lexicon given": {"lexicons": []},
        **{f"without {group}": {"without": [group]} for group in GROUPS},
        "without rules": {"rules": []},
        "BIO": {"scheme": "bio"},
        "a chain for each label": {"per_label": True},
        "window 2, 1": {"window": (2, 1)},
    }
    tasks = {name: task for name, task in TASKS.items() if task.development}
    show("", *tasks)
    for name, change in changes.items():
        scores = []
        for task in tasks.values():
            options = {"lexicons": _lexicons(bench, task)} | change
            model = clinterm.train(_read(bench, task, *task.training), **options)
            scores.append(_f1(_read(bench, task, task.development), model=model))
        show(name, *scores)


def measure_crfsuite(bench: Bench) -> None:
    """test F1 and training time beside python-crfsuite, with no lexicon given"""
    peer = functools.partial(bench.peer, "crfsuite_tagger.py")
    training, test, found = (bench.scratch / f"{name}.jsonl" for name in ("train", "test", "found"))
    ours, theirs = bench.scratch / "ours.model", bench.scratch / "theirs.model"
    show("", "F1", "its F1", "seconds", "its seconds", "ratio")
    for name, task in TASKS.items():
        clinterm.convert(_read(bench, task, *task.training, task.development), training)
        clinterm.convert(_read(bench, task, task.test), test)
        mine, its = bench.clinterm("train", training, "-o", ours), peer("train", training, theirs)
        peer("tag", test, theirs, found)
        scores = _f1(test, model=ours), _f1(test, found)
        show(name, *scores, mine.seconds, its.seconds, its.seconds / mine.seconds)

    text, words = notes(bench, 5_000_000)
    rate = words / peer("tag", text, theirs, found).seconds
    show("python-crfsuite, tagging five million words", round(rate))
    show("", "words/s", "ratio", "training s")
    for algorithm in ALGORITHMS:
        trained = bench.clinterm("train", training, "-o", ours, "--algorithm", algorithm)
        cost = bench.clinterm("tag", text, "-o", found, "--model", ours, *BARE)
        show(algorithm, round(words / cost.seconds), words / cost.seconds / rate, trained.seconds)
    cost = bench.clinterm("tag", text, "-o", found, *BARE)
    show("the built-in tagger", round(words / cost.seconds), words / cost.seconds / rate)


def measure_builtin(bench: Bench) -> None:
    """the built-in models on text that they were not fitted on"""
    from clinterm.tagging.pos import pos_model
    from training import concepts, pos, treebanks

    for treebank in (treebanks.craft, treebanks.gum, treebanks.ewt):
        accuracy = pos.accuracy(pos_model(), treebank(bench.data, "test"))
        show(f"parts of speech, {treebank.__name__} test set", accuracy)
    show("problems, tests and treatments", "exact F1", "overlap F1")
    folder = bench.data / "concepts" / "mtsamples"
    for name, gold in {
        "MTSamples train.bio (settings were chosen on it)": clinterm.read(folder / "train.bio"),
        "MTSamples valid.bio": clinterm.read(folder / "valid.bio"),
        "MTSamples, both": clinterm.read(folder),
        "letters, test split": concepts.documents("test"),
        "letters written apart": concepts.documents("apart"),
    }.items():
        show(name, *(_f1(gold, model="builtin", match=match) for match in ("exact", "overlap")))


def measure_curve(bench: Bench) -> None:
    """exact F1 of the built-in tagger's recipe by the number of letters"""
    from training import concepts

    letters = concepts.documents("training")
    golds = concepts.documents("development"), bench.data / "concepts/mtsamples/train.bio"
    show("", "letters", "MTSamples")
    for step in (16, 8, 4, 2, 1):
        model = concepts.fit(letters[::step])
        show(f"{len(letters[::step])} documents", *(_f1(gold, model=model) for gold in golds))
