"""One lexicon from whatever the user names: built files, sources of any kind, and "builtin"."""

import hashlib
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from clinterm.base.archive import is_archive
from clinterm.base.cache import cached
from clinterm.base.errors import ClintermError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.lexicon.builtin import builtin, rules_key
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.sources.choice import Choice

if TYPE_CHECKING:
    from clinterm.lexicon.sources.recognising import Source

Given = str | PathLike | Lexicon | Table
BUILTIN = "builtin"


def load(given: Given | Iterable[Given] | None) -> Lexicon:
    """The lexicons merged, or the built-in one if none is given. Merges are cached by content."""
    alone = isinstance(given, Given) or hasattr(given, "columns")
    named: list[Any] = [given] if alone else list(cast(Any, given) or ()) or [BUILTIN]
    if len(named) == 1 and (built := _built(named[0])) is not None:
        return built
    parts = _parts(named, Choice())

    def write(path: Path) -> None:
        log.info("Compiling the lexicon; it is kept for the next time.")
        _merge(parts, Choice()).save(path)

    return cached("lexicon", (rules_key(), list(map(_content, parts))), write, Lexicon.load)


def compile_sources(given: Sequence[Given], choice: Choice) -> Lexicon:
    """Build a new lexicon, in memory."""
    return _merge(_parts(given, choice), choice)


def _built(given: Given) -> Lexicon | None:
    if isinstance(given, Lexicon):
        return given
    if hasattr(given, "columns"):  # a data frame
        from clinterm.formats.tables import read_table
        from clinterm.lexicon.building import build
        from clinterm.lexicon.sources.tables import read_terms

        return build([read_terms(read_table(given))])
    if str(given) == BUILTIN:
        return builtin()
    return Lexicon.load(Path(given)) if is_archive(Path(given)) else None


def _parts(named: Sequence[Given], choice: Choice) -> "list[Lexicon | Source]":
    from clinterm.lexicon.sources.recognising import sources_at

    parts: list[Lexicon | Source] = []
    for given in named:
        built = _built(given)
        parts += sources_at(Path(str(given)), choice) if built is None else [built]
    return parts


def _content(part: "Lexicon | Source") -> object:
    if isinstance(part, Lexicon):
        return part.fingerprint
    return [(path.name, _digest(path)) for path in part.files]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _merge(parts: "list[Lexicon | Source]", choice: Choice) -> Lexicon:
    from clinterm.lexicon.building import build
    from clinterm.lexicon.inflecting import missed_forms, with_forms

    sources = [part for part in parts if not isinstance(part, Lexicon)]
    forms = missed_forms(pair for source in sources for pair in source.inflections())
    streams = [choice.apply(p) if isinstance(p, Lexicon) else p.entries() for p in parts]
    lexicon = build([with_forms(each, forms) for each in streams] if forms else streams)
    if not len(lexicon):
        raise ClintermError("These sources hold no terms. LRAGR only adds forms to another source.")
    return lexicon.as_private() if any(part.private for part in parts) else lexicon
