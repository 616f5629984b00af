"""A dictionary from web glossaries, as the term paper made its own."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from urllib.parse import urlsplit

from clinterm.base.errors import ClintermError
from clinterm.base.messages import log, progress
from clinterm.lexicon.entries import Entry
from clinterm.lexicon.web.glossary import Glossary, Hyperlink, read_glossary
from clinterm.lexicon.web.site import Site, Skipped

_GLOSSARY = re.compile(r"(?i)glossar|dictionar|definition|a-?(?:to-?)?z\b")
_NO_PAGE = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|zip|gz|jpe?g|png|gif|svg|mp[34]|css|js)$")
_BOILERPLATE = 3  # a heading on this many pages, such as "Symptoms", is not what they define


def crawl(start: str, max_pages: int, delay: float) -> list[Entry]:
    """The terms of the glossary at `start`, each with the first page that has it."""
    pages = dict(progress(_pages(start, max_pages, delay), "Crawling", unit="pages"))
    spread = Counter(term for glossary in pages.values() for term in set(glossary.headings))
    entries = [
        Entry(term, page=url)
        for url, (defined, headings, _) in pages.items()
        for term in defined + [heading for heading in headings if spread[heading] < _BOILERPLATE]
    ]
    if not entries:
        raise ClintermError(f"No terms were found at {start}.")
    return entries


def _pages(start: str, max_pages: int, delay: float) -> Iterator[tuple[str, Glossary]]:
    """Pages of the site that are in the start's folder, continue an index, or name a glossary."""
    site, folder = Site(start, delay), None
    waiting, seen = deque([Hyperlink(start, False)]), {start}
    for _ in range(max_pages):
        if not waiting:
            return
        url, onward = waiting.popleft()
        try:
            page = site.page(url)
            glossary = read_glossary(page, in_index=onward)
        except Skipped as cause:
            log.warning("Passed over %s: %s.", url, cause)
            continue
        yield page.url, glossary
        seen.add(page.url)
        folder = folder or urlsplit(page.url).path.rpartition("/")[0] + "/"
        for link in glossary.links:
            path = urlsplit(link.url).path
            wanted = link.onward or path.startswith(folder) or _GLOSSARY.search(path)
            if (
                wanted
                and link.url not in seen
                and site.holds(link.url)
                and not _NO_PAGE.search(path)
            ):
                seen.add(link.url)
                waiting.append(link)
    if waiting:
        log.warning("Stopped after %d pages of %s. Raise `max_pages=` for more.", max_pages, start)
