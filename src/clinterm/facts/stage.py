"""The pipeline's stage `facts`."""

from typing import Any

import numpy as np

from clinterm.base.arrays import among
from clinterm.facts.attachment import Candidates, attach
from clinterm.facts.bars import barred
from clinterm.facts.details import Details, find_details
from clinterm.facts.drugs import directions_of
from clinterm.facts.layout import in_columns, stray_acuities, within_mentions
from clinterm.facts.mentions import MentionRoles, Role, mentions_of
from clinterm.facts.values import values_of
from clinterm.text.document import columns_of
from clinterm.text.stage import Batch

_WITHIN = 20.0  # the odds of a detail within its mention's span


def _found(batch: Batch) -> tuple[MentionRoles, Details]:
    mentions = mentions_of(batch)
    dosed = among(mentions.roles, (Role.HABIT, Role.DRUG, Role.TREATMENT))
    return mentions, find_details(batch.corpus, np.sort(mentions.firsts[dosed]))


def candidates_of(batch: Batch) -> Candidates:
    return Candidates(batch.corpus, *_found(batch))


class FactsStage:
    """Adds each test's values, and each drug's dose, route, frequency and duration."""

    name = "facts"
    columns = columns_of(name)

    def __call__(self, batch: Batch) -> dict[str, Any]:
        found = _found(batch) if len(batch) and len(batch.corpus) else None
        if not found or not len(found[1].kinds):
            return {column.name: [None] * len(batch) for column in self.columns}
        candidates = Candidates(batch.corpus, *found)
        owners, odds = attach(candidates, barred(candidates))
        for detail, owner in in_columns(candidates):
            owners[detail] = owner
        within = within_mentions(candidates)
        owners[within], odds[within] = candidates.items.holders[within], _WITHIN
        strays, tests = stray_acuities(candidates, owners)
        owners[strays] = tests
        values = values_of(batch, candidates, owners)
        return {**directions_of(batch, candidates, owners, odds), "values": values}
