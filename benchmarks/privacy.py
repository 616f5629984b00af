"""Identifiers hidden, medical mentions damaged, and `deid`'s speed, beside Presidio."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.harness import Bench, show
from benchmarks.workloads import notes
from clinterm.text.document import Document

_IDENTIFIERS = ("name", "place", "date", "age", "phone", "web", "id")


def _masked(bench: Bench, documents: list[Document]) -> Iterator[tuple[str, list[str]]]:
    """Each tool's name, and the texts as it masks them."""
    given, written = bench.scratch / "given.jsonl", bench.scratch / "masked.jsonl"
    given.write_text("".join(json.dumps({"text": each.text}) + "\n" for each in documents))
    bench.clinterm("deid", given, "-o", written, "--style", "mask")
    yield "clinterm", _texts(written)
    bench.peer("presidio_deid.py", given, written)
    yield "Presidio", _texts(written)


def _texts(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


def _tally(documents: list[Document], texts: list[str]) -> tuple[Counter[str], Counter[str]]:
    """How many spans of each kind there are, and how many are fully hidden or, if medical, hit."""
    totals, counts = Counter[str](), Counter[str]()
    for document, text in zip(documents, texts, strict=True):
        for span in document.spans:
            shown = text[span.start : span.end]
            if span.label in _IDENTIFIERS:
                kinds, counted = ["all", span.label], not any(map(str.isalnum, shown))
            else:
                kinds, counted = ["damaged"], shown != document.text[span.start : span.end]
            totals.update(kinds)
            counts.update(kinds * counted)
    return totals, counts


def _compare(
    bench: Bench, sets: dict[str, list[Document]], kinds: tuple[str, ...], tools: int = 2
) -> None:
    """The sets are masked together, since the peer is slow to start. One tool is clinterm alone."""
    together = [each for documents in sets.values() for each in documents]
    masked = dict(islice(_masked(bench, together), tools))
    show("", *kinds)
    start = 0
    for name, documents in sets.items():
        for tool, texts in masked.items():
            totals, counts = _tally(documents, texts[start : start + len(documents)])
            shares = (f"{counts[x] / totals[x]:.2%}" if totals[x] else "" for x in kinds)
            show(f"{name}: {tool}", *shares)
        show(f"{name}: spans in {len(documents)} documents", *(totals[x] for x in kinds))
        start += len(documents)


def measure_hiding(bench: Bench) -> None:
    """Identifiers with every letter and digit hidden, on text never fitted or tuned on."""
    from training.identifiers import letters_of, queries_of

    sets = {f"letters, {split}": letters_of(split) for split in ("apart", "test")}
    sets["ASQ-PHI, held out"] = queries_of(bench.data, "test")
    _compare(bench, sets, ("all", *_IDENTIFIERS, "damaged"))


def measure_registers(bench: Bench) -> None:
    """Identifiers hidden in held-out documents of several registers, and in other letter cases."""
    from training.corpus.check import WITH_FACTS
    from training.identifiers import dense_documents, letters_of, queries_of

    test, apart = letters_of("test"), letters_of("apart")
    sets = {
        "exports, ward notes and reports": [x for x in test if x.id.startswith(WITH_FACTS)],
        "other test documents": [x for x in test if not x.id.startswith(WITH_FACTS)],
        "apart letters": apart,
    }
    for name, case in (
        ("as written", str),
        ("in lower case", str.lower),
        ("in capitals", str.upper),
    ):
        retyped = ((each, case(each.text)) for each in test + apart)
        sets[f"all, {name}"] = [replace(x, text=t) for x, t in retyped if len(t) == len(x.text)]
    sets["dense documents"] = dense_documents("held_out")
    sets["ASQ-PHI, held out"] = queries_of(bench.data, "test")
    _compare(bench, sets, ("all", *_IDENTIFIERS, "damaged"), tools=1)


def measure_real_notes(bench: Bench) -> None:
    """Words masked in real notes whose publisher had hidden the identifiers already."""
    real = [Document("", text) for text in _texts(bench.data / "answers" / "eye-notes.jsonl")]
    _, texts = next(_masked(bench, real))
    show("", "words", "masked", "share")
    for name, part in (
        ("read", slice(0, None, 2)),
        ("unread", slice(1, None, 2)),
        ("all", slice(None)),
    ):
        given = [word for note in real[part] for word in note.text.split()]
        shown = [word for text in texts[part] for word in text.split()]
        masked = sum(one != other for one, other in zip(given, shown, strict=True))
        show(f"eye notes, {name}", len(given), masked, f"{masked / len(given):.2%}")


def measure_damage(bench: Bench) -> None:
    """Medical mentions, labelled by people, of which hiding masks any part."""
    _compare(bench, _medical_sets(bench), ("damaged",))


def measure_damage_alone(bench: Bench) -> None:
    """The same, without the peer."""
    _compare(bench, _medical_sets(bench), ("damaged",), tools=1)


def _medical_sets(bench: Bench) -> dict[str, list[Document]]:
    from clinterm.formats.inputs import read

    parts = {
        "MTSamples": "mtsamples/valid.bio",
        "BC5CDR": "bc5cdr/CDR_TestSet.PubTator.txt",
        "NCBI disease": "ncbi-disease/NCBItestset_corpus.txt",
    }
    sets = {name: read(bench.data / "concepts" / path)[:200] for name, path in parts.items()}
    sets["BC2GM"] = read(bench.data / "concepts" / "bc2gm" / "test")[-1500:]
    return sets


def measure_deid_speed(bench: Bench) -> None:
    """`deid` beside Presidio. Each gets as many words as make its start-up a small part."""
    (many, words), (few, some) = notes(bench, 4_000_000), notes(bench, 100_000)
    written = bench.scratch / "masked.jsonl"
    bench.clinterm("deid", few, "-o", written)  # fills the caches
    runs = {
        f"clinterm, {style}": (words, bench.clinterm("deid", many, "-o", written, "--style", style))
        for style in ("label", "surrogate")
    }
    runs["Presidio"] = some, bench.peer("presidio_deid.py", few, written)
    pace = {name: count / cost.cpu_seconds for name, (count, cost) in runs.items()}
    show("", "words", "words/CPU s", "MB", "times as fast")
    for name, (count, cost) in runs.items():
        ratio = round(pace[name] / pace["Presidio"])
        show(name, f"{count:,}", f"{pace[name]:,.0f}", round(cost.megabytes), ratio)
