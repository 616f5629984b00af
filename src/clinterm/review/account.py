"""A check in words, for an audit report. It holds no letter's text, id or number."""

from collections.abc import Iterator
from datetime import date

from clinterm import __version__
from clinterm.query.meaning import Meaning
from clinterm.review.asking import Standing
from clinterm.review.estimates import Estimate
from clinterm.review.strata import HITS, NEAR, REST

_NAMES = {HITS: "Hits", NEAR: "Near misses", REST: "The rest"}
_METHOD = (
    "Each group was sampled at random, without replacement, and its share of yes verdicts was "
    "applied to the whole group. A group's interval is the hypergeometric mid-P interval, with "
    "unsure verdicts counted as no for the lower limit and as yes for the upper. The groups' "
    "intervals are combined by the method of variance estimates recovery. They allow for sampling "
    "only: they take each verdict as right, and say nothing of what the letters do not record."
)


def account(standing: Standing) -> str:
    return "\n\n".join(_paragraphs(standing)) + "\n"


def _paragraphs(standing: Standing) -> Iterator[str]:
    check, samples = standing.check, standing.samples
    units, hits = "patients" if check.patients else "letters", samples[HITS].size
    yield f"A checked count, from clinterm {__version__} on {date.today().isoformat()}"
    yield f"Query: {check.query}\n" + "\n".join(map(_reading, standing.strata.meanings))
    if standing.left:
        yield f"This check is unfinished. Sampled {units} with no verdict yet: {standing.left:,}."
    yield (
        f"The query picked {hits:,} of {sum(x.size for x in samples.values()):,} {units}: the "
        "hits. A near miss was not picked, though it has the query's concepts or their words."
    )
    yield "\n".join(
        f"{_NAMES[name]}: {x.size:,}, of which {x.yes + x.no + x.unsure:,} were read. "
        f"Met the query: {x.yes:,}. Did not: {x.no:,}. Unsure: {x.unsure:,}."
        for name, x in samples.items()
    )
    if standing.precision:
        yield f"Precision, the share of hits that are right: {_said(standing.precision, '.1%')}."
    if standing.corrected:
        yield f"Corrected count: {_said(standing.corrected, ',')}." + (
            f" This assumes that none of the {samples[REST].size:,} other {units} meets the query. "
            "If some do, in words that clinterm does not know, the true count is higher."
        ) * bool(samples[REST].size)
    if standing.overall and samples[REST].size:
        yield f"Without that assumption, from all three samples: {_said(standing.overall, ',')}."
    if verdicts := [each for judged in standing.judged.values() for each in judged]:
        days = sorted(each.time[:10] for each in verdicts)
        when = f"on {days[0]}" if days[0] == days[-1] else f"from {days[0]} to {days[-1]}"
        yield f"Read by {', '.join(sorted({each.reviewer for each in verdicts}))}, {when}."
    yield f"Method: {_METHOD}"


def _reading(meaning: Meaning) -> str:
    """Not `str(meaning)`, which may quote the letters' wordings."""
    if meaning.concept is None:
        return f"'{meaning.term}' names no concept, and was looked for in the mentions' words."
    limit = f" {meaning.limit}" if meaning.limit else ""
    return f"'{meaning.term}' was read as {meaning.concept}{limit}, with any narrower concepts."


def _said(estimate: Estimate, form: str) -> str:
    value, low, high = (format(each, form) for each in estimate)
    return f"{value} (95% interval {low} to {high})"
