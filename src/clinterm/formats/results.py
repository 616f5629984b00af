"""A folder of results. Its files are replaced together, and never if someone else wrote them."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from clinterm.base.errors import ClintermError, UsageError
from clinterm.base.files import atomic

TERMS, REPORT, CONCEPTS = "terms.csv", "report.html", "concepts.csv"  # made for sharing
MENTIONS, DOCUMENTS, LETTERS = "mentions.csv", "documents.csv", "letters.html"
VALUES, MEDICATIONS = "values.csv", "medications.csv"
FILES = (TERMS, REPORT, CONCEPTS, MENTIONS, VALUES, MEDICATIONS, DOCUMENTS, LETTERS)  # of `run`

_RECORD = ".clinterm.json"


def holds_results(folder: Path) -> bool:
    return (folder / _RECORD).exists()


class Results:
    """The folder's record holds, for each file that clinterm wrote, the hashes it may have."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is a file: give a folder as `output=`.")
        self.folder = folder

    @classmethod
    def holding(cls, path: Path) -> "Results | None":
        """The results of which this file is one, if any."""
        known = holds_results(path.parent) and path.name in cls(path.parent)._record()
        return cls(path.parent) if known else None

    def foreign(self, names: Iterable[str]) -> list[Path]:
        """Those that exist, and are not as clinterm wrote them."""
        record = self._record()
        paths = [self.folder / name for name in names if os.path.lexists(self.folder / name)]
        return [p for p in paths if not p.is_file() or _digest(p) not in record.get(p.name, ())]

    def check(self, names: Iterable[str]) -> None:
        if foreign := self.foreign(names):
            record = self._record()
            causes = (
                f"{path} was edited after clinterm wrote it"
                if path.name in record
                else f"{path} was not written by clinterm"
                for path in foreign
            )
            raise ClintermError(
                f"{'; '.join(causes)}. Nothing is overwritten: rename or delete "
                f"{'it' if len(foreign) == 1 else 'them'}, or give another folder as `output=`."
            )

    @contextmanager
    def replacing(
        self, names: Collection[str], shared: Collection[str]
    ) -> Iterator[dict[str, Path]]:
        """A draft to write for each name. None is moved into place until all are written."""
        self._save(self._record())  # even after a failed run, the folder is known as no input
        with ExitStack() as stack:
            drafts = {
                name: stack.enter_context(atomic(self.folder / name, private=name not in shared))
                for name in names
            }
            yield drafts
            written = {name: [_digest(draft)] for name, draft in drafts.items()}
            self.check(names)  # again, as the work may have taken a while
            # If the process dies between two moves, the old files and the new are both known.
            old = self._record()
            self._save(old | {name: [*old.get(name, ()), *new] for name, new in written.items()})
        self._save(old | written)

    def _record(self) -> dict[str, list[str]]:
        """Empty if it is missing or damaged, so that no file counts as clinterm's."""
        try:
            held = json.loads((self.folder / _RECORD).read_bytes())
            return {name: list(hashes) for name, hashes in held.items()}
        except (FileNotFoundError, ValueError, AttributeError, TypeError):
            return {}

    def _save(self, record: dict[str, list[str]]) -> None:
        with atomic(self.folder / _RECORD, private=True) as draft:
            draft.write_text(json.dumps(record), "ascii")


def _digest(path: Path) -> str:
    # Opened for writing too, so that a file that Excel has locked stops the run at its start.
    with path.open("r+b") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
