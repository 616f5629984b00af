"""Scores of predicted documents against gold ones, with intervals and the errors behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clinterm.base.errors import ClintermError
from clinterm.base.kernels import Array, bounds_of, code_points
from clinterm.base.table import Table
from clinterm.tagging.scoring import measures, outcomes, pair, touching
from clinterm.text.corpus import Corpus
from clinterm.text.document import UNKNOWN, Document
from clinterm.text.spans import Spans

RESAMPLES = 1000
MEASURES = ("precision", "recall", "f1")
_CONTEXT = 40  # characters on each side of an error


@dataclass(frozen=True, eq=False)
class Evaluation:
    corpus: Corpus
    annotations: Spans  # the gold spans, and any text marked as unknown
    predicted: Spans
    seed: int = 0

    @cached_property
    def _gold(self) -> tuple[Spans, Spans]:
        masked = self.annotations.labels_among([UNKNOWN]) == 0
        return self.annotations[~masked], self.annotations[masked]

    @cached_property
    def scores(self) -> dict[str, dict[str, dict[str, Any]]]:
        """`scores["exact" or "overlap"]["micro" or a label]`: measures, counts, 95% intervals."""
        return {"exact": self._by_label(overlap=False), "overlap": self._by_label(overlap=True)}

    def _by_label(self, *, overlap: bool) -> dict[str, dict[str, Any]]:
        gold, unknown = self._gold
        labels = sorted({*gold.label_names(), *self.predicted.label_names()})
        # Resample documents or, where there are too few of those, sentences.
        corpus = self.corpus
        few = len(corpus.documents) < 10 and len(corpus)
        units = corpus.starts[corpus.sentences[1:-1]] if few else corpus.offsets[1:-1]
        counts = np.zeros((len(units) + 1, 3, len(labels) + 1))
        for kind, spans in enumerate(outcomes(gold, self.predicted, unknown, overlap=overlap)):
            owners = np.searchsorted(units, spans.starts, "right")
            np.add.at(counts[:, kind], (owners, spans.labels_among(labels) + 1), 1)
        counts[..., 0] = counts.sum(axis=2)
        random, size = np.random.default_rng(self.seed), len(counts)
        draws = (
            np.bincount(random.integers(size, size=size), None, size) for _ in range(RESAMPLES)
        )
        resampled = np.stack([np.tensordot(draw, counts, 1) for draw in draws], axis=1)
        intervals = np.percentile(measures(*resampled), [2.5, 97.5], axis=1)
        totals = counts.sum(axis=0)
        return {
            label: {
                **dict(zip(MEASURES, map(float, measures(*totals[:, at])), strict=True)),
                **dict(zip(("tp", "fp", "fn"), map(int, totals[:, at]), strict=True)),
                "intervals": dict(zip(MEASURES, intervals[..., at].T.tolist(), strict=True)),
            }
            for at, label in enumerate(["micro", *labels])
        }

    def table(self) -> Table:
        counts = (*MEASURES, "tp", "fp", "fn")
        return Table.from_rows(
            ("match", "label", *counts, "f1_low", "f1_high"),
            (
                (match, label, *(row[name] for name in counts), *row["intervals"]["f1"])
                for match, rows in self.scores.items()
                for label, row in rows.items()
            ),
        )

    def errors(self) -> Table:
        """Each span that is on one side only, and whether the other side has anything there."""
        gold, unknown = self._gold
        _, spurious, missed = outcomes(gold, self.predicted, unknown)
        rows = [
            *self._errors(missed, self.predicted, "gold", "missed"),
            *self._errors(spurious, gold, "predicted", "spurious"),
        ]
        names = ("document", "start", "end", "side", "error", "label", "text", "context")
        return Table.from_rows(names, (row for _, row in sorted(rows)))

    def _errors(self, wrong: Spans, others: Spans, side: str, alone: str) -> list[Any]:
        unlabelled = (replace(s, labels=s.labels * 0, names=("",)) for s in (wrong, others))
        kinds = np.select(
            [pair(*unlabelled)[0], touching(wrong, others)], ["label", "boundary"], alone
        )
        rows = []
        for at, owner in enumerate(self.corpus.document_at(wrong.starts).tolist()):
            document, offset = self.corpus.documents[owner], self.corpus.offsets[owner]
            start, end = int(wrong.starts[at] - offset), int(wrong.ends[at] - offset)
            text = document.text[start:end]
            before, after = (
                document.text[max(start - _CONTEXT, 0) : start],
                document.text[end : end + _CONTEXT],
            )
            context = " ".join(f"{before}[{text}]{after}".split())
            label = wrong.names[wrong.labels[at]]
            row = (document.id, start, end, side, str(kinds[at]), label, text, context)
            rows.append(((owner, start, side), row))
        return rows

    def __repr__(self) -> str:
        width = max(map(len, self.scores["exact"]))
        lines = [
            f"{'':8}{'':{width}}  precision  recall     F1  (95% interval)     tp     fp     fn"
        ]
        for match, label, precision, recall, f1, tp, fp, fn, low, high in self.table().rows():
            lines.append(
                f"{match:8}{label:{width}}  {precision:9.3f}  {recall:6.3f}  {f1:5.3f}"
                f"  {low:5.3f} to {high:5.3f} {tp:6} {fp:6} {fn:6}"
            )
        return "\n".join(lines)


def predicted_spans(corpus: Corpus, predicted: Sequence[Document]) -> Spans:
    """The predicted documents' spans, in the offsets of the gold corpus.

    Documents pair by id or, if the ids differ, in order. Their white space may differ.
    """
    gold, by_id = corpus.documents, {document.id: document for document in predicted}
    if len(by_id) == len(predicted) and all(document.id in by_id for document in gold):
        predicted = [by_id[document.id] for document in gold]
    elif len(predicted) != len(gold):
        raise ClintermError(
            f"The {len(gold)} gold and {len(predicted)} predicted documents pair neither by id nor "
            "in order. Predictions must cover every gold document."
        )
    moved = [_moved(guess, truth) for guess, truth in zip(predicted, gold, strict=True)]
    return Corpus(moved).annotations()


def _moved(guess: Document, gold: Document) -> Document:
    written, target = ("".join(each.text.split()) for each in (guess, gold))
    if len(written) != len(target) or _differ(code_points(written), code_points(target)):
        raise ClintermError(f"Document {gold.id} has another text in the predictions.")
    if guess.text == gold.text or not guess.spans or not target:
        return replace(guess, text=gold.text)
    before = bounds_of([not char.isspace() for char in guess.text]).tolist()
    places = [at for at, char in enumerate(gold.text) if not char.isspace()] + [len(gold.text)]
    spans = [
        replace(span, start=places[before[span.start]], end=places[before[span.end] - 1] + 1)
        for span in guess.spans
    ]
    return replace(guess, text=gold.text, spans=spans)


def _differ(written: Array, target: Array) -> bool:
    """Whether two texts differ, other than where an identifier is masked."""
    return bool(((written != target) & (written != ord("*")) & (target != ord("*"))).any())
