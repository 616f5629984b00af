"""Learning from the reviewers. Each way gives F1 on held-out work, before and after."""

from typing import NamedTuple

from clinterm.api.evaluate import evaluate
from clinterm.api.train import train
from clinterm.base.errors import ClintermError
from clinterm.mining import tuning
from clinterm.review import suggesting
from clinterm.review.session import Session
from clinterm.tagging.attributes import BUILTIN
from clinterm.tagging.model import Tagger
from clinterm.text.document import CONCEPTS, UNKNOWN, Document

_FOLDS = 3


class Outcome(NamedTuple):
    before: float | None
    after: float | None
    adopted: bool  # whether the page now uses what was learnt
    examples: int  # the voted terms or finished letters that it learnt from


def rerank(session: Session) -> Outcome:
    ranking, votes = session.terms.ranking, session.work.votes()
    before, after = tuning.vote_gain(ranking, votes)
    session.terms.rerank()
    return Outcome(before, after, True, int((ranking.verdicts(votes) != 0).sum()))


def tune(session: Session) -> Outcome:
    tuned = tuning.tune(session.terms.ranking, session.work.votes())
    tuned.save(session.store.weights)
    session.store.weights.chmod(0o600)
    adopted = tuned.after >= tuned.before
    session.work.set("weights", tuned.weights if adopted else None)
    session.terms.rerank()
    return Outcome(tuned.before, tuned.after, adopted, tuned.voted)


def retrain(session: Session) -> Outcome:
    letters = session.letters.corrected()
    if not any(letter.spans for letter in letters.values()):
        raise ClintermError("Finish at least one letter that has mentions; ten or more do better.")
    tagger = _trained(list(letters.values()))
    before, after = _held_out_scores(letters, session.store.letters.find(letters))
    adopted = before is not None and after is not None and after >= before
    tagger.save(session.store.model)
    session.store.model.chmod(0o600)
    session.work.set("retrained", adopted)
    session.letters.tagger = tagger if adopted else None
    return Outcome(before, after, adopted, len(letters))


def _trained(letters: list[Document]) -> Tagger:
    """The built-in tagger adapted to the letters or, for labels of the user's own, a new one."""
    labels = {span.label for letter in letters for span in letter.spans}
    return train(letters, start=BUILTIN if labels <= {*CONCEPTS, UNKNOWN} else None)


def _held_out_scores(
    letters: dict[str, Document], as_run: dict[str, Document]
) -> tuple[float | None, float | None]:
    """Of the run's mentions, and of taggers that each learnt from the other folds."""
    keys = [key for key in letters if key in as_run]
    scored, found = [], []
    for fold in filter(None, (keys[at::_FOLDS] for at in range(_FOLDS))):
        others = [letter for key, letter in letters.items() if key not in fold]
        if any(letter.spans for letter in others):
            scored += fold
            found += suggesting.annotated([letters[key] for key in fold], _trained(others))
    gold = [letters[key] for key in scored]
    if not any(letter.spans for letter in gold):
        return None, None
    return _f1(gold, [as_run[key] for key in scored]), _f1(gold, found)


def _f1(gold: list[Document], predicted: list[Document]) -> float:
    paired = [Document(g.id, g.text, p.spans) for g, p in zip(gold, predicted, strict=True)]
    return evaluate(gold, paired).scores["exact"]["micro"]["f1"]


WAYS = {"rerank": rerank, "tune": tune, "retrain": retrain}
