"""The verbs that make lexicons and look into them."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from clinterm.api.options import Pathlike, several
from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.outputs import refuse_overwriting
from clinterm.formats.reading import Reading
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.loading import Given, compile_sources, load
from clinterm.lexicon.sources.choice import Choice
from clinterm.linking.linker import Linker


def build_lexicon(
    sources: Given | Sequence[Given],
    output: Pathlike | None = None,
    *,
    languages: Sequence[str] = ("en",),
    vocabularies: Sequence[str] = (),
    types: Sequence[str] = (),
    labels: Sequence[str] = (),
) -> Lexicon:
    """Compile sources of any kind into one lexicon, and save it if there is an `output`.

    `languages` and `vocabularies` choose among the rows of the UMLS, SNOMED CT and OMOP. `types`
    keeps only these semantic types or labels. `labels` renames them, as "OLD=NEW".
    """
    given = several(sources)
    refuse_overwriting(output, [Path(each) for each in given if isinstance(each, str | Path)])
    renaming = Reading(labels=labels).renaming
    choice = Choice(_split(languages), _split(vocabularies), _split(types), renaming)
    return _saved(compile_sources(given, choice), output)


def crawl_lexicon(
    urls: str | Sequence[str],
    output: Pathlike | None = None,
    *,
    max_pages: int = 500,
    delay: float = 1.0,
) -> Lexicon:
    """Gather the terms of web glossaries, with `delay` seconds between requests to a site."""
    from clinterm.lexicon.building import build
    from clinterm.lexicon.web.crawl import crawl
    from clinterm.lexicon.web.site import checked

    if not 0 <= delay <= 3600:
        raise UsageError("--delay is a number of seconds, from 0 to 3600.")
    starts = list(map(checked, several(urls)))
    return _saved(build(crawl(start, max_pages, delay) for start in starts), output)


def download_lexicon(
    name: str, output: Pathlike | None = None, *, url: str | None = None
) -> Lexicon:
    """Fetch and compile mesh, mondo, hpo or doid, from its publisher or from a copy at `url`."""
    from clinterm.lexicon.web.download import download

    with tempfile.TemporaryDirectory() as folder:
        return build_lexicon(download(name, url, Path(folder)), output)


def lookup(text: str, *, lexicons: Given | Sequence[Given] = (), count: int = 10) -> Table:
    """The concepts nearest to a text, the best first."""
    return Linker(load(lexicons)).candidates(text, count)


def _split(names: Sequence[str]) -> tuple[str, ...]:
    """Names may be joined by commas. The UMLS's own names have a space after theirs."""
    return tuple(name for each in several(names) for name in re.split(",(?! )", each))


def _saved(lexicon: Lexicon, output: Pathlike | None) -> Lexicon:
    if output is None:
        return lexicon
    lexicon.save(Path(output))
    log.info("Wrote %s names and %s codes.", f"{len(lexicon):,}", f"{lexicon.codes.size - 1:,}")
    return Lexicon.load(Path(output))
