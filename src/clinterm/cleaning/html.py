"""HTML in a cell. No parser tells where each character came from, so tags are read here."""

import html
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from clinterm.cleaning.cleaned import Edit, Stretch
from clinterm.text.lines import has_stopped

_PARAGRAPHS = frozenset("p h1 h2 h3 h4 h5 h6 hr pre blockquote paragraph".split())
_BLOCKS = _PARAGRAPHS | frozenset(
    "div li ul ol dl dt dd table tr caption section article header footer address center body "
    "list item".split()
)
_INLINE = frozenset(
    "a b i u em strong span font sub sup small big mark ins code tt abbr label img input wbr br td "
    "th tbody thead tfoot col colgroup html head meta link content".split()
)
_UNSEEN = frozenset("style script title xml del s strike".split())
_KNOWN = _BLOCKS | _INLINE | _UNSEEN

_VALUE = r"""(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)"""
_ATTRIBUTE = re.compile(rf"([\w:-]++)\s*=\s*({_VALUE})")
# An attribute must have a value, so that "<a few days>" is not a tag.
_TOKEN = re.compile(
    rf"<(?P<closes>/)?(?P<name>[a-zA-Z][\w:]*+)(?:\s++(?:[\w:-]++\s*=\s*{_VALUE}|nowrap|hidden))*+"
    r"\s*/?>|<!--(?P<comment>(?:(?!<!--).)*?)-->|<[!?](?i:doctype|xml|\[)[^<>]*>"
    r"|(?P<entity>&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,30});)",
    re.DOTALL,
)
_LAYOUT = re.compile(  # attributes that say nothing of anybody
    r"(?i)style|class|lang|dir|v?align|width|height|(?:bg)?color|face|size|border|cell\w+|\w+span"
    r"|xmlns.*|charset|http-equiv|type|rel|target"
)
_EMPTY_BLOCK = re.compile(r"(?i)<(p|div)\b[^<>]*+>(?:\s|&nbsp;|&#160;|<br ?/?>)*+</\1>")
_BREAK = re.compile(r"(?i)<br\b")
_BLANKS = ("&nbsp;", "&#160;")

_Token = re.Match[str]


def html_markup(text: str) -> Iterator[Edit]:
    """Tags give way to the line ends that they show, and entities to their characters."""
    if not ("<" in text and ">" in text) and not ("&" in text and ";" in text):
        return
    tokens = list(_TOKEN.finditer(text))
    closed = {_name(token) for token in tokens if token["closes"]}
    tokens = [x for x in tokens if _name(x) in _KNOWN or _name(x) in closed or not x["name"]]
    if not tokens:
        return
    # Some editors make each line a <p>, and leave empty ones between paragraphs.
    p_is_line, has_breaks = bool(_EMPTY_BLOCK.search(text)), bool(_BREAK.search(text))
    done = 0
    for run, unseen in _runs(text, tokens):
        start, end = run[0].start(), run[-1].end()
        if all(token["entity"] for token in run):
            entities = ((token, html.unescape(token[0])) for token in run)
            yield from (Edit(*x.span(), plain) for x, plain in entities if plain != x[0])
            continue
        stopped = has_stopped(text[max(0, start - 3) : start].rstrip() or " ")
        shown = _shown(text, run, not p_is_line and (has_breaks or stopped))
        if shown.strip(" ^"):  # white space beside a line end is only the source's layout
            while start > done and text[start - 1].isspace():
                start -= 1
            while end < len(text) and text[end].isspace():
                end += 1
        elif text[start - 1 : start] == " ":  # no run of spaces is left, to pass for a line end
            shown, end = "", end + text.startswith(" ", end)
        done = end
        yield Edit(start, end, shown, [*unseen, *(x for token in run for x in _asides(token))])


def _name(token: _Token) -> str:
    return (token["name"] or "").lower()


def _runs(text: str, tokens: list[_Token]) -> Iterator[tuple[list[_Token], list[Stretch]]]:
    """Tags with nothing to see between them, and the unseen text that they hold."""
    run: list[_Token] = []
    unseen: list[Stretch] = []
    hiding = ""  # the open element whose text is not shown
    last_end = {_name(token): token.start() for token in tokens if token["closes"]}
    for token in tokens:
        is_letter = bool(token["entity"]) and token[0] not in _BLANKS
        if run and hiding:
            if hiding != "style":
                unseen += [(run[-1].end(), token.start()), *[token.span()] * is_letter]
        elif run and (is_letter or text[run[-1].end() : token.start()].strip()):
            yield run, unseen
            run, unseen = [], []
        if is_letter and not hiding:
            yield [token], []
            continue
        run.append(token)
        if token["closes"] and _name(token) == hiding:
            hiding = ""
        elif (
            not hiding and _name(token) in _UNSEEN and token.start() < last_end.get(_name(token), 0)
        ):
            hiding = "" if token["closes"] else _name(token)
    if run:
        yield run, unseen


def _shown(text: str, run: list[_Token], p_is_paragraph: bool) -> str:
    """What a browser shows for a run of tags."""
    names = [_name(token) for token in run]
    start, end = run[0].start(), run[-1].end()
    # A <br> before a block's end adds no line.
    kinds = [kind for kind, _ in groupby(x == "br" for x in names if x == "br" or x in _BLOCKS)]
    if kinds:
        blank = names.count("br") > 1 or kinds[:2] == [False, True]
        blank |= bool(_EMPTY_BLOCK.search(text, start, end))
        blank |= p_is_paragraph and not _PARAGRAPHS.isdisjoint(names) and "li" not in names
        opens_item = any(_name(x) in ("li", "item") and not x["closes"] for x in run)
        if "tr" not in names and ("td" in names or "th" in names):
            return "\t"
        return "\n- " if opens_item else "\n\n" if blank else "\n"
    if "td" in names or "th" in names:
        return "\t"
    if names == ["sup"] and text[start - 1 : start].isdigit() and text[end : end + 1].isdigit():
        return "" if run[0]["closes"] else "^"
    between = "".join(text[left.end() : right.start()] for left, right in pairwise(run))
    return " " if between.isspace() or any(token["entity"] for token in run) else ""


def _asides(token: _Token) -> Iterator[Stretch]:
    if token["comment"]:
        yield token.span("comment")
    elif token["name"]:
        for attribute in _ATTRIBUTE.finditer(token.string, *token.span()):
            if not _LAYOUT.fullmatch(attribute[1]):
                yield attribute.span(2)
