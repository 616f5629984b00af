"""Fit the status model: `python -m training.status`.

It learns from the training split of the letters that are labelled for facts, from the labels in
status_labels.txt and from the frames in status_frames.txt. It reads what the stages `context` and
`link` say, so fit it again after they change.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse, special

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
from training.choices import feature_matrix, save
from training.corpus import check

FILLINGS = 120  # examples made from each frame
PENALTY = 4.0
FRAME_WEIGHT = 0.15
UNLINKED = 0.2  # the share of mentions shown as they are when the stage `link` is left out
_OF_SIDE_OR_TIME = re.compile(
    r"(?i)\b(?:left|right|bilat|both|[lr]\b|o[dsu]\b|[lr]e\b|prev|prior|old|past|next|repeat|further)"
)
_SEQUELS = (
    *("", "", "", "\nShe was seen by the nurse. She had eaten, and was comfortable."),
    *("\nHe is married and has two children.", "\nWe will see her again next month."),
    *("\nNo other concerns.", "\n\nHOSPITAL COURSE: He was admitted, and did well."),
    "\n\nPROCEDURE: She was brought in and was positioned.",
)


class Examples(NamedTuple):
    matrix: Any  # [mention, feature]
    allowed: np.ndarray  # [mention, reading]
    right: np.ndarray
    weights: np.ndarray


def training_letters() -> list[check.Letter]:
    return [each for each in check.letters() if each.has_facts and each.split == "training"]


def as_document(letter: check.Letter) -> Document:
    """The letter with its mentions. A habit is a problem, and a test has its values' sides."""
    sides = [{mention.side} for mention in letter.mentions]
    for detail in letter.details:
        if detail.owner is not None:
            sides[detail.owner].add(detail.side)
    spans = []
    for (start, end, label, assertion, status, _), found in zip(
        letter.mentions, sides, strict=True
    ):
        span = Span(start, end, label, assertion, status=status)
        if label == check.HABIT:
            span.label, span.category = "problem", label
        found.discard(None)
        if found:
            span.laterality = found.pop() if found in ({"left"}, {"right"}) else "both"
        spans.append(span)
    return Document(letter.id, letter.text, spans)


def partly_labelled() -> Iterator[Document]:
    """The letters of status_labels.txt, with only the mentions that it labels."""
    letters = {letter.id: letter for letter in check.letters()}
    for line in Path(__file__).with_name("status_labels.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, *items = line.split()
            document = as_document(letters[name])
            spans = {str(span.start): span for span in document.spans}
            document.spans = [
                replace(spans[start], status=check.STATUSES.get(code))
                for start, code in (item.split(".") for item in items)
            ]
            yield document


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
    found = features(corpus, units_of(corpus, Context().cues), mentions)
    matrix = feature_matrix(found, len(gold), BITS)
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

    start, limits = np.zeros(len(used) * len(PARTS)), {"maxiter": 120, "maxcor": 5}
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=limits).x
    found = np.zeros((1 << BITS, len(PARTS)))
    found[used] = best.reshape(len(used), -1)
    return found


def fillers(letters: Iterable[check.Letter]) -> dict[str, list[str]]:
    """Mentions for the frames: by their code, and the drugs and operations among treatments."""
    codes, found = {label: code for code, label in check.CONCEPTS.items()}, defaultdict(list)
    for letter in letters:
        dosed = {detail.owner for detail in letter.details if detail.kind == "dose"}
        for at, (start, end, label, assertion, status, _) in enumerate(letter.mentions):
            text = " ".join(letter.text[start:end].split())
            if assertion != "present" or label not in codes or not is_plain(text):
                continue
            if not _OF_SIDE_OR_TIME.search(text):
                found[codes[label]].append(text)
                if at in dosed:
                    found["drug"].append(text)
                elif label == "treatment" and status in ("done", "planned"):
                    found["operation"].append(text)
    return found


def with_sequel(letter: check.Letter, rng: random.Random) -> check.Letter:
    """A filled frame with something after it, so that the model learns what it may ignore."""
    return letter._replace(text=letter.text + rng.choice(_SEQUELS))


def main() -> None:
    rng = random.Random(0)
    letters = training_letters()
    framed = frames.filled("status_frames.txt", fillers(letters), FILLINGS, rng)
    weights = fit(
        [
            examples([*map(as_document, letters)], 1, rng),
            examples([*partly_labelled()], 1, rng),
            examples([as_document(with_sequel(x, rng)) for x in framed], FRAME_WEIGHT, rng),
        ]
    )
    save(MODEL, weights)


if __name__ == "__main__":
    main()
