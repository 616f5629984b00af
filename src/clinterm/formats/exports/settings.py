"""What an export to another system needs to know, beyond the mentions."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ExportSettings:
    concepts: str | Path | None = None  # Athena's CONCEPT.csv, or its folder
    first_id: int = 1
    bigint: bool = False
    patient_column: str | None = None
    date_column: str | None = None
    date_order: str | None = None


def status_of(assertion: str | None, status: str | None, historical: bool | None) -> str | None:
    """What happened. Spans from other tools have no status, and then the assertion tells."""
    if status or assertion not in ("present", None):
        return status
    return "past" if historical else "current"
