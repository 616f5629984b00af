"""Assertion and abbreviations on held-out data, and the default `tag` beside medspaCy."""

import csv
import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.harness import Bench, show
from clinterm.text.document import ASSERTIONS, Document, Span


def _f1(gold: Sequence[str], found: Sequence[str], value: str) -> float:
    both = sum(one == other == value for one, other in zip(gold, found, strict=True))
    return 2 * both / max(gold.count(value) + found.count(value), 1)


def _gold(documents: list[Document]) -> list[str]:
    return [span.assertion for document in documents for span in document.spans]


def _found(documents: list[Document]) -> list[str]:
    from clinterm.cleaning.steps import clean_documents
    from clinterm.context.describe import Context
    from clinterm.text.corpus import Corpus

    corpus = Corpus(clean_documents(documents))
    return Context().describe(corpus, corpus.annotations())["assertion"]


def _negex(data: Path) -> Iterator[Document]:
    """The kit's sentences, named by their report. Capitals that mark the concept are lowered."""
    with (data / "context" / "negex.tsv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t")
    for report, concept, text, answer in rows:
        pattern = r"\s+".join(map(re.escape, concept.upper().split()))
        if found := re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE):
            span = Span(*found.span(), "problem", "absent" if answer == "Negated" else "present")
            yield Document(report, text[: span.start] + found[0].lower() + text[span.end :], [span])


def measure_negation(bench: Bench) -> None:
    """Negation F1 on given spans, on the held-out halves of NegEx and MACCROBAT."""
    from training.assertion import case_reports, is_held_out

    show("", "mentions", "negated", "clinterm", "medspaCy")
    given, answers = bench.scratch / "spans.json", bench.scratch / "answers.json"
    for name, whole in (("NegEx", _negex(bench.data)), ("MACCROBAT", case_reports(bench.data))):
        documents = [each for each in whole if is_held_out(each.id)]
        rows = [(each.text, [(span.start, span.end) for span in each.spans]) for each in documents]
        given.write_text(json.dumps(rows))
        bench.peer("medspacy_context.py", "negation", given, answers)
        gold, theirs = _gold(documents), json.loads(answers.read_text())
        scores = (_f1(gold, found, "absent") for found in (_found(documents), theirs))
        show(name, len(gold), gold.count("absent"), *scores)


def measure_assertion(bench: Bench) -> None:
    """Five-way F1 on given spans, on the letters that nothing was fitted or tuned on."""
    from training.assertion import as_document, bare_heads
    from training.corpus.check import letters

    show("", "mentions", *ASSERTIONS, "macro")
    for split in ("test", "apart"):
        whole = [as_document(letter) for letter in letters() if letter.split == split]
        if not whole:
            continue
        problems = [
            Document(each.id, each.text, [span for span in each.spans if span.label == "problem"])
            for each in whole
        ]
        for name, documents in (
            ("problems", problems),
            ("problems, as bare heads", [bare_heads(each) for each in problems]),
            ("problems, tests and treatments", whole),
        ):
            gold, found = _gold(documents), _found(documents)
            scores = [_f1(gold, found, value) for value in ASSERTIONS]
            show(f"{split}: {name}", len(gold), *scores, sum(scores) / len(scores))


def measure_abbreviations(bench: Bench) -> None:
    """Defined abbreviations on Ab3P, which the rules were written on; both forms must match."""
    from clinterm.context.describe import Context
    from clinterm.text.corpus import Corpus

    texts, gold = [], set()
    records = (bench.data / "context" / "ab3p.txt").read_text("cp1252").strip()
    for record in re.split(r"\n\n+", records):
        _, *lines = (line for line in record.split("\n") if not line.startswith("//"))
        pairs = [line.strip().split("|")[:2] for line in lines if line.startswith("  ")]
        gold |= {(len(texts), *pair) for pair in pairs}
        texts.append("\n".join(line for line in lines if not line.startswith("  ")))
    found = {
        (number, each.short, each.long)
        for number, document in enumerate(Context().abbreviations(Corpus(texts)))
        for each in document
        if each.source == "text"
    }
    right = len(found & gold)
    show("", "pairs", "precision", "recall", "F1")
    scores = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
    show("Ab3P", len(gold), *scores)


def measure_tag_speed(bench: Bench) -> None:
    """The default `tag` beside medspaCy's sentencizer, 1,000 target rules and ConText."""
    from training.corpus.check import letters

    with gzip.open(bench.data / "notes" / "mtsamples.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file]
    notes, first, targets = (bench.scratch / name for name in ("n.jsonl", "1.txt", "targets.json"))
    notes.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    first.write_text(texts[0], "utf-8")
    marked = Counter(
        each.text[mark.start : mark.end].lower()
        for each in letters()
        for mark in each.marks
        if mark.assertion
    )
    targets.write_text(json.dumps([term for term, _ in marked.most_common(1000)]))
    bench.clinterm("tag", first, "-o", bench.scratch / "first.csv")  # fills the caches
    ours = bench.clinterm("tag", notes, "-o", bench.scratch / "ours.csv")
    theirs = bench.peer("medspacy_context.py", "tag", notes, targets, bench.scratch / "theirs.csv")
    words = sum(len(text.split()) for text in texts)
    show(f"{words:,} words", "words/s", "CPU s", "MB")
    for name, cost in (("clinterm tag", ours), ("medspaCy", theirs)):
        show(name, f"{words / cost.seconds:,.0f}", cost.cpu_seconds, round(cost.megabytes))
    show("times as fast", theirs.seconds / ours.seconds)
