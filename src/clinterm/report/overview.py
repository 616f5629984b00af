"""The charts at the top of the report: the commonest concepts, and the spread of common values."""

import math
from typing import Any

from clinterm.query import conditions
from clinterm.query.counts import Counted
from clinterm.query.folder import Folder
from clinterm.query.grammar import Term
from clinterm.query.limits import Limit
from clinterm.query.withholding import Withholding
from clinterm.text.document import CONCEPTS

_BARS, _LABELS, _SPREADS, _BINS = 10, 5, 6, 7
_FEWEST_VALUES = 5  # documents
_ANY = Limit(">", -1e300, "")  # which every value meets
_NAMED = 0.1  # the share of the mentions beneath a concept that must be of the concept itself


def commonest(folder: Folder, counted: list[Counted]) -> list[dict[str, Any]]:
    """A chart for each label, and one of drugs by class."""
    sizes = folder.keep("""
        SELECT concept, kind, mentions, beneath, parents, broader FROM concepts JOIN (
            SELECT concept, sum(mentions) AS beneath
            FROM (SELECT unnest(broader) AS concept, mentions FROM concepts) GROUP BY concept
        ) USING (concept)""")
    # Letters speak of glaucoma, and seldom of eye disease: the first is worth a bar.
    sql = f"""SELECT concept, broader FROM {sizes}
        WHERE mentions > {_NAMED} * beneath AND kind IS DISTINCT FROM 'class'"""
    named = dict(folder.table(sql).rows())
    # So is a class that is mostly made of drugs, and not of further classes.
    sql = f"""
        SELECT concept, broader FROM {sizes} JOIN (
            SELECT concept, sum(beneath) AS own FROM (
                SELECT unnest(parents) AS concept, beneath FROM {sizes} WHERE kind <> 'class')
            GROUP BY concept) USING (concept)
        WHERE kind = 'class' AND 2 * (own + mentions) > beneath"""
    classes = dict(folder.table(sql).rows())
    counted = [each for each in counted if each.documents[0]]
    labels = sorted({x.label for x in counted}, key=lambda x: ((*CONCEPTS, x).index(x), x))
    charts = [
        {
            "title": f"Commonest {label}s" if label in CONCEPTS else f"Commonest: {label}",
            "colour": colour if label not in CONCEPTS else CONCEPTS.index(label),
            "bars": _bars([each for each in counted if each.label == label], named),
        }
        for colour, label in enumerate(labels[:_LABELS])
    ]
    drugs = {"title": "Drugs by class", "colour": 2, "bars": _bars(counted, classes)}
    return [chart for chart in (*charts, drugs) if chart["bars"]]


def _bars(counted: list[Counted], broader: dict[str, list[str]]) -> dict[str, int | None]:
    """The commonest of those in `broader`. One that is within another's bar gets none."""
    chosen: dict[str, int | None] = {}
    for each in counted:
        if (above := broader.get(each.concept)) and chosen.keys().isdisjoint(above):
            chosen = {name: x for name, x in chosen.items() if each.concept not in broader[name]}
            chosen[each.concept] = each.documents[0]
            if len(chosen) == _BARS:
                break
    return chosen


def spreads(folder: Folder, withholding: Withholding) -> list[dict[str, Any]]:
    """For the tests with most values, how many documents have a value in each range."""
    values = folder.keep(f"""
        SELECT concept, value, number, patient_number
        FROM measurements
            JOIN (SELECT number, patient_number FROM documents WHERE status = 'read') USING (number)
        WHERE comparator IS NULL AND {conditions.supports(Term(""), _ANY)}""")
    tests = folder.table(f"""
        SELECT concept, any_value(unit), quantile_disc(value, [0.05, 0.95])
        FROM {values} JOIN (SELECT concept, unit FROM concepts WHERE shareable) USING (concept)
        GROUP BY concept HAVING count(DISTINCT number) >= {_FEWEST_VALUES}
        ORDER BY count(DISTINCT number) DESC, concept LIMIT {_SPREADS}""")
    patients = "count(DISTINCT patient_number)" if folder.settings["patients"] else "NULL"
    sql = f"""
        SELECT len(list_filter($2::DOUBLE[], lambda edge: value >= edge)),
            count(DISTINCT number), {patients}
        FROM {values} WHERE concept = $1 GROUP BY 1"""
    found = []
    for concept, unit, (low, high) in tests.rows():
        edges = _edges(low, high)
        bins = {place: counts for place, *counts in folder.table(sql, [concept, edges]).rows()}
        counts = [withholding.shown(*bins.get(place, [0])) for place in range(len(edges) + 1)]
        if any(counts):
            found.append({"name": concept, "unit": unit, "edges": edges, "counts": counts})
    return found


def _edges(low: float, high: float) -> list[float]:
    """Round numbers between the bins. The outer bins are open, so no extreme value is shown."""
    rough = (high - low or abs(high) or 1) / _BINS
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= rough)
    first = math.floor(low / step) + 1
    return [round(at * step, 9) for at in range(first, max(math.floor(high / step), first) + 1)]
