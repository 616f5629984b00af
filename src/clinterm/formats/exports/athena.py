"""OMOP's concept ids, from the vocabulary files that Athena supplies."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from clinterm.base.database import connect, exact_path
from clinterm.base.errors import ClintermError
from clinterm.formats.exports.code_systems import OMOP_VOCABULARIES

if TYPE_CHECKING:
    import duckdb

_CONCEPT = ("concept_id", "vocabulary_id", "concept_code", "standard_concept")
_RELATIONSHIP = ("concept_id_1", "concept_id_2", "relationship_id", "invalid_reason")
_LOOK_UP = """
    SELECT wanted.code, own.id, CASE WHEN own.standard THEN own.id ELSE target END AS standard
    FROM (SELECT unnest($1) AS code, unnest($2) AS key) wanted
    JOIN (SELECT key, id, standard FROM concept WHERE key IS NOT NULL
          UNION ALL SELECT 'OMOP:' || id, id, standard FROM concept WHERE $3) own USING (key)
    LEFT JOIN maps_to ON source = own.id AND NOT own.standard
    ORDER BY ALL
"""


class Mapped(NamedTuple):
    standard: int  # 0 if there is none
    source: int


class Athena:
    """`path` is CONCEPT.csv or its folder. Without one, only codes such as OMOP:123 have ids.

    The files hold millions of rows, so they stay in a database, which is asked about each code.
    """

    def __init__(self, path: Path | None) -> None:
        self._db = None if path is None else _loaded(path)
        self._known: dict[str, list[Mapped]] = {}

    def look_up(self, codes: Iterable[str]) -> dict[str, list[Mapped]]:
        """The concepts of these codes, and of all that were asked about before."""
        new = [code for code in set(codes) if code not in self._known]
        found = defaultdict(list)
        if new and self._db:
            keys = list(map(_key, new))
            by_id = any(key.startswith("OMOP:") for key in keys)
            for code, own, standard in self._db.execute(_LOOK_UP, [new, keys, by_id]).fetchall():
                found[code].append(Mapped(standard or 0, own))
        for code in new:
            prefix, _, number = code.upper().partition(":")
            if prefix == "OMOP" and number.isdecimal() and not found[code]:
                found[code].append(Mapped(int(number), int(number)))
            self._known[code] = list(dict.fromkeys(found[code]))
        return self._known


def _key(code: str) -> str:
    prefix, _, rest = code.upper().partition(":")
    return f"{OMOP_VOCABULARIES.get(prefix, prefix)}:{rest}"


def _loaded(path: Path) -> "duckdb.DuckDBPyConnection":
    import duckdb

    concepts = _beside(path, "CONCEPT.csv") if path.is_dir() else path
    if concepts is None:
        raise ClintermError(f"{path} holds no CONCEPT.csv. Unpack Athena's download there.")
    db = connect()
    db.execute("CREATE TABLE maps_to (source BIGINT, target BIGINT)")
    try:
        db.execute(
            f"""CREATE TABLE concept AS SELECT concept_id::BIGINT AS id,
                coalesce(standard_concept = 'S', false) AS standard,
                CASE WHEN list_contains($vocabularies, vocabulary_id) THEN
                vocabulary_id || ':' || replace(upper(concept_code), 'HP_', '') END AS key
            FROM {_READ}""",
            _reading(concepts, _CONCEPT) | {"vocabularies": list(OMOP_VOCABULARIES.values())},
        )
        if relationships := _beside(concepts.parent, "CONCEPT_RELATIONSHIP.csv"):
            db.execute(
                f"""INSERT INTO maps_to SELECT concept_id_1, concept_id_2 FROM {_READ}
                WHERE relationship_id = 'Maps to' AND concept_id_1 != concept_id_2
                AND coalesce(invalid_reason, '') = ''""",
                _reading(relationships, _RELATIONSHIP),
            )
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0]
        raise ClintermError(f"The vocabulary in {concepts.parent} is damaged: {cause}") from error
    return db


def _beside(folder: Path, name: str) -> Path | None:
    return next((x for x in sorted(folder.iterdir()) if x.name.lower() == name.lower()), None)


_READ = """read_csv($path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote,
    header = true, auto_detect = false, strict_mode = false)"""


def _reading(path: Path, needed: tuple[str, ...]) -> dict[str, object]:
    """The arguments of `_READ`."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        header = file.readline(10_000).strip().lower()
    delimiter = max("\t,;", key=header.count)
    names = [name.strip('" ') for name in header.split(delimiter)]
    if not set(needed) <= set(names):
        raise ClintermError(f"{path} is not OMOP's table: it needs {', '.join(needed)}.")
    # Athena parts its fields by tabs and quotes none, so a name may hold a lone quotation mark.
    quote = "" if delimiter == "\t" and '"' not in header else '"'
    columns = dict.fromkeys(names, "VARCHAR")
    return {"path": exact_path(path), "columns": columns, "delimiter": delimiter, "quote": quote}
