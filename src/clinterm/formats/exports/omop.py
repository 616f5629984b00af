"""Mentions as the NOTE_NLP table of the OMOP Common Data Model, version 5.4."""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import IO, Any

from clinterm import __version__
from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.catalogue import Writer
from clinterm.formats.exports.athena import Athena, Mapped
from clinterm.formats.exports.code_systems import OMOP_VOCABULARIES
from clinterm.formats.exports.delimited import without_guard
from clinterm.formats.exports.settings import ExportSettings, status_of
from clinterm.formats.tagged import Tagged
from clinterm.text.document import Value

_LONGEST = 250  # of a snippet or a lexical variant
_LONGEST_MODIFIERS = 2000
_AROUND = 60
_AS_SPACES = str.maketrans("\n\r\t\f\v\0", " " * 6)
_LARGEST_INTEGER = 2**31 - 1
_MODIFIERS = (
    *("label", "assertion", "status", "laterality", "section", "code"),
    *("dose", "route", "frequency", "duration"),
)
_BIGINT = "is past the 32 bits of the CDM's integer. If your tables use bigint, give `bigint=True`."
_RANKS = {prefix: rank for rank, prefix in enumerate(["OMOP", *OMOP_VOCABULARIES])}

_Codes = tuple[str, tuple[str, ...], bool]  # `code`, `codes`, and whether it is a combination drug


def writer(container: Writer, settings: ExportSettings) -> Writer:
    """NOTE_NLP inside a kind of table."""
    if settings.first_id < 1:
        raise UsageError("`first_id=` must be 1 or more.")
    container = without_guard(container)

    def encode(tagged: Tagged, lost: Counter[str]) -> Table:
        return _encode(tagged, settings.bigint)

    def save(parts: Iterable[Table], file: IO[bytes]) -> None:
        assert container.save and container.table
        container.save(map(container.table, _completed(parts, settings)), file)

    return Writer(save, encode)


def _encode(tagged: Tagged, bigint: bool) -> Table:
    """The columns that follow from the mentions alone."""
    columns = tagged.columns()

    def column(name: str) -> list[Any]:
        return columns.get(name) or [None] * len(tagged.mentions)

    note_ids, snippets = [], []
    for document, rows in tagged.by_document():
        if rows.stop > rows.start:
            note_ids += [_note_id(document.id, bigint)] * (rows.stop - rows.start)
            text = document.text.translate(_AS_SPACES)
            snippets += [
                text[max(0, start - _AROUND) : end + _AROUND][:_LONGEST]
                for start, end in zip(columns["start"][rows], columns["end"][rows], strict=True)
            ]
    assertions = [
        "conditional" if extra and extra.get("i2b2") == "conditional" else assertion
        for assertion, extra in zip(column("assertion"), column("extra"), strict=True)
    ]
    columns["assertion"] = assertions
    timings = list(map(_timing, assertions, column("status"), column("historical")))
    pairs = [_pairs(name, column(name)) for name in (*_MODIFIERS, "confidence")]
    pairs.insert(-1, [_of_values(each) if each else "" for each in column("values")])
    modifiers = map("".join, zip(*pairs, strict=True))
    codes = zip(column("code"), column("codes"), column("ingredients"), strict=True)
    return Table(
        {
            "note_id": note_ids,
            "snippet": snippets,
            "offset": list(map(str, columns["start"])),
            "lexical_variant": [text[:_LONGEST] for text in columns["text"]],
            "term_exists": [exists for exists, _ in timings],
            "term_temporal": [temporal for _, temporal in timings],
            "term_modifiers": [each[1 : _LONGEST_MODIFIERS + 1] for each in modifiers],
            "codes": [(x or "", tuple(xs or ()), len(drugs or ()) > 1) for x, xs, drugs in codes],
        }
    )


def _note_id(name: str, bigint: bool) -> int:
    if not (number := re.fullmatch(r"([0-9]{1,18})(\.[a-zA-Z]+)?", name)):
        raise ClintermError(
            f"OMOP's note_id is a whole number, and the id {name!r} is not. Read the NOTE "
            "table with note_id as `id_column=`, or name each file by its note_id."
        )
    if int(number[1]) > _LARGEST_INTEGER and not bigint:
        raise ClintermError(f"The note_id {number[1]} {_BIGINT}")
    return int(number[1])


@cache
def _timing(
    assertion: str | None, status: str | None, historical: bool | None
) -> tuple[str | None, str | None]:
    """term_exists, which says that the patient has or had it, and term_temporal."""
    status = status_of(assertion, status, historical)
    if status == "allergy":  # the note neither denies the drug nor says that it is taken
        return None, None
    had = status in ("current", "past", "done")
    exists = had and (assertion in ("present", None) or (assertion, status) == ("absent", "past"))
    if status == "planned":
        return "N", "future"
    temporal = "past" if status == "past" or (status == "done" and historical) else "present"
    return "Y" if exists else "N", temporal if had else None


def _pairs(name: str, column: list[Any]) -> Iterable[str]:
    """Each value as a modifier, after a semicolon. Few of a column's values are distinct."""
    pairs = {x: f";{name}={_plain(str(x))}" if x else "" for x in set(column)}
    return map(pairs.__getitem__, column)


def _of_values(values: list[Value]) -> str:
    pairs = ""
    for name, key in (("value", "text"), ("unit", "unit"), ("value_laterality", "laterality")):
        written = [_plain(str(value.get(key) or "")) for value in values]
        pairs += f";{name}={'|'.join(written)}" if any(written) else ""
    return pairs


def _plain(text: str) -> str:
    return " ".join(text.replace(";", ",").split())


def _completed(parts: Iterable[Table], settings: ExportSettings) -> Iterator[Table]:
    """What only the writing process knows: the rows' numbers, the time and the vocabulary."""
    athena = Athena(Path(settings.concepts) if settings.concepts else None)
    first, now = settings.first_id, datetime.datetime.now().replace(microsecond=0)
    mapped: dict[_Codes, list[Mapped]] = {}
    for part in parts:
        distinct = set(part["codes"]) - mapped.keys()
        known = athena.look_up(chain.from_iterable((*x.split("|"), *xs) for x, xs, _ in distinct))
        mapped |= {codes: _concepts(codes, known) for codes in distinct}
        found = list(map(mapped.__getitem__, part["codes"]))
        ids = list(chain.from_iterable(found))
        if len(ids) > len(part):  # a row for each standard concept
            part = part.take(row for row, each in enumerate(found) for _ in each)
        size = len(part)
        if first + size - 1 > _LARGEST_INTEGER and not settings.bigint:
            raise ClintermError(f"The last note_nlp_id {_BIGINT}")
        yield Table(
            {
                "note_nlp_id": list(range(first, first + size)),
                "note_id": part["note_id"],
                "section_concept_id": [0] * size,
                **{name: part[name] for name in ("snippet", "offset", "lexical_variant")},
                "note_nlp_concept_id": [each.standard for each in ids],
                "note_nlp_source_concept_id": [each.source for each in ids],
                "nlp_system": [f"clinterm {__version__}"] * size,
                "nlp_date": [now.date()] * size,
                "nlp_datetime": [now] * size,
                **{name: part[name] for name in ("term_exists", "term_temporal", "term_modifiers")},
            }
        )
        first += size
    log.info(
        "This file is for a database. No cell is guarded against formulas, so do not open it in a "
        "spreadsheet. To add to it, give `first_id=` %d next time.",
        first,
    )


def _concepts(codes: _Codes, known: dict[str, list[Mapped]]) -> list[Mapped]:
    """Every standard concept of the main code's parts or, if they have none, of the best other."""
    main, others, is_combination = codes
    parts = main.split("|")
    candidates = [parts, *([code] for code in sorted(others, key=_rank))]
    if is_combination:  # if it has no concept as a whole, its ingredients have
        candidates.insert(1, [code for code in others if code.startswith("RXNORM:")])
    unmapped = []
    for group in candidates:
        found = [each for code in group for each in known[code]]
        if standard := {each.standard: each for each in reversed(found) if each.standard}:
            return list(reversed(standard.values()))
        unmapped += found
    return unmapped[:1] or [Mapped(0, 0)]


def _rank(code: str) -> int:
    return _RANKS.get(code.upper().partition(":")[0], len(_RANKS))
