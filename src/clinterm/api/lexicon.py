"""The verbs that make lexicons and look into them."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from clinterm.base.errors import UsageError
from clinterm.base.messages import log
from clinterm.base.table import Table
from clinterm.formats.outputs import refuse_overwriting
from clinterm.formats.reading import Reading
from clinterm.lexicon.lexicon import Lexicon
from clinterm.lexicon.loading import BUILTIN, Given, compile_sources
from clinterm.lexicon.sources.choice import Choice
from clinterm.linking.linker import Link, Linker
from clinterm.pipeline.options import Pathlike, several
from clinterm.terminology.core import as_lexicon

_LOOKED_UP = (
    "score",
    "code",
    "name",
    "label",
    "codes",
    "ingredients",
    "parents",
    "children",
    "page",
)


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

    Args:
        sources: Vocabulary files, tables, annotated documents or built lexicons.
        output: The file for the lexicon.
        languages: The languages to read from the UMLS or SNOMED CT.
        vocabularies: The source vocabularies to read from the UMLS or OMOP.
        types: Keep only these semantic types or labels.
        labels: Labels to rename, as "OLD=NEW".
    """
    given = several(sources)
    refuse_overwriting(output, [Path(each) for each in given if isinstance(each, str | Path)])
    renaming = Reading(labels=labels).renaming
    choice = Choice(_split(languages), _split(vocabularies), _split(types), renaming)
    given = [as_lexicon() if isinstance(x, str) and x == BUILTIN else x for x in given]
    return _saved(compile_sources(given, choice), output)


def crawl_lexicon(
    urls: str | Sequence[str],
    output: Pathlike | None = None,
    *,
    max_pages: int = 500,
    delay: float = 1.0,
) -> Lexicon:
    """Gather the terms of web glossaries, with `delay` seconds between requests to a site.

    Args:
        urls: The pages at which to start.
        output: The file for the lexicon.
        max_pages: The most pages to fetch from each site.
        delay: Seconds between requests to a site.
    """
    from clinterm.lexicon.building import build
    from clinterm.lexicon.web.crawl import crawl
    from clinterm.lexicon.web.site import checked

    if not 0 <= delay <= 3600:
        raise UsageError("`delay=` is a number of seconds, from 0 to 3600.")
    starts = list(map(checked, several(urls)))
    return _saved(build(crawl(start, max_pages, delay) for start in starts), output)


def download_lexicon(
    name: str, output: Pathlike | None = None, *, url: str | None = None
) -> Lexicon:
    """Fetch and compile mesh, mondo, hpo, doid or rxnorm, from its publisher or a copy at `url`.

    Args:
        name: The vocabulary's name.
        output: The file for the lexicon.
        url: The address of a copy, in place of the publisher's.
    """
    from clinterm.lexicon.web.download import download

    with tempfile.TemporaryDirectory() as folder:
        return build_lexicon(download(name, url, Path(folder)), output)


def lookup(text: str, *, lexicons: Given | Sequence[Given] = (), count: int = 10) -> Table:
    """The concepts nearest to a text, the best first, with their codes, parents and children.

    Args:
        text: A word, a phrase or a code.
        lexicons: Lexicons to search, in place of the built-in one.
        count: The most concepts to give.
    """
    linker = Linker(several(lexicons))
    terminology = linker.terminology
    links = [Link(concept, 1.0) for concept in terminology.with_code(text.strip())]
    rows = [
        (
            round(score, 3),
            concept.code,
            concept.name,
            concept.label or None,
            *(
                "|".join(names) or None
                for names in (
                    concept.codes,
                    concept.ingredients,
                    terminology.parents(concept.name),
                    terminology.children(concept.name),
                    linker.own.pages_of(concept.name) if linker.own else (),
                )
            ),
        )
        for concept, score in (links or linker.nearest(text, count))[:count]
    ]
    return Table.from_rows(_LOOKED_UP, rows)


def _split(names: Sequence[str]) -> tuple[str, ...]:
    """Names may be joined by commas. The UMLS's own names have a space after theirs."""
    return tuple(name for each in several(names) for name in re.split(",(?! )", each))


def _saved(lexicon: Lexicon, output: Pathlike | None) -> Lexicon:
    if output is None:
        return lexicon
    lexicon.save(Path(output))
    log.info("Wrote %s names and %s codes.", f"{len(lexicon):,}", f"{lexicon.code_count:,}")
    if lexicon.private:
        log.warning("It holds words from patients' documents, so only its owner can read it.")
    return Lexicon.load(Path(output))
