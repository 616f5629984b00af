"""One query put to one folder: its count, its rows and their evidence."""

from clinterm.base.database import literal, quoted
from clinterm.base.table import Table
from clinterm.query import conditions
from clinterm.query.folder import Folder
from clinterm.query.grammar import Query, Term, parse, terms_of
from clinterm.query.listing import listed
from clinterm.query.meaning import Concepts, Meaning, understood

_SHOWN = ("concept", "status", "value", "evidence")  # a row's columns, for each wanted term
_BEST = "(-moment, implied, start, concept, value)"


class Search:
    """The query is read and counted at once. Rows and evidence are fetched only when asked for.

    `count` documents or patients are picked, of `total`. `meanings` says how each term was read.
    `verdicts` names a table of the folder's connection, with a `unit`, its `split` and `picked`.
    """

    def __init__(
        self, folder: Folder, query: str, patients: bool = False, by: str | None = None
    ) -> None:
        self.folder, self.patients, self.by = folder, patients, by
        self.unit = "patient" if patients else "document"
        self._meanings: dict[Term, Meaning] = {}
        tree = understood(parse(query), folder, self._meanings)
        self.meanings = list(self._meanings.values())
        self._wanted = list(dict.fromkeys(term for term, wanted in terms_of(tree) if wanted))
        self._scope = conditions.scope(folder, patients, by)
        self._holders = {term: self._units_where(term) for term in self._meanings}
        self.verdicts = folder.keep(f"""
            SELECT unit, split, {self._condition(tree)} AS picked
            FROM {self._scope} WHERE number = unit""")
        totals = f"SELECT count(*) FILTER (picked), count(*) FROM {self.verdicts}"
        self.count, self.total = next(folder.table(totals).rows())

    def counts(self) -> Table:
        """For each group of `by`, how many are picked, and of how many."""
        return self.folder.table(f"""
            SELECT split AS {quoted(self.by or "group")},
                count(*) FILTER (picked) AS {self.unit}s, count(*) AS total
            FROM {self.verdicts} GROUP BY split ORDER BY split""")

    def rows(self, limit: int | None = None, offset: int = 0) -> Table:
        """A row for each document or patient, with one piece of evidence for each wanted term.

        It is from the latest document: the first mention there that says it outright.
        """
        chosen, names = (
            self._page("picked", limit, offset),
            [*_SHOWN, *["document"] * self.patients],
        )
        fields = ", ".join(names)
        joins = [
            f"""LEFT JOIN (
                SELECT unit, arg_min(struct_pack({fields}), {_BEST}) AS e{at}
                FROM {self._for(term, chosen)} GROUP BY unit) USING (unit)"""
            for at, term in enumerate(self._wanted)
        ]
        columns = ", ".join(f"{_joined(name, len(joins))} AS {name}" for name in names)
        units = self.folder.keep(f"SELECT unit, {columns} FROM {chosen} {' '.join(joins)}")
        table = listed(self.folder, self.patients, units, {name: name for name in names})
        return Table(table.columns, dict.fromkeys(table.columns, str))

    def evidence(self, limit: int | None = None, offset: int = 0) -> Table:
        """A row for each mention or value that speaks for one of `rows(limit, offset)`.

        `number` is the document's row in documents.csv, from 0. `start` and `end` index it as it
        was given. The mention's `text` is at `offset` in its `sentence`.
        """
        chosen = self._page("picked", limit, offset)
        return self._in_full([self._for(term, chosen) for term in self._wanted])

    def _units_where(self, term: Term) -> str:
        holds = conditions.holds(term, self._meanings[term].limit)
        return self.folder.keep(f"SELECT unit FROM {self._said(term)} GROUP BY unit HAVING {holds}")

    def _condition(self, query: Query) -> str:
        if isinstance(query, Term):
            return f"unit IN (FROM {self._holders[query]})"
        parts = [self._condition(part) for part in query.parts]
        either = f" {query.operator} ".join(parts)
        return f"(NOT {parts[0]})" if query.operator == "not" else f"({either})"

    def _page(self, condition: str, limit: int | None, offset: int) -> str:
        page = f"LIMIT {'ALL' if limit is None else int(limit)} OFFSET {int(offset)}"
        return self.folder.keep(
            f"SELECT unit FROM {self.verdicts} WHERE {condition} ORDER BY unit {page}"
        )

    def _said(self, term: Term, units: str | None = None) -> str:
        meaning = self._meanings[term]
        about = _among(meaning.members | meaning.implying)
        exact = f"concept = {literal(meaning.concept)}" if meaning.concept else "true"
        members = f"""(
            SELECT {literal(str(term))} AS term, concept_number, {exact} AS exact,
                {_among(meaning.implying)} AS implied, {conditions.IS_DISEASE} AS disease
            FROM concepts WHERE {about})"""
        if meaning.wordings:
            about += f" AND lower(text) IN ({', '.join(map(literal, meaning.wordings))})"
        source = "* EXCLUDE (unit) FROM measurements" if meaning.limit else "* FROM mentions"
        scope = f"(FROM {self._scope} WHERE unit IN (FROM {units}))" if units else self._scope
        return conditions.said(f"(SELECT {source} WHERE {about})", members, scope)

    def _for(self, term: Term, units: str) -> str:
        """A unit may be picked by the other side of an `or`, and then has no evidence here."""
        supports = conditions.supports(term, self._meanings[term].limit)
        return self._shown(term, units, f"{supports} AND unit IN (FROM {self._holders[term]})")

    def _shown(self, term: Term, units: str | None, condition: str) -> str:
        return f"""(
            SELECT unit, moment, implied, term, number, document, start, "end", text, concept,
                concat(if(assertion = 'family', 'family: ', ''), own_verdict) AS status,
                {"written" if self._meanings[term].limit else "NULL::VARCHAR"} AS value,
                sentence AS evidence, "offset"
            FROM {self._said(term, units)} WHERE {condition})"""

    def _in_full(self, mentions: list[str]) -> Table:
        none = self._shown(self.meanings[0].term, None, "false")
        return self.folder.table(f"""
            SELECT patient, document, date, number, term, concept, status, value,
                start, "end", text, evidence AS sentence, "offset"
            FROM ({" UNION ALL ".join(mentions or [none])})
                JOIN (SELECT number, patient, date, sequence FROM documents) USING (number)
            ORDER BY unit, sequence, start, term, value""")


def _among(concepts: Concepts) -> str:
    numbers = ", ".join(map(str, sorted(concepts.values())))
    return f"concept_number IN ({numbers})" if numbers else "false"


def _joined(name: str, terms: int) -> str:
    """A cell on one line, with a part for each term that held. Only bars part them."""
    part = "if(e{0} IS NULL, NULL, replace(coalesce(e{0}.{1}, ''), '|', '/'))"
    joined = f"concat_ws('|', {', '.join(part.format(at, name) for at in range(terms)) or 'NULL'})"
    return (
        f"if(trim({joined}, '|') = '', NULL, replace(replace({joined}, chr(10), ' '), chr(13), ''))"
    )
