"""Everyday ways to write a qualifier, such as "ex-smoker" and "family history of gout"."""

import re
from dataclasses import replace
from typing import Any

from clinterm.query.folder import Folder
from clinterm.query.grammar import Term
from clinterm.query.naming import senses_of

# The terminology may know these phrases whole, as wordings of the concept that they qualify.
EVEN_IF_NAMED = [
    (r"(?:ex[- ]?|former |previous |prior |past )(.+)", {"status": "past"}),
    (r"current (.+)", {"status": "current"}),
    (r"(?:non[- ]?|never |a(?=febrile|pyrexial))(.+)", {"assertion": "absent"}),
]
ALLERGY = r"(?:allergy|allergic|intolerance) to (.+)|(.+) (?:allergy|allergies|intolerance)"
UNLESS_NAMED = [
    (r"(?:family history of|fhx?(?: of)?) (.+)", {"assertion": "family"}),
    (r"(?:history of|h/o) (.+)", {}),
    (r"(?:on|taking) (.+)", {"status": "current"}),
    (r"planned (.+)", {"status": "planned"}),
    (r"(?:possible|suspected) (.+)", {"assertion": "possible"}),
    (r"left (.+)", {"side": "left"}),
    (r"right (.+)", {"side": "right"}),
]


def spelt_out(term: Term, folder: Folder) -> Term:
    """The term with a qualifier in place of such words, if what is left names a concept."""
    whole = senses_of(term, folder)[:1]
    for pattern, qualifiers in [*EVEN_IF_NAMED, *([] if whole else UNLESS_NAMED)]:
        if shorter := _shortened(term, pattern, qualifiers):
            # "Non-small cell lung cancer" is no denial of small cell lung cancer.
            rest = senses_of(shorter := spelt_out(shorter, folder), folder)[:1]
            if rest and whole in ([], rest):
                return shorter
    if shorter := _shortened(term, ALLERGY, {"status": "allergy"}):
        is_drug = any(each.label == "treatment" for each in senses_of(shorter, folder)[:1])
        return shorter if is_drug or not whole else term
    return term


def _shortened(term: Term, pattern: str, qualifiers: dict[str, Any]) -> Term | None:
    found = re.fullmatch(pattern, term.phrase, re.IGNORECASE)
    if not found or any(getattr(term, name) not in (None, x) for name, x in qualifiers.items()):
        return None
    return replace(term, phrase=found[found.lastindex or 1], **qualifiers)
