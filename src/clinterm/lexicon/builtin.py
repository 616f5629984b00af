"""The feature lexicon's names as a `Lexicon`, for telling medical words from others.

It has no codes: those come from the terminology alone.
"""

import functools
from pathlib import Path

from clinterm.base.cache import cached, checksums
from clinterm.base.files import DATA
from clinterm.base.messages import log
from clinterm.lexicon.entries import rules_stamp
from clinterm.lexicon.frozen.compiled import sources_stamp
from clinterm.lexicon.lexicon import FORMAT, Lexicon

_REVISION = 8  # of the code that compiles: raise it to have cached lexicons compiled again


@functools.cache
def builtin() -> Lexicon:
    return cached("builtin", (rules_key(), sources_stamp()), _compile, Lexicon.load)


def rules_key() -> object:
    """All that a compiled lexicon depends on, besides its sources."""
    return FORMAT, _REVISION, rules_stamp(), checksums([DATA / "linking.txt"])


def _compile(path: Path) -> None:
    from clinterm.lexicon.building import build
    from clinterm.lexicon.frozen.names import sources

    log.info("Compiling the built-in lexicon; this is done once.")
    build(sources()).save(path)
