"""Fit the status model: `python -m training.status`.

It learns from the training split of the letters that are labelled for facts, and from the frames in
status_frames.txt. It reads what the stages `context` and `link` say, so fit it again after them.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from clinterm.base import archive
from clinterm.cleaning.steps import clean_documents
from clinterm.context.describe import Context
from clinterm.context.units import units_of
from clinterm.pipeline.tagging import Pipeline
from clinterm.status.features import BITS, features
from clinterm.status.model import ALLOWED, HABIT, MODEL, PARTS, READINGS, mentions_of
from clinterm.text.corpus import Corpus
from clinterm.text.document import ASSERTIONS, Document, Span
from clinterm.text.stage import Batch
from training import frames
from training.assertion import is_plain
from training.corpus import check

FILLINGS = 30  # examples made from each frame
PENALTY = 2.0
FRAME_WEIGHT = 0.3
UNLINKED = 0.2  # the share of mentions shown as they are when the stage `link` is left out


class Examples(NamedTuple):
    matrix: Any  # [mention, feature]
    allowed: np.ndarray  # [mention, reading]
    right: np.ndarray
    weights: np.ndarray


def as_document(letter: check.Letter) -> Document:
    """The letter with its mentions. A habit is a problem, as it is in the pipeline."""
    spans = [
        Span(start, end, label.replace(check.HABIT, "problem"), assertion, status=status)
        for start, end, label, assertion, status, _ in letter.mentions
    ]
    for span, mention in zip(spans, letter.mentions, strict=True):
        span.category = check.HABIT if mention.label == check.HABIT else None
        span.laterality = mention.side and mention.side.replace("bilateral", "both")
    return Document(letter.id, letter.text, spans)


def described(documents: list[Document], *stages: str) -> Batch:
    """The documents' own spans, as the pipeline's stages of these names describe them."""
    corpus = Corpus(clean_documents(documents))
    spans = corpus.annotations()
    columns = {"label": spans.label_names(), "document": corpus.document_at(spans.starts)}
    batch = Batch(corpus.documents, columns, corpus, spans, corpus.text, np.zeros(0, int))
    pipeline = Pipeline(keep_spans=True)
    for name in stages:
        batch.columns |= pipeline.stages[name](batch)
    return batch


def examples(documents: list[Document], weight: float, rng: random.Random) -> Examples:
    batch = described(documents, "context", "link")
    corpus, columns = batch.corpus, batch.columns
    gold = [span for document in corpus.documents for span in document.spans]
    for row, span in enumerate(gold):
        if span.category:
            columns["category"][row] = span.category
        elif rng.random() < UNLINKED:
            columns["category"][row] = columns["concept"][row] = None
    mentions = mentions_of(corpus, batch.spans, columns)
    is_habit = mentions.kinds == HABIT
    true = np.array([ASSERTIONS.index(span.assertion) for span in gold])
    mentions = mentions._replace(assertions=np.where(is_habit, mentions.assertions, true))
    fixed, owners, varying = features(corpus, units_of(corpus, Context().cues), mentions)
    rows = np.concatenate([np.indices(fixed.shape)[1].ravel(), owners])
    cells = rows, np.concatenate([fixed.ravel(), varying])
    matrix = sparse.csr_array((np.ones(len(rows), np.float32), cells), (len(gold), 1 << BITS))
    allowed = ALLOWED[mentions.kinds, mentions.assertions]
    right = allowed & [[(x.assertion, x.status) == each for each in READINGS] for x in gold]
    useful = np.flatnonzero(right.any(axis=1) & (allowed.sum(axis=1) > 1))
    return Examples(matrix[useful], allowed[useful], right[useful], np.full(len(useful), weight))


def fit(parts: list[Examples]) -> np.ndarray:
    """Multinomial logistic regression over the readings that each mention is allowed."""
    matrices, *others = zip(*parts, strict=True)
    matrix, (allowed, right, weights) = sparse.vstack(matrices), map(np.concatenate, others)
    used = np.flatnonzero(np.bincount(matrix.indices) > 2)
    matrix = matrix[:, used]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        theta = flat.reshape(len(used), -1).astype(np.float32)
        logs = special.log_softmax(np.where(allowed, matrix @ theta @ PARTS, -1e4), axis=1)
        slopes = (weights[:, None] * (np.exp(logs) - right) @ PARTS.T).astype(np.float32)
        cost = PENALTY * flat @ flat / 2 - weights @ logs[right]
        return cost, (matrix.T @ slopes).ravel() + PENALTY * flat

    start, limits = np.zeros(len(used) * len(PARTS)), {"maxiter": 70, "maxcor": 5}
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=limits).x
    found = np.zeros((1 << BITS, len(PARTS)))
    found[used] = best.reshape(len(used), -1)
    return found


def fillers(letters: Iterable[check.Letter]) -> dict[str, list[str]]:
    """Mentions for the frames: by their code, and as drugs or operations."""
    found = defaultdict(list)
    for letter in letters:
        dosed = {detail.owner for detail in letter.details if detail.kind == "dose"}
        for at, mention in enumerate(letter.mentions):
            text = " ".join(letter.text[mention.start : mention.end].split())
            if mention.assertion == "present" and is_plain(text):
                found[{"problem": "p", "test": "t", "treatment": "r"}.get(mention.label)].append(
                    text
                )
                if at in dosed:
                    found["drug"].append(text)
                elif mention.label == "treatment" and mention.status in ("done", "planned"):
                    found["operation"].append(text)
    return found


def main() -> None:
    rng = random.Random(0)
    letters = [each for each in check.letters() if each.has_facts and each.split == "training"]
    framed = frames.filled("status_frames.txt", fillers(letters), FILLINGS, rng)
    weights = fit(
        [
            examples([*map(as_document, letters)], 1, rng),
            examples([*map(as_document, framed)], FRAME_WEIGHT, rng),
        ]
    )
    rounded = (np.round(weights * 64) / 64).astype(np.float16)  # so that the file is small
    archive.save(*MODEL, {}, {"weights": rounded}, compress=True)


if __name__ == "__main__":
    main()
