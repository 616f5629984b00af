"""Learning from the reviewers. Each way gives F1 on held-out work, before and after."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from clinterm.api.evaluate import evaluate
from clinterm.api.train import train
from clinterm.base.errors import ClintermError
from clinterm.base.files import atomic
from clinterm.mining import tuning
from clinterm.review import suggesting
from clinterm.review.session import Session
from clinterm.store.corrections import Correction, touches
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.model import Tagger
from clinterm.text.document import CONCEPTS, UNKNOWN, Document, Span

_FOLDS = 3


class Outcome(NamedTuple):
    before: float | None
    after: float | None
    adopted: bool  # whether the page now uses what was learnt
    examples: int  # the voted terms or finished letters that it learnt from


def rerank(session: Session) -> Outcome:
    ranking, votes = session.voting.terms().listed.ranking, session.work.votes()
    before, after = tuning.vote_gain(ranking, votes)
    if adopted := after >= before:
        session.work.rank_by_votes()
    return Outcome(before, after, adopted, int((ranking.verdicts(votes) != 0).sum()))


def tune(session: Session) -> Outcome:
    tuned = tuning.tune(session.voting.terms().listed.ranking, session.work.votes())
    adopted = tuned.after >= tuned.before
    if adopted or not session.work.setting("weights"):
        _keep(tuned.save, session.store.weights)
    if adopted:
        session.work.rank_by_weights(tuned.weights)
    return Outcome(tuned.before, tuned.after, adopted, tuned.voted)


def retrain(session: Session) -> Outcome:
    finished = session.letters.finished()
    letters = list(map(session.letters.as_document, finished))
    if not any(letter.spans for letter in letters):
        raise ClintermError("Finish at least one letter that has mentions; ten or more do better.")
    before, after = _held_out_scores(letters, list(map(_first_suggested, finished)))
    adopted = before is not None and after is not None and after >= before
    if adopted or not session.letters.tagger():
        _keep(_trained(letters).save, session.store.model)
    if adopted:
        session.work.set("retrained", (session.work.setting("retrained") or 0) + 1)
    return Outcome(before, after, adopted, len(letters))


def _keep(save: Callable[[Path], object], path: Path) -> None:
    """What was rejected is kept for downloading only while there is nothing adopted to lose."""
    with atomic(path, private=True) as draft:
        save(draft)
        draft.chmod(0o600)


def _first_suggested(letter: Correction) -> list[Span]:
    """The fair rival. The latest run's tagger may have been trained on this very correction."""
    if letter.suggested is None:  # it was corrected in a store of format 1
        return suggesting.annotated([Document("", letter.text)], BUILTIN)[0].spans
    masks = [span for span in letter.covered if not span.label]
    return [span for span in letter.suggested if not touches(span, masks)]


def _trained(letters: list[Document]) -> Tagger:
    """The built-in tagger adapted to the letters or, for labels of the user's own, a new one."""
    labels = {span.label for letter in letters for span in letter.spans}
    return train(letters, start=BUILTIN if labels <= {*CONCEPTS, UNKNOWN} else None)


def _held_out_scores(
    letters: list[Document], suggested: list[list[Span]]
) -> tuple[float | None, float | None]:
    """Of the suggestions, and of taggers that each learnt from the other folds."""
    gold, before, after = [], [], []
    for fold in range(min(_FOLDS, len(letters))):
        others = [letter for at, letter in enumerate(letters) if at % _FOLDS != fold]
        if any(letter.spans for letter in others):
            gold += (held_out := letters[fold::_FOLDS])
            before += suggested[fold::_FOLDS]
            after += [each.spans for each in suggesting.annotated(held_out, _trained(others))]
    if not any(letter.spans for letter in gold):
        return None, None
    return _f1(gold, before), _f1(gold, after)


def _f1(gold: list[Document], predicted: list[list[Span]]) -> float:
    paired = [Document(g.id, g.text, spans) for g, spans in zip(gold, predicted, strict=True)]
    return evaluate(gold, paired).scores["exact"]["micro"]["f1"]


WAYS = {"rerank": rerank, "tune": tune, "retrain": retrain}
