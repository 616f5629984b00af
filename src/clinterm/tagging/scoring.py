"""Which predicted spans are right: exactly, or by overlap."""

from collections import defaultdict

import numpy as np

from clinterm.base.kernels import Array
from clinterm.text.spans import Spans


def pair(gold: Spans, predicted: Spans, *, overlap: bool = False) -> tuple[Array, Array]:
    """Which gold spans were found, and which predicted ones are right. Labels must agree.

    Pairs are one to one: a long prediction over two gold spans finds one of them.
    """
    found, right = np.zeros(len(gold), bool), np.zeros(len(predicted), bool)
    labels = predicted.labels_among(gold.names)
    if not overlap:
        waiting = defaultdict(list)
        for at, span in enumerate(_rows(gold, gold.labels)):
            waiting[span].append(at)
        for at, span in enumerate(_rows(predicted, labels)):
            if waiting.get(span):
                found[waiting[span].pop()] = right[at] = True
        return found, right
    for label in range(len(gold.names)):
        # Of the two spans that end first, the earlier can pair with the other or with nothing.
        golds, guesses = _by_end(gold, gold.labels == label), _by_end(predicted, labels == label)
        while golds and guesses:
            (end, start, at), (guess_end, guess_start, guess_at) = golds[-1], guesses[-1]
            if start < guess_end and guess_start < end:
                found[at] = right[guess_at] = True
                del golds[-1], guesses[-1]
            else:
                (golds if end < guess_end else guesses).pop()
    return found, right


def _rows(spans: Spans, labels: Array) -> list[tuple[int, int, int]]:
    return list(zip(spans.starts.tolist(), spans.ends.tolist(), labels.tolist(), strict=True))


def _by_end(spans: Spans, chosen: Array) -> list[tuple[int, int, int]]:
    rows = _rows(spans[chosen], np.flatnonzero(chosen))
    return sorted(((end, start, at) for start, end, at in rows), reverse=True)


def touching(spans: Spans, others: Spans) -> Array:
    """For each span, whether it overlaps any of the others."""
    ordered = others.in_order()
    reach = np.append(0, np.maximum.accumulate(ordered.ends))
    return reach[np.searchsorted(ordered.starts, spans.ends)] > spans.starts


def measures(tp: Array, fp: Array, fn: Array) -> tuple[Array, Array, Array]:
    """Precision, recall and F1, each 0 where it is undefined."""
    return (
        tp / np.maximum(tp + fp, 1),
        tp / np.maximum(tp + fn, 1),
        2 * tp / np.maximum(2 * tp + fp + fn, 1),
    )


def outcomes(
    gold: Spans, predicted: Spans, unknown: Spans, *, overlap: bool = False
) -> tuple[Spans, Spans, Spans]:
    """The spans found, the spurious and the missed. A guess in unknown text is not spurious."""
    found, right = pair(gold, predicted, overlap=overlap)
    return gold[found], predicted[~right & ~touching(predicted, unknown)], gold[~found]


def exact_f1(gold: Spans, predicted: Spans, unknown: Spans) -> float:
    return float(measures(*(np.array(len(each)) for each in outcomes(gold, predicted, unknown)))[2])
