"""`clinterm.find`."""

from collections.abc import Mapping
from pathlib import Path

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.query.folder import Folder
from clinterm.query.search import Search
from clinterm.query.sheet import read_queries, sheet, sheet_counts


class Answer(Table):
    """The rows that a query picks: a `Table` that also says how they were counted.

    Attributes:
        count: How many documents or patients are picked. Named queries give a row to each.
        total: How many were asked about.
        unit: "document" or "patient".
        reading: A sentence for each term, which says how it was read.
        counts: With `by=`, the count in each group. For named queries, the count of each.
    """

    def __init__(
        self, rows: Table, count: int, searches: list[Search], counts: Table | None
    ) -> None:
        super().__init__(rows.columns, rows.types)
        self.total, self.unit, self.counts = searches[0].total, searches[0].unit, counts
        self.count = count
        self.reading = list(dict.fromkeys(str(x) for each in searches for x in each.meanings))


def find(
    folder: str | Path,
    query: str | Mapping[str, str] | None = None,
    *,
    queries: str | Path | None = None,
    patients: bool = False,
    by: str | None = None,
    limit: int | None = None,
    output: str | Path | None = None,
    format: str | None = None,
) -> Answer:
    """The documents or patients that a question picks, each with its evidence.

    The rows are patient-level: they keep the documents' ids, and quote the masked text.

    Args:
        folder: A folder that `run` wrote.
        query: Such as "type 2 diabetes and current: insulin and HbA1c > 8 %". A dictionary of named
            queries gives a row for every document or patient, and a column for each query.
        queries: A table of named queries, with the columns `name` and `query`, in place of `query`.
        patients: Count patients. A query's parts may then be met in different documents.
        by: A kept column, "month" or "year". The answer's `counts` has a row for each group.
        limit: The most rows to give. The count is of them all.
        output: A file for the rows or, with `by`, for the counts. Only its owner can read it.
            A name that ends in .html gives a page of the letters, with the evidence marked.
        format: The output's format, if its extension does not tell it.
    """
    if (query is None) == (queries is None):
        raise UsageError("Give either a query, or a file of them as `queries=`.")
    as_page = output is not None and (format or Path(output).suffix[1:]).lower() in ("html", "htm")
    if as_page and (by or not isinstance(query, str)):
        raise UsageError("A page shows the hits of one query. Give a table, such as counts.csv.")
    if output is not None:
        _check_output(output, "csv" if as_page else format, queries)
    named = read_queries(queries) if queries is not None else query
    with Folder(folder) as opened:
        searches = _searches(opened, named, patients, by)
        # A patient may be in several groups, and still has one row.
        whole = _searches(opened, named, patients, None) if by and patients else searches
        if isinstance(named, str):
            rows, count = whole[""].rows(limit), whole[""].count
            counts = searches[""].counts() if by else None
        else:
            rows, count = sheet(whole, limit), next(iter(whole.values())).total
            counts = sheet_counts(searches)
        _warn(whole, opened, patients)
        answer = Answer(rows, count, list(whole.values()), counts)
        if output is not None and as_page:
            from clinterm.pipeline.hits import write_hits

            write_hits(whole[""], str(query), limit, output)
    if output is not None and not as_page:
        from clinterm.formats.outputs import write_table

        write_table(counts if by and counts is not None else answer, output, format, private=True)
    return answer


def _searches(
    folder: Folder, named: str | Mapping[str, str] | None, patients: bool, by: str | None
) -> dict[str, Search]:
    if isinstance(named, str):
        return {"": Search(folder, named, patients, by)}
    if not named:
        raise UsageError("There are no queries to ask.")
    searches = {}
    for name, query in named.items():
        try:
            searches[name] = Search(folder, query, patients, by)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
    return searches


def _check_output(output: str | Path, format: str | None, *read: object) -> None:
    from clinterm.formats.outputs import refuse_overwriting, table_format
    from clinterm.formats.results import Results

    table_format(output, format)
    refuse_overwriting(output, [Path(each) for each in read if isinstance(each, str | Path)])
    if Results.holding(Path(output)):
        raise UsageError(f"{output} is one of the files of a run. Give another name as `output=`.")


def _warn(searches: Mapping[str, Search], folder: Folder, patients: bool) -> None:
    """What could make a count wrong must reach those who never look at `reading`."""
    meanings = (x for each in searches.values() for x in each.meanings)
    for said in dict.fromkeys(str(x) for x in meanings if x.is_unasserted or not x.concept):
        log.warning("%s", said)
    if patients:
        sql = "SELECT count(*) FROM documents WHERE patient IS NULL AND status = 'read'"
        if left_out := folder.column(sql)[0]:
            log.warning("Documents that have no patient, and are left out: %s.", f"{left_out:,}")
