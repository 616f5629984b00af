"""The language of queries, and the tree that a query is parsed into."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import lark

from clinterm.base.errors import UsageError

STATUSES = ("current", "past", "planned", "allergy")
ASSERTIONS = ("family", "possible", "absent")
SIDES = ("left", "right")
_QUALIFIERS = {"status": STATUSES, "assertion": ASSERTIONS, "side": SIDES}
_LONGEST, _DEEPEST = 10_000, 50  # characters; brackets and `not`s inside each other

_GRAMMAR = r"""
?start: either
?either: both (_OR both)*
?both: negation (_AND negation)*
?negation: _NOT negation -> negated | qualified
?qualified: QUALIFIER qualified -> qualify | "(" either ")" | term
term: phrase exceptions [comparison]
exceptions: (_EXCEPT (phrase | "(" phrase (_OR phrase)* ")"))*
comparison: OPERATOR NUMBER unit
unit: WORD*
phrase: WORD+ | QUOTED -> quotation

_OR.3: /or(?![^\s("])/i
_AND.3: /and(?![^\s("])/i
_NOT.3: /not(?![^\s("])/i
_EXCEPT.3: /except(?![^\s("])/i
QUALIFIER.2: /(current|past|planned|allergy|family|possible|absent|left|right) *:/i
           | /[a-z]+:(?=\s)/i
OPERATOR: />=|<=|=|<|>|≥|≤/
NUMBER: /[-+]?(\d{1,3}(,\d{3})+(?!\d)|\d+|\.\d+)(\.\d+)?(\/\d+(\.\d+)?)?(?![\d,.])/
QUOTED: /"[^"]+"|“[^”]+”/
WORD: /(?!(and|or|not|except)(?![^\s("]))[^\s()<>=≥≤"“”]+/i
%ignore /\s+/
"""


class Comparison(NamedTuple):
    operator: str  # <, <=, =, >= or >
    number: str  # it may be a pair or a fraction: 140/90, 6/12
    unit: str


@dataclass(frozen=True)
class Term:
    """A phrase or a code, with what is asked about it."""

    phrase: str
    without: tuple[str, ...] = ()
    comparison: Comparison | None = None
    status: str | None = None
    assertion: str | None = None
    side: str | None = None

    def __str__(self) -> str:
        qualifiers = (f"{each}:" for each in (self.assertion, self.status, self.side) if each)
        exceptions = (f"except {each}" for each in self.without)
        return " ".join([*qualifiers, self.phrase, *exceptions, *(self.comparison or ())]).strip()


@dataclass(frozen=True)
class Combination:
    operator: str  # and, or, not
    parts: tuple["Query", ...]


Query = Term | Combination


def parse(text: str) -> Query:
    """The query's tree. A mistake raises a `UsageError` that points at it."""
    if len(text) > _LONGEST:
        raise UsageError(f"A query may have up to {_LONGEST:,} characters.")
    text = " ".join(text.split())
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except lark.UnexpectedInput as error:
        at_end = getattr(getattr(error, "token", None), "type", None) == "$END"
        place = len(text) if at_end else error.pos_in_stream or 0
        advice = _advice(text, text[place:])
        raise UsageError(
            f"The query cannot be read. {advice}\n  {text}\n  {' ' * place}^"
        ) from None


def terms_of(query: Query, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is wanted, as it is not beneath a `not`."""
    if isinstance(query, Term):
        yield query, wanted
    else:
        for part in query.parts:
            yield from terms_of(part, wanted != (query.operator == "not"))


def _advice(text: str, rest: str) -> str:
    if text.count('"') % 2:
        return "A quotation mark is not closed."
    if text.count("(") != text.count(")"):
        return "The brackets do not match."
    if text[: len(text) - len(rest)].rstrip().endswith((*"<>=≥≤",)):
        return "A number must follow, such as 8 or 7.5."
    if not rest:
        return "A phrase or a code must follow."
    return (
        "Join terms with 'and', 'or' or 'and not', and put quotes around a phrase that has "
        "those words or brackets."
    )


def _qualified(query: Query, word: str) -> Query:
    if isinstance(query, Combination):
        return replace(query, parts=tuple(_qualified(part, word) for part in query.parts))
    known = {each: field for field, words in _QUALIFIERS.items() for each in words}
    if word not in known:
        near = get_close_matches(word, known, 1) or known
        raise UsageError(f"There is no qualifier '{word}:'. Use {', '.join(f'{x}:' for x in near)}")
    if (other := getattr(query, known[word])) not in (None, word):
        raise UsageError(
            f"'{word}:' and '{other}:' cannot be stacked. Join two terms with 'and' or 'or': "
            f"{word}: {query.phrase} or {other}: {query.phrase}"
        )
    changes: dict[str, Any] = {known[word]: word}
    return replace(query, **changes)


def _combined(operator: str, parts: tuple[Query, ...]) -> Query:
    def depth(query: Query) -> int:
        return 0 if isinstance(query, Term) else 1 + max(map(depth, query.parts))

    if max(map(depth, parts)) >= _DEEPEST:
        raise UsageError(f"A query may have up to {_DEEPEST} brackets inside each other.")
    return Combination(operator, parts)


@lark.v_args(inline=True)
class _Builder(lark.Transformer):
    def either(self, *parts: Query) -> Query:
        return _combined("or", parts)

    def both(self, *parts: Query) -> Query:
        return _combined("and", parts)

    def negated(self, part: Query) -> Query:
        return _combined("not", (part,))

    def qualify(self, qualifier: str, query: Query) -> Query:
        return _qualified(query, qualifier.rstrip(": ").lower())

    def term(self, phrase: str, without: tuple[str, ...], comparison: Comparison | None) -> Term:
        return Term(phrase, without, comparison)

    def exceptions(self, *phrases: str) -> tuple[str, ...]:
        return phrases

    def comparison(self, operator: str, number: str, unit: str) -> Comparison:
        operator = {"≥": ">=", "≤": "<="}.get(operator, str(operator))
        return Comparison(operator, number.replace(",", ""), unit)

    def phrase(self, *words: str) -> str:
        return " ".join(words)

    unit = phrase

    def quotation(self, text: str) -> str:
        return text[1:-1].strip()


@functools.cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", transformer=_Builder())
