"""Users' own vocabularies: word lists, tables, a reviewed terms.csv, and annotated documents."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from clinterm.base.errors import ClintermError
from clinterm.formats.inputs import batches
from clinterm.formats.rows import column_key
from clinterm.formats.tables import OpenTable
from clinterm.lexicon.entries import PREFERRED, SYNONYM, Entry, label_of
from clinterm.lexicon.sources.rows import malformed, numbered_lines
from clinterm.text.document import CONCEPTS, UNKNOWN

TERM_COLUMNS = ("term", "terms", "common_name", "name")
_NO = frozenset({"false", "no", "n", "0"})
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?totals?:?")
_GROUPED = re.compile(r"[0-9]{1,3}(?:[,\s][0-9]{3})+")


def read_word_list(path: Path) -> Iterator[Entry]:
    """One term a line; `#` starts a comment."""
    lines = (line.strip() for _, line in numbered_lines(path))
    return _unshouted([Entry(line) for line in lines if line and not line.startswith("#")])


def read_terms(table: OpenTable) -> Iterator[Entry]:
    """A term in each row. Rows that were not accepted, or that lost their vote, are left out."""
    keys = [column_key(name) for name in table.names]
    if not (column := next((name for name in TERM_COLUMNS if name in keys), "")):
        raise ClintermError(f"{table.path} has no column named term.")
    entries, votes = [], Counter[str]()
    for line, cells in table:
        row = dict(zip(map(column_key, cells), cells.values(), strict=True))
        if _TOTAL.fullmatch(row[column] + row.get("code", "")):  # a spreadsheet's sum, in either
            continue
        if vote := row.get("vote", "").lower():
            votes[row[column].lower()] += -1 if vote in _NO else 1
        if not row[column]:
            if row.get("code"):
                raise malformed(Path(table.path), line, "has a code and no term")
        elif vote or row.get("accepted", "").lower() not in _NO:
            if (frequency := _count(row.get("frequency", ""))) is None:
                raise malformed(Path(table.path), line, "has a frequency that is no whole number")
            entries.append(_entries(row, column, frequency))
    # A list of votes holds only what was voted for. In terms.csv, no vote leaves a term as it was.
    least = 1 if "vote" in keys and "accepted" not in keys else 0
    kept = (group for group in entries if votes[group[0].term.lower()] >= least)
    return _unshouted([entry for group in kept for entry in group])


def _count(cell: str) -> int | None:
    """A count as spreadsheets and R write it (1,200 or 1e+05), and 0 if it is missing."""
    if cell.lower() in ("", "na", "nan"):
        return 0
    try:
        number = float(re.sub(r"[,\s]", "", cell) if _GROUPED.fullmatch(cell) else cell)
    except ValueError:
        return None
    return int(number) if number >= 0 and number.is_integer() else None


def _entries(row: dict[str, str], column: str, frequency: int) -> list[Entry]:
    term, kind, label = row[column], row.get("type", ""), row.get("label", "")
    code = row.get("code") or (f"DRUGBANK:{row['drugbank_id']}" if row.get("drugbank_id") else "")
    kind = kind or ("drug" if "drugbank_id" in row else "")
    label = label.lower() if label.lower() in CONCEPTS else label or label_of(kind)
    # A row with a `concept` is a synonym of that one. It is kept as its own parent, because
    # parents are what is looked for outside the lexicon.
    same = row.get("concept", "")
    parents = "|".join(filter(None, [same, row.get("parent", ""), row.get("parents", "")]))
    name = same or row.get("name", "")
    entry = Entry(term, code, name, label, kind, frequency, PREFERRED, parents=parents)
    others = "|".join(row.get(each, "") for each in ("variants", "synonyms", "brands")).split("|")
    synonym = entry._replace(frequency=0, rank=SYNONYM, page=row.get("page", ""))
    synonym = synonym._replace(name=name or ("" if code else term))
    return [
        entry._replace(page=synonym.page),
        *(synonym._replace(term=other.strip()) for other in others if other.strip()),
    ]


def _unshouted(entries: list[Entry]) -> Iterator[Entry]:
    """In a list that is all in capitals, GOUT and PAIN are not abbreviations."""
    shouted = all(entry.term == entry.term.upper() for entry in entries)
    if not (shouted and any(len(entry.term) > 5 for entry in entries)):
        return iter(entries)
    return (
        entry._replace(term=entry.term.lower(), name=entry.name or entry.term)
        if len(entry.term) > 3
        else entry
        for entry in entries
    )


def read_annotated(path: Path) -> Iterator[Entry]:
    """Each annotated mention, with its label and code, and how often it has them."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for batch in batches([path]):
        for document in batch.read():
            for span in document.spans:
                pieces = span.fragments or [(span.start, span.end)]
                words = " ".join(document.text[start:end] for start, end in pieces).split()
                counts[" ".join(words), span.code or "", span.label] += span.label != UNKNOWN
    for (term, code, label), count in (+counts).most_common():
        yield Entry(term, code, "", label, "", count)
