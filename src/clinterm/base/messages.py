"""Messages and progress bars, on stderr. The command shows them; the API shows only warnings."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("clinterm")


def progress(
    items: Iterable[T], task: str, total: int | None = None, unit: str = ""
) -> Iterable[T]:
    """Show a bar once the work has taken two seconds, unless messages are off."""
    if not log.isEnabledFor(logging.INFO):
        return items
    from tqdm import tqdm

    # A log file gets a line now and then, not a redrawn bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, task, total, leave=False, unit=f" {unit}", delay=2, mininterval=interval)


def name_unreadable(document: str, cause: str) -> None:
    """Name a document that could not be read. The command then exits with status 3."""
    log.warning("Could not read %s: %s", document, cause, extra={"unreadable": True})
