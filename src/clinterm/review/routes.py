"""What the page can ask. An answer is sent only once its change is in the store."""

import os
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from flask import Blueprint, Response, abort, current_app, request, send_file
from werkzeug.utils import secure_filename

from clinterm.base.errors import ClintermError, UsageError
from clinterm.review import downloads, learning, sheets
from clinterm.review.account import account
from clinterm.review.session import Session
from clinterm.review.terms import Place, Terms
from clinterm.store.work import NO, SKIP, YES
from clinterm.text.document import ASSERTIONS, Span

T = TypeVar("T")
Json = dict[str, Any]

_LONGEST_NAME = 60
_LONGEST_SHEET = 20_000
_PATIENCE = 1.5  # seconds that a reviewer waits for the files, before carrying on without them

api = Blueprint("api", __name__, url_prefix="/api")


def _session() -> Session:
    return current_app.extensions["review"]


@api.before_request
def _refresh() -> None:
    _session().refresh()


def _field(held: Any, name: str, kind: type[T]) -> T:
    value = held.get(name) if isinstance(held, dict) else None
    if not isinstance(value, kind):
        raise UsageError(f"The request has no {name}, or one of the wrong kind.")
    return value


def _name(parameter: str = "reviewer") -> str:
    name = " ".join(request.args.get(parameter, "").split())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()) or name[0] == "<":
        raise UsageError(f"Give a name of up to {_LONGEST_NAME} letters.")
    return name


@api.get("/outline")
def outline() -> Json:
    session = _session()
    names = [each.reviewer for each in session.work.statuses().values()]
    names += [each.reviewer for each in session.work.ballots()]
    return {
        "reviewers": sorted({name.casefold(): name for name in names}.values()),
        "labels": session.letters.labels,
        "assertions": ASSERTIONS,
        "hiding": session.sweeper.state(),
    }


@api.get("/queue")
def queue() -> Json:
    terms, reviewer = _session().voting.terms(), _name()
    rank = max(request.args.get("rank", 0, int), 0)  # of a term that is wanted out of turn
    wanted = terms.listed.ranked[rank - 1 : rank] or [
        x["term"] for x in terms.upcoming(reviewer, 1)
    ]
    following = terms.offered(wanted[0], reviewer) if wanted else None
    return {"next": following, "mine": terms.progress(reviewer)}


@api.get("/concepts")
def concepts() -> Json:
    terms, typed = _session().voting.terms(), request.args.get("typed", "")
    return {"concepts": terms.listed.placing.search(typed, terms.new_concepts())}


@api.post("/votes")
def vote() -> Json:
    session, term = _session(), _field(request.json, "term", str)
    vote, label = request.json.get("vote"), request.json.get("label")
    if vote not in (YES, NO, SKIP, None) or label not in (None, *session.letters.labels):
        raise UsageError("A vote is yes, no or skip, with one of the listed labels or none.")
    session.voting.vote(term, _name(), vote, label, _place(), request.json.get("was"))
    return {"voted": session.voting.terms().offered(term, _name())} | queue()


def _place() -> Place | None:
    if request.json.get("place") is None:
        return None
    concept, parent = map(_field(request.json, "place", dict).get, ("concept", "parent"))
    if (concept and parent) or not all(isinstance(x, str | None) for x in (concept, parent)):
        raise UsageError("A term is another name for one concept, or a kind of one.")
    return concept, parent


@api.get("/terms")
def table() -> Json:
    words, voted = request.args.get("words", ""), request.args.get("voted", "")
    return _session().voting.terms().page(_name(), words, voted, request.args.get("start", 1, int))


@api.get("/count")
def count() -> Json:
    session = _session()
    standing = session.voting.terms().count(_name(), reveal="reveal" in request.args)
    return standing | {"letters": session.letters.listing()}


@api.get("/letters")
def letters() -> Json:
    return _session().letters.listing()


@api.post("/letters/next")
def next_letter() -> Json:
    return {"letter": _session().letters.following(_name(), request.args.get("after"))}


@api.get("/letters/search")
def search() -> Json:
    return _session().letters.search(request.args.get("words", ""))


@api.get("/letters/numbered/<int:number>")
def numbered(number: int) -> Json:
    return letter(_session().letters.key_of(number))


@api.get("/letters/<key>")
def letter(key: str) -> Json:
    return _session().letters.shown(key)


@api.post("/letters/<key>")
def correct(key: str) -> Json:
    spans = [
        Span(
            _field(s, "start", int),
            _field(s, "end", int),
            _field(s, "label", str),
            s.get("assertion"),
        )
        for s in _field(request.json, "spans", list)
    ]
    revision, done = _field(request.json, "revision", int), _field(request.json, "finished", bool)
    text = _field(request.json, "text", str)
    return _session().letters.save(key, _name(), revision, text, spans, done)


@api.post("/letters/<key>/identifiers")
def hide(key: str) -> Json:
    session, start, end = _session(), *(_field(request.json, x, int) for x in ("start", "end"))
    session.hide(_name(), key, start, end)
    shown = letter(key)
    session.sweeper.state(_PATIENCE)
    return shown


@api.post("/identifiers/<int:edition>/unmark")
def unmark(edition: int) -> Json:
    _session().work.unmark(edition)
    return results()


@api.get("/ask")
def ask() -> Json:
    return _session().asking.outline()


@api.get("/ask/completions")
def completions() -> Json:
    return {"concepts": _session().asking.completions(request.args.get("typed", ""))}


@api.get("/ask/answer")
def answer() -> Json:
    query, patients = request.args.get("query", ""), request.args.get("patients") == "true"
    return _session().asking.answer(query, patients, max(request.args.get("offset", 0, int), 0))


@api.post("/checks")
def begin_check() -> Json:
    query, patients = _field(request.json, "query", str), _field(request.json, "patients", bool)
    return {"id": _session().asking.begin(query, patients)}


@api.get("/checks/<name>")
def check(name: str) -> Json:
    return _session().asking.shown(name, request.args.get("key"))


@api.post("/checks/<name>/deal")
def deal(name: str) -> Json:
    stratum, was = _field(request.json, "stratum", str), _field(request.json, "was", int)
    _session().asking.deal(name, stratum, was)
    return check(name)


@api.post("/checks/<name>/verdicts")
def judge(name: str) -> Json:
    asking, key, sent = _session().asking, _field(request.json, "key", str), request.json
    asking.judge(name, key, _name(), sent.get("verdict"), sent.get("was"))
    return asking.shown(name, key if sent.get("stay") else None)


@api.get("/checks/<name>/account")
def download_account(name: str) -> Response:
    text = account(_session().asking.standing(name))
    return _attachment("checked-count.txt", lambda path: path.write_text(text, "utf-8"))


@api.get("/results")
def results() -> Json:
    session = _session()
    return {
        "outcomes": {way: session.work.setting(f"outcome of {way}") for way in learning.WAYS},
        "downloads": downloads.available(session),
        "identifiers": session.letters.identifiers(),
        "sheets": [
            {"number": number, "votes": len(cast), "reviewers": sorted({b.reviewer for b in cast})}
            for number, cast in session.work.sheets().items()
        ],
    }


@api.post("/learn/<any(rerank, tune, retrain):way>")
def learn(way: str) -> Json:
    session = _session()
    with session.learning:
        session.work.set(f"outcome of {way}", learning.WAYS[way](session)._asdict())
    return results()


@api.get("/downloads/<name>")
def download(name: str) -> Response:
    if not downloads.available(_session()).get(name):
        abort(404, "There is nothing to download under that name yet.")
    return _attachment(name, lambda path: downloads.WRITERS[name](_session(), path))


@api.get("/sheet")
def sheet() -> Response:
    session, name = _session(), _name("for")
    size = min(max(request.args.get("terms", 200, int), 1), _LONGEST_SHEET)
    terms, labels = session.voting.terms().upcoming(name, size), session.letters.labels
    return _attachment("voting-sheet.xlsx", lambda to: sheets.write_sheet(to, terms, name, labels))


@api.post("/sheet/preview")
def preview_sheet() -> Json:
    preview = _sent_sheet(_session().voting.terms())
    return {"rows": [row._asdict() for row in preview.rows], "named": preview.named}


@api.post("/sheet")
def read_sheet() -> Json:
    session = _session()
    with session.voting.casting() as terms:
        changes = _sent_sheet(terms).changes(replace="replace" in request.args)
        session.work.cast_sheet(changes)
    return results() | {"votes": len(changes)}


@api.post("/sheet/<int:number>/undo")
def undo_sheet(number: int) -> Json:
    _session().work.undo_sheet(number)
    return results()


def _sent_sheet(terms: Terms) -> sheets.Preview:
    typed = _name("for") if request.args.get("for", "").strip() else ""
    with TemporaryDirectory() as folder:
        path = Path(folder, secure_filename(f"sheet{Path(request.args['file']).suffix}"))
        path.write_bytes(request.get_data())
        try:
            return sheets.read_sheet(path, typed, terms, _session().letters.labels)
        except ClintermError as error:
            raise UsageError(str(error).replace(os.fspath(path), "The sheet")) from error


def _attachment(name: str, write: Callable[[Path], object]) -> Response:
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=name)
