"""One query put to one folder: its count, its rows, their evidence and the near misses."""

from collections.abc import Mapping
from itertools import count

from clinterm.base.database import literal, quoted
from clinterm.base.table import Table
from clinterm.query import conditions
from clinterm.query.folder import Folder
from clinterm.query.grammar import Query, Term, parse, terms_of
from clinterm.query.meaning import Meaning, understood

_names = (f"picked_{number}" for number in count())
_EVIDENCE = ("concept", "status", "value", "evidence")  # the columns of a row


class Search:
    """The query is read and counted at once. Rows and evidence are fetched only when asked for.

    `count` documents or patients are picked, of `total`. `meanings` says how each term was read.
    """

    def __init__(
        self, folder: Folder, query: str, patients: bool = False, by: str | None = None
    ) -> None:
        self.folder, self.patients, self.by = folder, patients, by
        self._meanings: dict[Term, Meaning] = {}
        self._tree = understood(parse(query), folder, self._meanings)
        self._scope, self.name = conditions.scope(folder, patients, by), next(_names)
        folder.db.execute(f"""
            CREATE TABLE {self.name} AS
            SELECT unit, split, {self._condition(self._tree)} AS picked
            FROM {self._scope} WHERE number = unit OR {patients} {"GROUP BY ALL" * patients}""")
        totals = f"SELECT count(*) FILTER (picked), count(*) FROM {self.name}"
        self.count, self.total = next(folder.table(totals).rows())

    @property
    def meanings(self) -> list[Meaning]:
        return list(self._meanings.values())

    @property
    def unit(self) -> str:
        return "patient" if self.patients else "document"

    def counts(self) -> Table:
        """For each group of `by`, how many are picked, and of how many."""
        return self.folder.table(f"""
            SELECT split AS {quoted(self.by or "group")},
                count(*) FILTER (picked) AS {self.unit}s, count(*) AS total
            FROM {self.name} GROUP BY split ORDER BY split""")

    def rows(self, limit: int | None = None, offset: int = 0) -> Table:
        """A row for each document or patient, with the best evidence for each wanted term."""
        chosen = self._chosen("picked", limit, offset)
        joined = (
            "nullif(string_agg(coalesce({0}, ''), '|' ORDER BY term), repeat('|', count(*) - 1))"
        )
        columns = ["concept", "status", "value", "sentence", *["document"] * self.patients]
        evidence = f"""
            SELECT unit, {", ".join(f"{joined.format(x)} AS {x}" for x in columns)}
            FROM ({self._evidence(chosen, best=True)}) GROUP BY unit"""
        return described(
            self.folder,
            self.patients,
            self._scope,
            f"{chosen} LEFT JOIN ({evidence}) USING (unit)",
            dict(zip([*_EVIDENCE, "document"], columns, strict=False)),
        )

    def evidence(self, limit: int | None = None, offset: int = 0) -> Table:
        """A row for each mention or value that speaks for one of `rows(limit, offset)`.

        `start` and `end` index the document as it was given. `text` is at `offset` in `sentence`.
        """
        return self._listed(self._evidence(self._chosen("picked", limit, offset)))

    def near_misses(self, limit: int | None = None, offset: int = 0) -> Table:
        """As `evidence`, for those that are not picked, though they speak of what is wanted.

        These are the mentions that did not count: denied, a relative's, stopped, another value.
        """
        wanted = [self._meanings[term] for term in self._wanted()]
        spoken = " UNION ".join(
            f"SELECT unit FROM {self._said(each)} WHERE NOT {self._supports(each)}"
            for each in wanted
        )
        chosen = self._chosen(f"NOT picked AND unit IN ({spoken or 'NULL'})", limit, offset)
        return self._listed(self._evidence(chosen, against=True))

    def _wanted(self) -> list[Term]:
        return list(dict.fromkeys(term for term, wanted in terms_of(self._tree) if wanted))

    def _chosen(self, condition: str, limit: int | None, offset: int) -> str:
        page = f"LIMIT {'ALL' if limit is None else int(limit)} OFFSET {int(offset)}"
        self.folder.db.execute(f"""
            CREATE OR REPLACE TABLE chosen AS
            SELECT unit FROM {self.name} WHERE {condition} ORDER BY unit {page}""")
        return "chosen"

    def _condition(self, query: Query) -> str:
        if isinstance(query, Term):
            return f"unit IN ({self._units(self._meanings[query])})"
        parts = [self._condition(part) for part in query.parts]
        return (
            f"(NOT {parts[0]})"
            if query.operator == "not"
            else f"({f' {query.operator} '.join(parts)})"
        )

    def _units(self, meaning: Meaning) -> str:
        holds = conditions.holds(meaning.term, meaning.limit)
        return f"SELECT unit FROM {self._said(meaning)} GROUP BY unit HAVING {holds}"

    def _supports(self, meaning: Meaning) -> str:
        return f"coalesce({conditions.supports(meaning.term, meaning.limit)}, false)"

    def _said(self, meaning: Meaning, within: str | None = None) -> str:
        def listed(names: list[str]) -> str:
            return f"({', '.join(map(literal, names)) or 'NULL'})"

        names = listed([*meaning.members, *meaning.implying])
        tests = [f"concept IN {names}"]
        if meaning.wordings is not None:
            tests.append(f"lower(text) IN {listed(meaning.wordings)}")
        source = (
            "* RENAME (unit AS measured_in) FROM measurements"
            if meaning.limit
            else "* FROM mentions"
        )
        exact = f"concept = {literal(meaning.concept)}" if meaning.concept else "true"
        members = f"""(
            SELECT 0 AS term, concept, {exact} AS exact, {conditions.IS_DISEASE} AS disease,
                coalesce(concept IN {listed(meaning.implying)}, false) AS implied
            FROM concepts WHERE concept IN {names})"""
        scope = f"(FROM {self._scope} SEMI JOIN {within} USING (unit))" if within else self._scope
        return conditions.said(f"(SELECT {source} WHERE {' AND '.join(tests)})", members, scope)

    def _evidence(self, chosen: str, best: bool = False, against: bool = False) -> str:
        """With `best`, one for each unit and term: from the latest document, the first outright."""
        selects = []
        for number, term in enumerate(self._wanted()):
            meaning = self._meanings[term]
            value = "written" if meaning.limit else "NULL::VARCHAR"
            select = f"""
                SELECT unit, {number} AS term, {literal(str(term))} AS asked, number, document,
                    start, "end", text, concept, {value} AS value, sentence, "offset",
                    concat(if(assertion = 'family', 'family: ', ''), own_verdict) AS status
                FROM {self._said(meaning, chosen)} WHERE {"NOT" * against} {self._supports(meaning)}"""
            if not against and not isinstance(
                self._tree, Term
            ):  # the `or` may have held without it
                select += f" AND unit IN ({self._units(meaning)})"
            if best:
                select += " QUALIFY row_number() OVER (PARTITION BY unit ORDER BY moment DESC, implied, start) = 1"
            selects.append(select)
        return " UNION ALL ".join(selects) or _NO_EVIDENCE

    def _listed(self, evidence: str) -> Table:
        return self.folder.table(f"""
            SELECT patient, e.document, date, e.number, asked AS term, concept, e.status, value,
                start, "end", text, sentence, "offset"
            FROM ({evidence}) e JOIN (SELECT number, patient, date, sequence FROM documents) USING (number)
            ORDER BY unit, sequence, start, e.term""")


_NO_EVIDENCE = """
    SELECT number AS unit, 0 AS term, text AS asked, number, document, start, "end", text, concept,
        text AS value, sentence, "offset", status
    FROM mentions LIMIT 0"""


def described(
    folder: Folder, patients: bool, scope: str, units: str, columns: Mapping[str, str]
) -> Table:
    """A row for each of `units`: who or which it is, its kept columns, and then `columns`.

    A patient has each value that a kept column takes in any of their documents.
    """
    unit = "patient" if patients else "document"
    kept = {name: quoted(stored) for name, stored in folder.kept.items()}
    if patients:
        kept.pop("patient", None) if folder.settings.get("patient_column") == "patient" else None
        each = "array_to_string(list_sort(list(DISTINCT {0}) FILTER ({0} <> '')), '|')"
        fields = ["min(patient)", *map(each.format, kept.values())]
        source = f"documents JOIN {scope} USING (number) WHERE unit IN (SELECT unit FROM {units}) GROUP BY unit"
        key = "unit"
    else:
        fields, source, key = ["document", *kept.values()], "documents", "number"
    inner = ", ".join(f"{field} AS field_{at}" for at, field in enumerate(fields))
    outer = [
        *(f"field_{at}" for at in range(len(fields))),
        *(f"{x} AS own_{at}" for at, x in enumerate(columns.values())),
    ]
    table = folder.table(f"""
        SELECT {", ".join(outer)}
        FROM {units} JOIN (SELECT {key} AS unit, {inner} FROM {source}) USING (unit) ORDER BY unit""")
    names = [unit, *(f"source_{x}" if x in (unit, *columns) else x for x in kept), *columns]
    return Table(
        dict(zip(names, table.columns.values(), strict=True)),
        dict.fromkeys(names[: 1 + len(kept)], str),
    )
