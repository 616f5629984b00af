"""The pipeline's stage `status`."""

from typing import Any

import numpy as np

from clinterm.base.kernels import Array
from clinterm.context.assertion import TEST
from clinterm.context.describe import Context
from clinterm.context.ticks import left_unticked
from clinterm.context.units import units_of
from clinterm.status.cues import status_cues
from clinterm.status.features import MentionTraits
from clinterm.status.model import HABIT, READINGS, mentions_of, readings
from clinterm.text.document import Column, columns_of
from clinterm.text.stage import Batch

_ASSERTIONS, _STATUSES = np.array(READINGS, object).T


class StatusStage:
    """Adds each mention's status, and settles the assertions of habits.

    If it does not follow the stage `context`, it works out any assertions that it lacks for its own
    use, and adds only the status.
    """

    name = "status"

    def __init__(self, context: Context, after_context: bool = True) -> None:
        self._context, self._after_context = context, after_context
        revised = (Column("assertion"), Column("cue")) if after_context else ()
        self.columns = (*columns_of(self.name), *revised)

    def __call__(self, batch: Batch) -> dict[str, Any]:
        corpus, given = batch.corpus, batch.columns
        if not self._after_context:
            own = self._context.describe(corpus, batch.spans)
            given = given | {name: x for name, x in own.items() if not any(given.get(name, ()))}
        found = {name: np.array(given[name], object) for name in ("assertion", "cue")}
        found["status"] = np.full(len(batch), None, object)
        mentions = mentions_of(corpus, batch.spans, given)
        rows = np.flatnonzero(mentions.stops > mentions.firsts)  # given spans may be white space
        if len(rows):
            mentions = MentionTraits(*(column[rows] for column in mentions))
            chosen = readings(corpus, units_of(corpus, self._context.cues), mentions)
            found["status"][rows] = _STATUSES[chosen]
            revised = (mentions.kinds == HABIT) & (_ASSERTIONS[chosen] != found["assertion"][rows])
            unticked = left_unticked(corpus, mentions.firsts, mentions.kinds == TEST)
            found["status"][rows[unticked]], revised[unticked] = None, False
            for at in np.flatnonzero(revised).tolist():
                assertion = found["assertion"][rows[at]] = _ASSERTIONS[chosen[at]]
                cue = _nearest_cue(batch, mentions.firsts[at], mentions.stops[at])
                found["cue"][rows[at]] = None if assertion == "present" else cue
            if "category" in given:
                _end_stopped_drugs(batch, given, found)
        return {name: found[name].tolist() for name, _ in self.columns}


def _end_stopped_drugs(batch: Batch, given: dict[str, Any], found: dict[str, Array]) -> None:
    """A drug that a document lists and then stops is past in the list too."""
    statuses, sides = found["status"], given["laterality"]
    are_drugs = np.array(given["category"], object) == "drug"
    are_stopped = are_drugs & (statuses == "past") & (found["assertion"] == "absent")
    if not are_stopped.any():
        return
    are_taken = are_drugs & (statuses == "current") & (found["assertion"] == "present")
    rows = np.flatnonzero(are_stopped | are_taken)
    last: dict[tuple[int, str], int] = {}
    for row in rows[np.argsort(-batch.spans.starts[rows])].tolist():
        final = last.setdefault((given["document"][row], given["concept"][row]), row)
        if are_stopped[final] and sides[final] in (None, "both", sides[row]):
            statuses[row] = "past"


def _nearest_cue(batch: Batch, first: int, stop: int) -> str:
    """The words of the nearest cue in the mention's sentence, or else the mention's own."""
    corpus, cues = batch.corpus, status_cues(batch.corpus)
    sentence = corpus.sentence_of[first]
    rows = range(*cues.firsts[:-1].searchsorted(corpus.sentences[sentence : sentence + 2]))
    if rows:
        row = min(rows, key=lambda row: max(first - cues.stops[row], cues.firsts[row] - stop))
        first, stop = cues.firsts[row], cues.stops[row]
    return " ".join(batch.masked[corpus.starts[first] : corpus.ends[stop - 1]].split())
