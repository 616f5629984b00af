"""Concepts to offer while a query is typed."""

from clinterm.query.folder import Folder


def completions(folder: Folder, typed: str, limit: int = 10) -> list[tuple[str, str, str]]:
    """The folder's concepts with a name, or a word of one, that starts so, the likeliest first.

    Each comes with its label, and the name that matched.
    """
    sql = """
        SELECT concept, label,
            arg_min(name, (NOT starts_with(name, $1), length(name), name)) AS best
        FROM (SELECT concept, label, unnest(names) AS name FROM concepts)
        WHERE contains(' ' || name, ' ' || $1) GROUP BY ALL
        ORDER BY NOT starts_with(best, $1), length(best), concept LIMIT $2
    """
    return list(folder.table(sql, [" ".join(typed.lower().split()), limit]).rows())
