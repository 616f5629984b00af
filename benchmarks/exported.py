"""A clean letter, in each of the forms in which record systems export one."""

import html
import random
import re
import textwrap
from collections.abc import Callable
from functools import partial

Form = Callable[[str, random.Random], str]
HEAD = "Quillfeather, Odile   MRN 7730419   Outpatient letter"


def _line_ends(written: str, text: str, _: random.Random) -> str:
    return text.replace("\n", written)


def _escaped(text: str) -> str:
    text = html.escape(text).replace("/", "&#47;").replace("No ", "No&nbsp;")
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _html_lines(text: str, chance: random.Random) -> str:
    def styled(line: str) -> str:
        words = _escaped(line).split(" ")
        return " ".join(f"<b>{x}</b>" if chance.random() < 0.1 else x for x in words)

    return "".join(f"<div>{styled(x) if x else '<br>'}</div>" for x in text.split("\n"))


def _html_paragraphs(text: str, _: random.Random) -> str:
    paragraphs = (_escaped(x).replace("\n", "<br/>\n") for x in text.split("\n\n"))
    return "\n".join(f'<p style="margin: 0">{x}</p>' for x in paragraphs)


def _rtf(text: str, _: random.Random) -> str:
    text = re.sub(r"[\\{}]", r"\\\g<0>", text).replace("\n", "\\par\r\n").replace("\t", "\\tab ")
    text = re.sub(r"[^\0-\x7f]", lambda char: f"\\u{ord(char[0])}?", text)
    return r"{\rtf1\ansi\deff0{\fonttbl{\f0\fswiss Arial;}}\pard\f0\fs20 " + text + "}"


def _wrapped(text: str, chance: random.Random) -> str:
    wrap = partial(
        textwrap.fill, width=chance.randint(60, 90), break_on_hyphens=False, expand_tabs=False
    )
    return "\n".join(wrap(line, replace_whitespace=False) for line in text.split("\n"))


def _double_spaced(line_end: str, text: str, chance: random.Random) -> str:
    return _wrapped(text, chance).replace("\n", line_end)


def _paged(margins: str, text: str, chance: random.Random) -> str:
    lines = _wrapped(text, chance).split("\n")
    pages = ["\n".join(lines[at : at + 12]) for at in range(0, len(lines), 12)]
    breaks = (margins.format(at, len(pages), HEAD) for at in range(1, len(pages)))
    return pages[0] + "".join(gap + page for gap, page in zip(breaks, pages[1:], strict=True))


def _paged_anywhere(margins: str, text: str, chance: random.Random) -> str:
    gaps = [gap.span() for gap in re.finditer(r"\s+", text.rstrip())]
    start, end = chance.choice(gaps)
    return text[:start] + margins.format(1, 2, HEAD) + text[end:]


def _inside_words(mark: str, share: float, text: str, chance: random.Random) -> str:
    def cut(word: re.Match[str]) -> str:
        at = chance.randint(3, len(word[0]) - 3)
        return word[0][:at] + mark + word[0][at:] if chance.random() < share else word[0]

    return re.sub(r"\b[A-Za-z][a-z]{6,}\b", cut, text)


def _dashes(text: str, chance: random.Random) -> str:
    text = re.sub(r"(?<=\w)-(?=\w)", lambda _: chance.choice("\u2010\u2011\u2013\u2212"), text)
    return re.sub(r"(?<=\d) ", "\xa0", text).replace("fi", "\ufb01")


FORMS: dict[str, Form] = {
    "HTML, a <div> for each line": _html_lines,
    "HTML, a <p> for each paragraph": _html_paragraphs,
    "RTF source": _rtf,
    **{
        f"line ends as {written}": partial(_line_ends, written)
        for written in ("\\n", "\\r\\n", "<br>", "\\.br\\")
    },
    "line ends as _x000D_": partial(_line_ends, "_x000D_\n"),
    **{f"line ends as {n} spaces": partial(_line_ends, " " * n) for n in (2, 3, 4)},
    "wrapped": _wrapped,
    "wrapped and double-spaced": partial(_double_spaced, "\n\n"),
    "wrapped and flattened": partial(_double_spaced, "  "),
    "wrapped, with CR CR LF": partial(_double_spaced, "\r\r\n"),
    "page breaks": partial(_paged, "\n\f"),
    "page breaks with numbers": partial(_paged, "\n\nPage {0} of {1}\n\n"),
    "page breaks with running heads": partial(_paged, "\n\nPage {0} of {1}\n\f{2}\n\n"),
    "a page break between any two words": partial(_paged_anywhere, "\nPage {0} of {1}\f{2}\n"),
    "hyphenation": partial(_inside_words, "-\n", 0.15),
    "zero-width spaces in words": partial(_inside_words, "\u200b", 0.3),
    "soft hyphens": partial(_inside_words, "\xad", 0.3),
    "Unicode dashes, spaces and ligatures": _dashes,
}
