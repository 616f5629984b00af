"""DuckDB, set up never to reach the network or to leave files behind."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb


def connect() -> "duckdb.DuckDBPyConnection":
    """A database in memory."""
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    db = duckdb.connect(config={**offline, "temp_directory": ""})
    db.execute("SET enable_progress_bar = false")
    return db
