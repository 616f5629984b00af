"""report.html. All that it shows is one block of JSON, from which it can be made again."""

import re
from typing import Any

import numpy as np
import orjson
from markupsafe import Markup

from clinterm.base.kernels import Array
from clinterm.mining.ranking import Ranking
from clinterm.report.charts import bar_chart
from clinterm.report.concepts import Censor
from clinterm.report.page import render
from clinterm.report.wording import stem, words
from clinterm.text.document import ASSERTIONS, CONCEPTS

Columns = dict[str, Any]
Summary = dict[str, Any]  # corpus (the register's totals), concepts, terms and guarded

_BARS, _CHARTS = 10, 6
_BLOCK = re.compile(r'<script type="application/json" id="summary">([^<]*)')


def term_columns(ranking: Ranking, rows: Array) -> Columns:
    chosen = rows.tolist()
    return {
        "term": [ranking.terms[row] for row in chosen],
        "variants": [ranking.variants[row][1:] for row in chosen],
        "examples": [ranking.examples[row] for row in chosen],
        "long_form": [ranking.long_forms[row] for row in chosen],
        "code": [ranking.codes[row] for row in chosen],
        "rank": list(range(1, len(chosen) + 1)),
        "frequency": ranking.frequency[rows].tolist(),
        "documents": ranking.documents[rows].tolist(),
    }


def censored_terms(terms: Columns, censor: Censor) -> Columns:
    """Without the terms that the censor would change, and with its masks in the other texts."""
    rows = [row for row, term in enumerate(terms["term"]) if censor(term) == term]
    kept = {name: [column[row] for row in rows] for name, column in terms.items()}
    texts = kept.keys() & {"variants", "example", "examples", "long_form"}
    return kept | {name: _censored(kept[name], censor) for name in texts}


def censored_summary(summary: Summary, censor: Censor) -> Summary:
    """Concepts keep their rows, by which the totals of searches are found."""
    before = summary["concepts"]
    after = before | {n: _censored(before[n], censor) for n in ("name", "wordings", "examples")}
    for row, wordings in enumerate(before["wordings"]):
        masked = after["wordings"][row]
        if set(wordings).isdisjoint(masked):  # its name or code would give them away
            after["name"][row], after["code"][row] = masked[0], None
    return summary | {"concepts": after, "terms": censored_terms(summary["terms"], censor)}


def _censored(value: Any, censor: Censor) -> Any:
    if isinstance(value, list):
        return [_censored(each, censor) for each in value]
    return censor(value) if isinstance(value, str) else value


def summary_in(page: str) -> Summary:
    summary: Summary = orjson.loads(_BLOCK.findall(page)[0])
    return summary


def report_page(summary: Summary) -> str:
    concepts = summary["concepts"]
    counts = np.array(concepts["counts"], int, ndmin=2)
    assessed = bool(counts[:, : len(ASSERTIONS)].any())
    labels = sorted(set(concepts["label"]), key=lambda x: ((*CONCEPTS, x).index(x), x))
    texts = [*concepts["name"], *(each for written in concepts["wordings"] for each in written)]
    vocabulary = sorted(set(words(" ".join(texts))))
    return render(
        "report.html",
        ["listing.js", "report.js"],
        summary=summary,
        labels=labels,
        assertions=ASSERTIONS if assessed else (),
        charts=[
            _commonest(concepts, counts, label, assessed, colour)
            for colour, label in enumerate(labels[:_CHARTS])
        ],
        stems=[(word, stem(word)) for word in vocabulary if stem(word) != word],
    )


def _commonest(concepts: Columns, counts: Array, label: str, assessed: bool, colour: int) -> Markup:
    documents = counts[:, ASSERTIONS.index("present") if assessed else len(ASSERTIONS)]
    rows = np.flatnonzero((np.array(concepts["label"], object) == label) & (documents > 0))
    rows = rows[np.argsort(-documents[rows], kind="stable")[:_BARS]]
    return bar_chart(
        f"Commonest {label}s" if label in CONCEPTS else f"Commonest: {label}",
        [concepts["name"][row] for row in rows],
        documents[rows].tolist(),
        note=f"Documents in which each is {'present' if assessed else 'mentioned'}",
        colour=CONCEPTS.index(label) if label in CONCEPTS else colour,
    )
