"""Who may ask, and what a browser may do with the answer. The store is patient data."""

import secrets
from base64 import b64encode
from hashlib import sha256
from hmac import compare_digest

from flask import Response, g, request

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_LOOPBACK = ("127.0.0.1", "localhost")

# This page stands alone, as its reader may not fetch the stylesheets.
_STYLE = (
    ":root { color-scheme: light dark; font: 16px/1.6 system-ui, sans-serif }"
    "body { max-width: 38rem; margin: 15vh auto; padding: 0 1rem }"
)
_OLD_LINK = f"""<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Open the new link · clinterm review</title><style>{_STYLE}</style>
<h1>This link is out of date</h1>
<p>Each time that <code>clinterm review</code> starts, it prints a new link, which keeps other
people out. Open the latest link, from the window in which the command is running.</p>
<p>If you cannot find it, start the command again, or ask whoever set up the review.
All the work that was saved is safe.</p>
"""
_OLD_LINK_POLICY = (
    "default-src 'none'; frame-ancestors 'none'; "
    f"style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'"
)


class Access:
    """A request needs the secret of the start-up link, or the cookie which that link sets."""

    def __init__(self) -> None:
        self.secret, self._cookie = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._tickets: list[str] = []

    def ticket(self) -> str:
        """A secret that works once: other users can read the command that starts a browser."""
        self._tickets.append(secrets.token_urlsafe(24))
        return self._tickets[-1]

    def check(self) -> Response | None:
        """A refusal, unless the request may go on."""
        # Another site can point its own name at this machine, or send requests from its own page.
        host = request.headers.get("Host", "")
        origin = request.headers.get("Origin", f"http://{host}")
        if host.partition(":")[0] not in _LOOPBACK or origin != f"http://{host}":
            return _refusal(403, "This request did not come from the review page.")
        given = request.args.get("secret", "")
        if used := [each for each in self._tickets if _same(given, each)]:
            self._tickets.remove(given)
        g.by_link = used or _same(given, self.secret)
        if g.by_link or _same(request.cookies.get(_cookie_name(), ""), self._cookie):
            return None
        if request.path == "/":
            return Response(_OLD_LINK, 401, {"Content-Security-Policy": _OLD_LINK_POLICY})
        return _refusal(401, "Open the link that `clinterm review` printed when it last started.")

    def seal(self, response: Response) -> Response:
        if g.get("by_link"):
            response.set_cookie(_cookie_name(), self._cookie, httponly=True, samesite="Strict")
        for name, value in _HEADERS.items():
            if name != "Content-Security-Policy" or name not in response.headers:
                response.headers[name] = value
        return response


def _cookie_name() -> str:
    """Browsers share cookies between ports, and two reviews may be open at once."""
    return f"clinterm-{request.environ['SERVER_PORT']}"


def _same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(), secret.encode())


def _refusal(status: int, reason: str) -> Response:
    return Response(reason, status, mimetype="text/plain")
