"""DuckDB, set up never to reach the network or to leave files behind."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb


def connect(threads: int | None = None) -> "duckdb.DuckDBPyConnection":
    """A database in memory. With one thread, it writes the same bytes every time."""
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    db = duckdb.connect(config={**offline, "temp_directory": ""})
    db.execute("SET enable_progress_bar = false")
    if threads:
        db.execute(f"SET threads = {threads}")
    return db


def quoted(name: str) -> str:
    """Any text as the name of a column."""
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    """Any text as a string, for where a parameter cannot stand. SQL has no way to write NUL."""
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def exact_path(path: object) -> str:
    """A path to read. DuckDB would take a bracket or an asterisk in it for a pattern."""
    return "".join(f"[{each}]" if each in "*?[" else each for each in str(path))


def parquet_file(path: object) -> str:
    """A file as a table."""
    return f"read_parquet({literal(exact_path(path))}, hive_partitioning = false)"
