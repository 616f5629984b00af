"""`find`'s page: each document that a query picks, with its evidence marked."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinterm.base.errors import ClintermError
from clinterm.formats.tagged import Tagged
from clinterm.pipeline.rewriting import as_cleaned
from clinterm.query.search import Search
from clinterm.report.marking import Letter, marked_page
from clinterm.report.page import write_page
from clinterm.store.folder import Store
from clinterm.store.marks import Marks
from clinterm.text.document import ASSERTIONS, Document, Span

WHOLE = 300  # documents. Later ones show only their evidence, so that a browser can open the page.

Row = dict[str, Any]


def write_hits(search: Search, query: str, limit: int | None, output: str | Path) -> None:
    evidence = defaultdict[int, list[Row]](list)
    for row in search.evidence(limit):
        evidence[row["number"]].append(row)
    documents = _documents(search, list(evidence), limit)
    store = Store(search.folder.path)
    marks = store.marks()
    whole = _whole(store, marks, [row["number"] for row in documents[:WHOLE]])

    def letter(row: Row) -> Letter:
        found = evidence[row["number"]]
        about = [row["patient"] and f"patient {row['patient']}", row["day"]]
        if document := whole.get(row["number"]):
            places = {(each["start"], each["end"]) for each in found}
            hits = {at for at, x in enumerate(document.spans) if (x.start, x.end) in places}
            [document] = as_cleaned(Tagged.from_documents([document])).to_documents()
        else:
            document = _sentences(found, marks)
            hits = set(range(len(document.spans)))
            about.append("evidence only")
        document.id = row["document"]
        return Letter(document, hits, " · ".join(filter(None, about)))

    letters, terminology = list(map(letter, documents)), search.folder.linker.terminology
    page = marked_page(
        "hits.html", letters, terminology, search=search, query=query, limit=limit, whole=WHOLE
    )
    write_page(output, page, private=True)


def _documents(search: Search, speaking: list[int], limit: int | None) -> list[Row]:
    """Those with evidence. A query such as "not glaucoma" has none: it shows each unit's latest."""
    unit = "patient_number" if search.patients else "number"
    sql = f"""
        SELECT number, document, patient, strftime(date, '%Y-%m-%d') AS day
        FROM (SELECT *, number IN (SELECT unnest($1::BIGINT[])) AS speaks FROM documents)
        WHERE {unit} IN (SELECT unit FROM {search.verdicts} WHERE picked ORDER BY unit LIMIT $2)
        WINDOW own AS (PARTITION BY {unit})
        QUALIFY speaks OR NOT bool_or(speaks) OVER own AND sequence = max(sequence) OVER own
        ORDER BY {unit}, sequence"""
    return list(search.folder.table(sql, [speaking, limit]))


def _whole(store: Store, marks: Marks, numbers: list[int]) -> dict[int, Document]:
    """The masked letters. The store has no copy of a letter, and it may have been deleted."""
    with suppress(ClintermError):
        store.stamp()
        wanted = {number + 1 for number in numbers}
        keys = {key: x - 1 for key, x in store.letters.numbers().items() if x in wanted}
        return {keys[key]: each for key, each in store.letters.find(keys, marks).items()}
    return {}


def _sentences(evidence: list[Row], marks: Marks) -> Document:
    """A document made of the evidence alone, a sentence to a line."""
    text, starts, spans = "", dict[str, int](), []
    for row in evidence:
        if row["sentence"] not in starts:
            starts[row["sentence"]] = len(text)
            text += marks.hide(row["sentence"]) + "\n"
        start = starts[row["sentence"]] + row["offset"]
        end = start + len(row["text"])
        assertion = next((each for each in ASSERTIONS if row["status"].startswith(each)), None)
        spans.append(Span(start, end, "", assertion, concept=row["concept"], status=row["status"]))
    return Document("", text, spans)
