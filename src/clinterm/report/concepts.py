"""The report's concepts: their counts, the phrases that name them, and a few examples."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from clinterm.query.counts import Counted
from clinterm.query.folder import Folder
from clinterm.query.layout import LEXICON
from clinterm.report.page import fitting

Censor = Callable[[str], str]  # masks what may not be shown, and keeps the length

LONGEST = 150  # characters: a longer mention is a passage, and is not shared
_CONCEPT_BYTES, _EXAMPLE_BYTES = 2_200_000, 900_000
_QUOTED = 3_000  # concepts for which examples are sought
_BEFORE, _AFTER = 9, 5  # words around a mention; a cue such as "no" mostly comes before
_HAD = ("current", "past", "done")
_KINDS = (*_HAD, "planned", "allergy", "family", "possible", "absent")
_SHORT = 5  # letters; a document may give so short a word a meaning of its own


class Censors(NamedTuple):
    own: Censor  # for the users' text: the second guard, and what reviewers have marked
    builtin: Censor  # for the built-in terminology's: only what reviewers have marked


def listed(folder: Folder, counted: list[Counted], censors: Censors) -> list[dict[str, Any]]:
    """As many as fit. The terminology's concepts come first, then wordings that name none."""
    known = set(folder.column("SELECT concept FROM concepts WHERE known"))
    names = _names(folder, censors)

    def row(each: Counted) -> dict[str, Any]:
        counts = [*each.documents, *each.patients]
        held = {"name": each.concept, "label": each.label, "counts": counts}
        if each.concept not in known:
            return held
        others = [name for name in names[each.concept] if name != each.concept.lower()]
        return held | {"parents": each.parents, "codes": each.codes, "names": others}

    ordered = sorted(counted, key=lambda each: each.concept not in known)
    return fitting(map(row, ordered), _CONCEPT_BYTES)


def _names(folder: Folder, censors: Censors) -> dict[str, list[str]]:
    """The phrases that `find` reads as each concept. Of several senses, the letters' wins."""
    sql = f"""
        SELECT name, list(DISTINCT concept), bool_or(listed) FROM (
            SELECT unnest(names) AS name, concept, true AS listed FROM concepts
            UNION ALL SELECT text, concept, false FROM wordings WHERE is_name)
        WHERE length(name) <= {LONGEST} GROUP BY name ORDER BY name"""
    censor = censors.own if LEXICON in folder.settings["lexicons"] else censors.builtin
    uses = folder.table("""
        SELECT text, concept, sum(wordings.mentions) FROM wordings JOIN concepts USING (concept)
        WHERE known GROUP BY ALL""")
    used = {(text, concept): count for text, concept, count in uses.rows()}
    names = defaultdict(list)
    for name, concepts, is_listed in folder.table(sql).rows():
        if len(concepts) > 1 or (len(name) <= _SHORT and not is_listed):
            concepts = [each.name for each in folder.linker.concepts_named(name)]
            concepts.sort(key=lambda x: (x.lower() != name, -used.get((name, x), 0)))
        if concepts and (censor if is_listed else censors.own)(name) == name:
            names[concepts[0]].append(name)
    return names


def examples(folder: Folder, concepts: list[str], censor: Censor) -> list[list[Any]]:
    """The first mention of each kind, for the first concepts: [row, kind, before, it, after]."""
    sql = f"""
        SELECT row, kind, unnest(arg_min(
            struct_pack(sentence, "offset", size := length(text), words), number << 32 | start))
        FROM (
            SELECT *, CASE WHEN assertion IS DISTINCT FROM 'family' THEN verdict
                WHEN verdict IN {_HAD} THEN 'family' END AS kind
            FROM mentions WHERE length(text) <= {LONGEST})
            JOIN (SELECT number, words FROM documents WHERE status = 'read') USING (number)
            JOIN (SELECT unnest($1) AS concept, unnest(range(len($1))) AS row) USING (concept)
        WHERE kind IN {_KINDS}
        GROUP BY row, kind ORDER BY row, list_position({list(_KINDS)}, kind)"""

    def quoted() -> Iterator[list[Any]]:
        for row, kind, sentence, *place in folder.table(sql, [concepts[:_QUOTED]]).rows():
            if parts := _snippet(censor(re.sub(r"\s", " ", sentence)), *place):
                yield [row, kind, *parts]

    return fitting(quoted(), _EXAMPLE_BYTES) if concepts else []


def _snippet(sentence: str, start: int, length: int, words: int) -> tuple[str, str, str] | None:
    """A mention and a few words around it. They shrink, so as never to be a whole document."""
    before, mention, after = sentence[:start], sentence[start:][:length], sentence[start + length :]
    spare = words - len(mention.split())
    if spare < 1:
        return None
    # The piece next to the mention is what is joined to it, such as a comma, and is mostly empty.
    left = re.split(" +", before)[-1 - min(spare // 3, _BEFORE) :]
    right = re.split(" +", after)[: 1 + min(spare // 3, _AFTER)]
    return " ".join(left), mention, " ".join(right)
