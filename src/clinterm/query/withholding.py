"""Small counts, withheld from what is to be published."""

from dataclasses import dataclass

from clinterm.base.errors import UsageError
from clinterm.base.table import Table

STEP = 5
_COUNTS = ("frequency", "documents")  # of a term


@dataclass(frozen=True)
class Withholding:
    """Counts below `least` are withheld, 0 among them. With a `least` of 0, nothing is changed.

    The other counts are rounded. If they were exact, a withheld count could be worked out from its
    neighbours: past from all less current, or one kind of glaucoma from all kinds less the rest.
    """

    least: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.least, int) or self.least < 0:
            raise UsageError("`min_count=` must be a whole number, such as 5.")

    def __bool__(self) -> bool:
        return self.least > 0

    def shown(self, count: int, patients: int | None = None) -> int | None:
        """Many documents are withheld too, if they are those of a few patients."""
        if not self:
            return count
        if count < self.least or (patients is not None and patients < self.least):
            return None
        return STEP * max(round(count / STEP), -(-self.least // STEP))

    def terms(self, table: Table) -> Table:
        """The table of terms.csv without rare terms, and with no example: each is one patient's."""
        if not self:
            return table
        rows = [row for row, count in enumerate(table.values("documents")) if count >= self.least]
        kept = table.take(rows)
        counts = {name: list(map(self.shown, kept.values(name))) for name in _COUNTS}
        blank = {"rank": list(range(1, len(rows) + 1)), "example": [""] * len(rows)}
        # Some rankers order the terms by a count, which their exact ranks would give away.
        ranks = {
            name: column[rows].round(1)
            for name, column in table.columns.items()
            if name != "score" and getattr(column, "dtype", None) == "float64"
        }
        return Table(kept.columns | counts | blank | ranks)
