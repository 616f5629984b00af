"""report.html. All that it shows is one block of plain JSON, which anyone can search for a name.

However many documents there are, each part of it has a limit in bytes, and the page is under 5 MB.
"""

import re
from typing import Any

import orjson

from clinterm.base.table import Table
from clinterm.query import shorthand
from clinterm.query.counts import COLUMNS, Counted
from clinterm.query.folder import Folder
from clinterm.query.withholding import STEP, Withholding
from clinterm.report import concepts, overview
from clinterm.report.charts import bar_chart, histogram
from clinterm.report.concepts import Censor, Censors
from clinterm.report.page import fitting, render
from clinterm.text.document import CONCEPTS

Columns = dict[str, Any]
Summary = dict[str, Any]

_TERM_COLUMNS = ("rank", "term", "variants", "long_form", "code", "frequency", "documents")
_TERM_BYTES, _EXAMPLE_BYTES = 900_000, 600_000
_MOST_TERMS = 20_000  # more than can fit
_BLOCK = re.compile(r'<script type="application/json" id="summary">([^<]*)')


def begin(corpus: dict[str, int], terms: Table, guarded: bool, withholding: Withholding) -> Summary:
    """The part that needs no concepts. `terms` is the table of terms.csv."""
    accepted = sum(terms.values("accepted"))
    best = terms.take(
        [row for row, is_in in enumerate(terms.values("accepted")[:_MOST_TERMS]) if is_in]
    )
    return {
        "guarded": guarded,
        "min_count": withholding.least,
        "corpus": corpus | {"terms": accepted},
        "terms": _fitted({name: best.values(name) for name in (*_TERM_COLUMNS, "example")}),
    }


def _fitted(terms: Columns) -> Columns:
    """The best terms, of which the very best have an example."""
    size = len(fitting(zip(*(terms[name] for name in _TERM_COLUMNS), strict=True), _TERM_BYTES))
    examples = fitting(terms["example"][:size], _EXAMPLE_BYTES)
    padded = examples + [""] * (size - len(examples))
    return {name: terms[name][:size] for name in _TERM_COLUMNS} | {"example": padded}


def again(before: Summary, hide: Censor) -> Summary:
    """What `begin` gave for an earlier report, with more hidden."""
    terms = before["terms"]
    if "examples" in terms:  # a report of the first release
        forms = zip(terms["term"], terms["variants"], strict=True)
        terms["variants"] = ["|".join([term, *others]) for term, others in forms]
        terms["example"] = [examples[0] for examples in terms.pop("examples")]
    kept = censored_terms(terms, hide)
    left_out = before["corpus"].get("terms", len(terms["term"])) - len(terms["term"])
    corpus = before["corpus"] | {"terms": len(kept["term"]) + left_out}
    return {"guarded": before["guarded"], "corpus": corpus, "terms": _fitted(kept)}


def counted(held: Summary, folder: Folder, shared: list[Counted], censors: Censors) -> Summary:
    """The whole summary. One that is to be published quotes nobody."""
    withholding = Withholding(held["min_count"])
    listed = concepts.listed(folder, shared, censors)
    quoted = [] if withholding else [each["name"] for each in listed]
    return held | {
        "corpus": held["corpus"] | {"concepts": len(shared)},
        "linked": not folder.lacks("link"),
        "without_context": folder.lacks("context"),
        "concepts": listed,
        "examples": concepts.examples(folder, quoted, censors.own),
        "commonest": overview.commonest(folder, shared),
        "spreads": overview.spreads(folder, withholding),
    }


def censored_terms(terms: Columns, censor: Censor) -> Columns:
    """Without the terms that the censor would change, and with its masks in the other texts."""
    rows = [row for row, term in enumerate(terms["term"]) if censor(term) == term]
    kept = {name: [column[row] for row in rows] for name, column in terms.items()}
    texts = kept.keys() & {"variants", "example", "long_form"}
    return kept | {name: [each and censor(each) for each in kept[name]] for name in texts}


def summary_in(page: str) -> Summary:
    summary: Summary = orjson.loads(_BLOCK.findall(page)[0])
    return summary


def words_in(summary: Summary) -> set[str]:
    """Each run of characters between spaces that a report shows of its concepts."""
    if "commonest" not in summary:
        return set()
    names = (name for each in summary["concepts"] for name in each.get("names", ()))
    quotes = ("".join(each[2:]) for each in summary["examples"])
    return set(" ".join([*names, *quotes]).split(" "))


def report_page(summary: Summary) -> str:
    labels = {each["label"] for each in summary.get("concepts", ())}
    return render(
        "report.html",
        ["elements.js", "listing.js", "concepts.js", "terms.js"],
        summary=summary,
        labels=sorted(labels, key=lambda x: ((*CONCEPTS, x).index(x), x)),
        columns=COLUMNS,
        step=STEP,
        shorthand=[shorthand.EVEN_IF_NAMED, shorthand.UNLESS_NAMED, shorthand.ALLERGY],
        charts=[
            bar_chart(x["title"], list(x["bars"]), list(x["bars"].values()), colour=x["colour"])
            for x in summary.get("commonest", ())
        ],
        spreads=[
            histogram(x["name"], x["edges"], x["counts"], note=_unit(x["unit"]))
            for x in summary.get("spreads", ())
        ],
    )


def _unit(ucum: str | None) -> str:
    """Without UCUM's brackets: mmHg for mm[Hg]."""
    plain = re.sub(r"[][{}]", "", ucum or "").replace("Cel", "°C")
    return "" if plain == "1" else plain
