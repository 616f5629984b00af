"""Fetching pages from one site, politely and within bounds."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urldefrag, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from protego import Protego

from clinterm import __version__
from clinterm.base.errors import UsageError

AGENT = f"clinterm/{__version__}"
TIMEOUT = 30  # seconds
_LARGEST_PAGE = 5 << 20
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 60
_BUSY = (429, 503)


class Skipped(Exception):
    """Why a page was not read."""


class Page(NamedTuple):
    url: str  # after redirects
    body: bytes
    charset: str | None
    robots: str = ""  # what its headers ask of crawlers


class _Answer(NamedTuple):
    status: int
    headers: Any
    body: bytes


class _NoRedirects(HTTPRedirectHandler):
    """Each step of a redirect must pass the same checks as a link."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


def address(base: str, link: str) -> str | None:
    """Where a link leads, if that is a web page."""
    try:
        url = urldefrag(urljoin(base, link.strip())).url
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        return quote(url, safe="%/:?=&;,+@[]~!$'()*") if sound else None
    except ValueError:
        return None


def checked(url: str) -> str:
    if sound := address("", url):
        return sound
    raise UsageError(f"{url!r} is not a web address. It should start with https://.")


def _host(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    port = None if parts.port in (80, 443) else parts.port
    return str(parts.hostname).removeprefix("www."), port


class Site:
    def __init__(self, start: str, delay: float) -> None:
        self._host, self._delay, self._ready = _host(start), delay, 0.0
        self._opener = build_opener(_NoRedirects)
        self._rules: dict[str, Protego | None] = {}

    def holds(self, url: str) -> bool:
        return _host(url) == self._host

    def page(self, url: str) -> Page:
        url, answer = self._follow(url, obeying=True)
        if answer.status != 200:
            raise Skipped(f"it answered {answer.status}")
        if "html" not in answer.headers.get_content_type():
            raise Skipped("it is not a web page")
        return Page(url, answer.body, answer.headers.get_content_charset(), _robots(answer.headers))

    def _follow(self, url: str, *, obeying: bool) -> tuple[str, _Answer]:
        for _ in range(_MOST_REDIRECTS + 1):
            if obeying:
                self._obey_robots(url)
            answer = self._get(url)
            if answer.status in _BUSY:
                wait = _seconds(answer.headers.get("Retry-After", "").strip(), 5 * self._delay)
                self._ready = time.monotonic() + min(wait, _LONGEST_WAIT)
                answer = self._get(url) if wait <= _LONGEST_WAIT else answer
            if answer.status // 100 != 3:
                return url, answer
            target = address(url, answer.headers.get("Location", ""))
            if not (target and self.holds(target)):
                raise Skipped("it leads to another site")
            url = target
        raise Skipped("it redirects without end")

    def _obey_robots(self, url: str) -> None:
        """As RFC 9309 has it, no robots.txt allows all, and one that fails allows nothing."""
        place = urljoin(url, "/robots.txt")
        if place not in self._rules:
            self._rules[place] = None
            _, answer = self._follow(place, obeying=False)
            if answer.status < 500 and answer.status not in _BUSY:
                text = answer.body.decode("utf-8-sig", "replace") if answer.status == 200 else ""
                self._rules[place] = parsed = Protego.parse(text)
                asked = min(parsed.crawl_delay(AGENT) or 0, _LONGEST_WAIT)
                self._ready += max(asked - self._delay, 0)
                self._delay = max(asked, self._delay)
        if (rules := self._rules[place]) is None:
            raise Skipped("the site's robots.txt could not be read")
        if not rules.can_fetch(url, AGENT):
            raise Skipped("robots.txt forbids it")

    def _get(self, url: str) -> _Answer:
        time.sleep(max(0, self._ready - time.monotonic()))
        try:
            request = Request(url, headers={"User-Agent": AGENT})
            with self._opener.open(request, timeout=TIMEOUT) as response:
                return _Answer(response.status, response.headers, _body(response))
        except HTTPError as error:
            with error:
                return _Answer(error.code, error.headers, b"")
        except (OSError, HTTPException, ValueError) as error:
            raise Skipped(f"it could not be fetched ({error})") from error
        finally:
            self._ready = time.monotonic() + self._delay


def _seconds(retry_after: str, otherwise: float) -> float:
    """Retry-After is a number of seconds or a date."""
    if retry_after.isdecimal():
        return int(retry_after[:9])
    date = parsedate_tz(retry_after)
    return max(0, mktime_tz(date) - time.time()) if date and 1970 < date[0] < 3000 else otherwise


def _robots(headers: Any) -> str:
    """The directives of X-Robots-Tag that are for every crawler, or for clinterm."""
    values = headers.get_all("X-Robots-Tag", [])
    addressed = (re.fullmatch(r"(?is)(?:(?!max-|unavailable_)([\w-]+) *:)?(.*)", x) for x in values)
    return " ".join(x[2] for x in addressed if x and (x[1] or "clinterm").lower() == "clinterm")


def _body(response: Any) -> bytes:
    body, deadline = bytearray(), time.monotonic() + TIMEOUT
    while block := response.read1(1 << 16):
        body += block
        if len(body) > _LARGEST_PAGE or time.monotonic() > deadline:
            raise Skipped("it is too large or too slow")
    return bytes(body)
