"""The terms that a glossary's page defines, and its links."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import lxml.etree
import lxml.html

from clinterm.formats.decoding import decode
from clinterm.formats.limits import Unreadable
from clinterm.lexicon.web.site import Page, Skipped, address

_FURNITURE = (
    "//script | //style | //nav | //header | //footer | //aside | //form | //*[@role='navigation']"
)
_DEFINED = (
    "//dt | //dfn"
    " | //tr[td][count(td | th) > 1]/*[1]"
    " | (//p | //li)/*[self::b or self::strong][normalize-space(following-sibling::text())]"
    "[not(preceding-sibling::node()[normalize-space()])]"
)
_HEADINGS = "(//h2 | //h3 | //h4 | //h5)[following-sibling::*[1][self::p or self::div]]"
_LISTED = "//li[not(.//li)][normalize-space() = normalize-space(a)] | //li[not(*)]"
_NOT_A_TERM = re.compile(
    r"(?i)(?:back to )?top|home|next|previous|menu|search|terms?|word|name|references|see also"
    r"|(?:contact|about)(?: us)?|privacy.*|cookie.*|terms (?:of|and) .*|.*glossary.*|related .*"
    r"|.|.\W+.|page \d+|[\W\d]*|.*\?"
)
_ONWARD = re.compile(r"(?i)[a-z]|[a-z] ?[-–] ?[a-z]|\d{1,3}|0-9|(?:next|more)\b.*|[>»→]+")
_WITH_ALIAS = re.compile(r"(.+?) \(([A-Z][\w-]*[A-Z\d]|[A-Z][A-Z]+s)\)")
_LONGEST_TERM = 8  # words
_LETTERS_OF_AN_INDEX = 3


class Hyperlink(NamedTuple):
    url: str
    onward: bool  # to another letter of an index, or to its next page


class Glossary(NamedTuple):
    defined: list[str]
    headings: list[str]  # terms too, unless they turn out to head many pages
    links: list[Hyperlink]


def read_glossary(page: Page, *, in_index: bool) -> Glossary:
    try:
        text = page.body.decode(page.charset, "replace") if page.charset else decode(page.body)
        parser = lxml.html.HTMLParser(encoding="utf-8")
        root = lxml.html.document_fromstring(text.encode("utf-8", "replace"), parser)
    except (LookupError, ValueError, Unreadable, lxml.etree.LxmlError) as error:
        raise Skipped("it is empty, or not text") from error
    metas = (x for x in root.iter("meta") if x.get("name", "").lower() in ("robots", "clinterm"))
    asked = " ".join([page.robots, *(each.get("content", "") for each in metas)])
    asked = re.sub(r"(?i)(?<![:\w-])(?<!: )none\b", "noindex nofollow", asked)
    base = address(page.url, next(iter(root.xpath("//base/@href")), "")) or page.url
    anchors = root.xpath("//a[@href]")
    links = [
        Hyperlink(url, _ONWARD.fullmatch(_text(anchor)) is not None)
        for anchor in anchors
        if (url := address(base, anchor.get("href")))
        and "nofollow" not in f"{asked} {anchor.get('rel')}".lower()
    ]
    letters = {name for name in map(_text, anchors) if len(name) == 1 and name.isalpha()}
    for element in root.xpath(_FURNITURE):
        element.clear(keep_tail=True)
    if "noindex" in asked.lower():
        return Glossary([], [], links)
    defined = root.xpath(_DEFINED)
    if not defined and (in_index or len(letters) >= _LETTERS_OF_AN_INDEX):
        defined = root.xpath(_LISTED)
    return Glossary(list(_terms(defined)), list(_terms(root.xpath(_HEADINGS))), links)


def _text(element: Any) -> str:
    return " ".join(element.text_content().split())


def _terms(elements: list[Any]) -> Iterator[str]:
    for element in elements:
        term = _text(element).strip(" :–—-¶#")
        if term.count(" ") < _LONGEST_TERM and not _NOT_A_TERM.fullmatch(term):
            yield from both.groups() if (both := _WITH_ALIAS.fullmatch(term)) else [term]
