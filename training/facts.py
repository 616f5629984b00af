"""Fit the model that attaches values and doses to mentions: `python -m training.facts DATA`.

It learns from the letters' training split, the frames in facts_frames.txt and half of MACCROBAT's
case reports, with the mentions that the pipeline itself finds in them. The other half is left for
benchmarks/facts.py.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from clinterm import Pipeline
from clinterm.cleaning.steps import clean
from clinterm.facts.attachment import BITS, MODEL, Candidates
from clinterm.facts.bars import barred
from clinterm.facts.details import Kind
from clinterm.facts.mentions import Role
from clinterm.facts.stage import candidates_of
from clinterm.facts.values import JUDGEMENT
from clinterm.text.stage import Batch
from training.assertion import is_held_out
from training.choices import fit, save
from training.corpus.check import Letter, letters, parse
from training.recipe import data_folder

FILLINGS = 25  # sentences made from each frame
PENALTY = 1.0
FRAME_WEIGHT, REPORT_WEIGHT = 0.3, 0.6
_SIDES = {"bilateral": "both"}
_Edges = tuple[int, int]


class Link(NamedTuple):
    """A labelled detail. With no owners, it is one whose mention is not known."""

    start: int
    end: int
    kind: str  # value, dose, route, frequency or duration
    owners: list[_Edges]
    side: str | None = None


class Labelled(NamedTuple):
    id: str
    text: str
    links: list[Link]


def from_letter(letter: Letter) -> Labelled:
    links = [
        Link(
            start,
            end,
            kind,
            [] if owner is None else [letter.mentions[owner][:2]],
            _SIDES.get(side, side),
        )
        for start, end, kind, side, owner in letter.details
    ]
    return Labelled(letter.id, letter.text, links)


_KINDS = {"Dosage": "dose", "Administration": "route", "Frequency": "frequency"}
_KINDS |= {"Duration": "duration", "Lab_value": "value"}
_SIZES = ("Distance", "Area", "Volume", "Mass", "Weight", "Height", "Quantitative_concept")


def case_reports(data: Path) -> Iterator[Labelled]:
    """MACCROBAT's values and directions, each with the tests or drugs that it modifies."""
    for path in sorted((data / "concepts" / "maccrobat").glob("*.ann")):
        notes = path.read_text("utf-8")
        events = dict(re.findall(r"(?m)^(E\d+)\t\w+:(T\d+)", notes))
        marks = re.findall(r"(?m)^(T\d+)\t(\w+) (\d+) (\d+)\t", notes)
        spans = {name: (int(start), int(end), label) for name, label, start, end in marks}
        modified: dict[str, list] = {}
        for pair in re.findall(r"MODIFY Arg1:(\w+) Arg2:(\w+)", notes):
            detail, owner = (events.get(each, each) for each in pair)
            modified.setdefault(detail, []).append(spans.get(owner, (0, 0, "")))
        links = []
        for name, (start, end, label) in spans.items():
            if label in _KINDS or label in _SIZES:
                kind = _KINDS.get(label, "size")
                wanted = "Diagnostic_procedure" if kind in ("value", "size") else "Medication"
                owners = [each[:2] for each in modified.get(name, []) if each[2] == wanted]
                on_a_finding = name in modified and label in ("Distance", "Area", "Duration")
                if owners or not on_a_finding:
                    links.append(Link(start, end, kind, owners))
        yield Labelled(path.stem, path.with_suffix(".txt").read_bytes().decode(), links)


def filled_frames(sources: list[Letter], rng: random.Random) -> Iterator[Labelled]:
    """The frames, with drugs, directions, and tests with their values, from the letters."""
    slots = {"DOSE": "dose", "FREQ": "frequency", "ROUTE": "route", "DUR": "duration"}
    fillers: dict[str, list] = {name: [] for name in ("drug", "value", *slots.values())}
    for letter in sources:
        for start, end, kind, _, owner in letter.details:
            mention, text = letter.mentions[owner], letter.text[start:end]
            name = letter.text[mention.start : mention.end]
            if "\n" in name + text or mention.label == "habit":
                continue
            if kind != "value":
                fillers[kind].append(text)
                fillers["drug"] += [name] * (kind == "dose")
            elif text[0].isdigit() and start - mention.end < 6:
                fillers[kind].append((name, text))

    lines = Path(__file__).with_name("facts_frames.txt").read_text("utf-8").splitlines()
    for text in [line for line in lines if not line.startswith("#")] * FILLINGS:
        text = re.sub("<([^<>]*)>", lambda choice: rng.choice(choice[1].split("|")), text)
        for number in ("3", "2", ""):
            test, value = rng.choice(fillers["value"])
            text = text.replace(f"LAB{number}", test).replace(f"VAL{number}", value)
        text = re.sub(
            r"\b(?:DRUG|DOSE|FREQ|ROUTE|DUR)\b",
            lambda slot: rng.choice(fillers[slots.get(slot[0], "drug")]),
            text.replace("\\n", "\n"),
        )
        yield from_letter(parse("frame-1", text))


def cleaned(labelled: Labelled) -> Labelled:
    """The document as the stages see it."""
    if (done := clean(labelled.text)) is None:
        return labelled
    links = [
        Link(*done.forward(*link[:2]), link.kind, [done.forward(*x) for x in link.owners])
        for link in labelled.links
    ]
    return Labelled(labelled.id, done.text, links)


class _Collector:
    """Stands in for the stage, and keeps what it would be given."""

    name, columns = "facts", ()

    def __init__(self) -> None:
        self.batches: list[Batch] = []

    def __call__(self, batch: Batch) -> dict:
        self.batches.append(batch)
        return {}


def examples(documents: list[Labelled], weight: float) -> Iterator[tuple]:
    """For each batch, the options of each detail, "no mention" among them, as `fit` takes them."""
    collector, waiting = _Collector(), map(cleaned, documents)
    nlp = Pipeline(stages=[collector], keep_identifiers=True)
    list(nlp.pipe(each.text for each in documents))
    for batch in collector.batches:
        candidates = candidates_of(batch)
        right, linked, unknown = _answers(
            batch, candidates, [next(waiting) for _ in batch.documents]
        )
        features, bounds = candidates.features()
        kept = np.flatnonzero(~barred(candidates))
        asked, details = np.unique(candidates.pairs.details[kept], return_inverse=True)
        matrix = sparse.csr_array(
            (np.ones(len(features)), features, bounds), (len(right), 1 << BITS)
        )
        matrix = sparse.vstack([matrix[kept], sparse.csr_array((len(asked), 1 << BITS))]).tocsr()
        details = np.concatenate([details, np.arange(len(asked))])
        right = np.concatenate([right[kept], ~linked[asked]])
        yield matrix, details, right, weight * ((np.bincount(details, right) > 0) & ~unknown[asked])


def _answers(batch: Batch, candidates: Candidates, documents: list[Labelled]) -> tuple:
    """Whether each pair is right; whether each detail has a mention; whether that is not known."""
    details, pairs, mentions = candidates.details, candidates.pairs, candidates.mentions
    right = np.zeros(len(pairs.details), bool)
    linked, unknown = np.zeros((2, len(details.kinds)), bool)
    starts, ends = batch.spans.starts, batch.spans.ends
    for document, offset in zip(documents, batch.corpus.offsets.tolist(), strict=False):
        for link in document.links:
            first = details.ends.searchsorted(offset + link.start, "right")
            stop = details.starts.searchsorted(offset + link.end)
            tagged = [((starts < offset + b) & (ends > offset + a)).any() for a, b in link.owners]
            # Where the tagger missed a test, its value must not go to the test before.
            linked[first:stop] |= any(tagged)
            unknown[first:stop] |= not link.owners or (link.kind != "value" and not any(tagged))
            rows = slice(*pairs.details.searchsorted([first, stop]))
            found = pairs.mentions[rows]
            # A long form's details are those of its abbreviation too.
            last = found + np.isin(found + 1, mentions.aliases)
            for start, end in link.owners:
                right[rows] |= (starts[found] < offset + end) & (ends[last] > offset + start)
            # "Tonometry" and "Pressure" above one number name one test.
            same = np.isin(mentions.concepts[found], mentions.concepts[found[right[rows]]])
            right[rows] |= same & (pairs.rivals[rows] == 0) & (pairs.ahead[rows] == 0)
    nearest = (pairs.rivals == 0) & (pairs.ahead == 0) & (pairs.words < 2) & ~barred(candidates)
    of_findings = pairs.details[nearest & (mentions.roles[pairs.mentions] == Role.FINDING)]
    unknown[of_findings[~linked[of_findings]]] = True  # the labels give problems no values
    # They mark a count only where there is no strength, a choice that the stage makes by rule.
    counts = nearest & (details.kinds[pairs.details] == Kind.COUNT) & (pairs.lines == 0)
    counts &= (mentions.roles[pairs.mentions] == Role.DRUG) & ~linked[pairs.details]
    right[counts], linked[pairs.details[counts]] = True, True
    if documents[0].id[0].isalpha():  # and the letters' leave out most uses of "normal"
        judgements = np.array([bool(JUDGEMENT.match(each)) for each in details.distinct])
        unknown |= judgements[details.wordings] & ~linked
    return right, linked, unknown


def main(data: Path) -> None:
    sources = [x for x in letters() if x.has_facts and x.split == "training"]
    reports = [each for each in case_reports(data) if not is_held_out(each.id)]
    parts = [
        *examples([*map(from_letter, sources)], 1.0),
        *examples([*filled_frames(sources, random.Random(0))], FRAME_WEIGHT),
        *examples(reports, REPORT_WEIGHT),
    ]
    save(MODEL, fit(parts, PENALTY))


if __name__ == "__main__":
    main(data_folder(__doc__))
