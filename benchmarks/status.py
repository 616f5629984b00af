"""Status and side: on the letters that nothing was fitted on, and on the answers' real notes."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Bench, show
from clinterm.text.document import Document, Span
from clinterm.text.stage import Batch


def is_unseen(name: str) -> bool:
    """The third of the answers' notes that no setting was chosen on."""
    return zlib.crc32(name.encode()) % 3 == 0


def drug_notes(data: Path) -> Iterator[Document]:
    """The notes whose drugs are labelled, with those as spans."""
    with gzip.open(data / "notes" / "mtsamples.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = {str(note["id"]): note["text"] for note in map(json.loads, file)}
    for line in (data / "answers" / "notes.jsonl").read_text("utf-8").splitlines():
        note = json.loads(line)
        spans = [
            Span(drug["start"], drug["end"], "treatment", status=drug["status"])
            for drug in note.get("drugs") or ()
        ]
        if spans:
            yield Document(note["id"], texts[note["id"]], spans)


def as_answered(status: str | None) -> str:
    return {"done": "past", None: "none"}.get(status, status)


def measure_drugs(bench: Bench) -> None:
    """The share of drugs with the right status: on given spans, and as `tag` finds them."""
    from clinterm import Pipeline

    show("", "drugs", "given spans", "found", "of found", "of all")
    notes, given, tagger = list(drug_notes(bench.data)), Pipeline(keep_spans=True), Pipeline()
    for name, unseen in (("all", {True, False}), ("tuned on", {False}), ("unseen third", {True})):
        total = kept = found = right = 0
        for note in (each for each in notes if is_unseen(each.id) in unseen):
            bare = Document(note.id, note.text, [Span(x.start, x.end, x.label) for x in note.spans])
            statuses = {span.start: as_answered(span.status) for span in given(bare).spans}
            mentions = tagger(note.text).spans
            for drug in note.spans:
                same = [x for x in mentions if x.start < drug.end and drug.start < x.end]
                total, found = total + 1, found + bool(same)
                kept += statuses[drug.start] == drug.status
                right += bool(same) and as_answered(same[0].status) == drug.status
        show(name, total, kept / total, found / total, right / found, right / total)


def measure_letters(bench: Bench) -> None:
    """Status and side on given spans, on the test split of the letters labelled for facts."""
    from training.corpus.check import letters
    from training.status import as_document, described

    documents = [as_document(x) for x in letters() if x.has_facts and x.split == "test"]
    batch = described(documents, "context", "link", "status")
    gold = [span for document in documents for span in document.spans]
    show("status", "mentions", "right")
    for kind in ("problem", "test", "treatment", "habit"):
        pairs = zip(gold, batch["status"], strict=True)
        right = [x.status == found for x, found in pairs if (x.category or x.label) == kind]
        show(kind, len(right), sum(right) / len(right))
    sides = [(x.laterality, found) for x, found in zip(gold, batch["laterality"], strict=True)]
    right = sum(true == found for true, found in sides if true)
    written, given = (sum(map(bool, column)) for column in zip(*sides, strict=True))
    show("side", "mentions", "precision", "recall")
    show("", written, right / given, right / written)


def measure_cost(bench: Bench) -> None:
    """The share of the pipeline's CPU time that the stage `status` takes, on MTSamples."""
    from clinterm import Pipeline

    with gzip.open(bench.data / "notes" / "mtsamples.jsonl.gz", "rt", encoding="utf-8") as file:
        texts = [json.loads(line)["text"] for line in file][::3]
    nlp, spent = Pipeline(), [0.0]
    stage = nlp.stages["status"]

    class Timed:
        name, columns = stage.name, stage.columns

        def __call__(self, batch: Batch) -> Any:
            start = time.process_time()
            found = stage(batch)
            spent[0] += time.process_time() - start
            return found

    list(nlp.pipe(texts[:20]))  # loads the models and kernels
    nlp.stages["status"], start = Timed(), time.process_time()
    list(nlp.pipe(texts))
    whole = time.process_time() - start
    show("", "status s", "pipeline s", "share")
    show(f"{sum(len(x.split()) for x in texts):,} words", spent[0], whole, spent[0] / whole)
