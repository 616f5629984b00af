import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from werkzeug.serving import WSGIRequestHandler, make_server

import clinterm
from clinterm.review.access import Access
from clinterm.review.server import application
from clinterm.review.session import Session

# The de-identifier has no cause to take "quillon" for a name, so a reviewer has to mark it.
MISSED = [
    "Café 👩‍⚕️ note 😀\r\nShe has no diplopia.\r\nThe quillon ulcer is red. <svg onload=alert(1)>",
    "A quillon ulcer was seen again, and glaucoma. The cornea rose to a dome.",
    "We discussed the quillon ulcer and started timolol. His quillon ulcer is better.",
]


@pytest.fixture(scope="session")
def first_run(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("review")
    (folder / "letters").mkdir()
    for number, text in enumerate(MISSED, 1):
        (folder / "letters" / f"extra-{number}.txt").write_bytes(text.encode())
    for path in sorted(examples.glob("*.txt"))[:10]:
        shutil.copy(path, folder / "letters")
    clinterm.run(folder / "letters", folder / "results", workers=1)
    return folder


@pytest.fixture
def results(first_run, tmp_path):
    """A folder that `run` wrote from the folder `letters` beside it. MISSED are letters 1 to 3."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    return tmp_path / "results"


class Desk:
    """Asks what the page asks, with no socket."""

    def __init__(self, results):
        self.session, self.access = Session(results), Access()
        self.app = application(self.session, self.access)
        self.client = self.app.test_client()
        self.client.get("/", query_string={"secret": self.access.secret})

    def get(self, path, **query):
        return self.client.get(f"/api/{path}", query_string={"reviewer": "Ann", **query})

    def post(self, path, body=None, data=None, **query):
        sent = {"json": body or {}} if data is None else {"data": data}
        return self.client.post(f"/api/{path}", query_string={"reviewer": "Ann", **query}, **sent)

    def vote(self, term, vote, label=None, reviewer="Ann"):
        return self.post("votes", {"term": term, "vote": vote, "label": label}, reviewer=reviewer)

    def letter(self, number):
        return self.get(f"letters/numbered/{number}").json

    def save(self, letter, **changes):
        return self.post(f"letters/{letter['key']}", letter | changes)

    def mark(self, number, words):
        letter = self.letter(number)
        start = letter["text"].index(words)
        extent = {"start": start, "end": start + len(words)}
        answer = self.post(f"letters/{letter['key']}/identifiers", extent)
        self.session.sweeper.state(patience=None)
        return answer

    def rerun(self, **options):
        results = self.session.store.results
        clinterm.run(results.parent / "letters", results, workers=1, **options)

    def mentions(self, number):
        letter = self.letter(number)
        return [(letter["text"][s["start"] : s["end"]], s["label"]) for s in letter["spans"]]

    def correct(self, number, mentions, **changes):
        """Save the letter with just these mentions, each a text and a label."""
        letter = self.letter(number)
        starts = [letter["text"].index(words) for words, _ in mentions]
        spans = [
            {"start": start, "end": start + len(words), "label": label, "assertion": "present"}
            for start, (words, label) in zip(starts, mentions, strict=True)
        ]
        assert self.save(letter, spans=spans, **changes).status_code == 200


@pytest.fixture
def reopen(results):
    return lambda: Desk(results)


@pytest.fixture
def desk(reopen):
    return reopen()


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class Site:
    """One server on loopback for all browser tests, which serves whichever desk it is given."""

    def __init__(self):
        self.desk, self.port, self._server = None, 0, None

    def start(self, desk):
        self.desk = desk
        if not self._server:
            self._server = make_server("127.0.0.1", self.port, self._answer, True, 1, Quiet)
            self.port = self._server.port
            threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def stop(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    @property
    def link(self):
        return f"http://127.0.0.1:{self.port}/?secret={self.desk.access.secret}"

    def _answer(self, environ, start_response):
        return self.desk.app(environ, start_response)


@pytest.fixture(scope="session")
def shared_site():
    yield (site := Site())
    site.stop()


@pytest.fixture
def site(shared_site, desk):
    shared_site.start(desk)
    return shared_site


@pytest.fixture
def server(results):
    """The command, on a free port of loopback: its process and its link."""
    command = [sys.executable, "-m", "clinterm", "review", results, "--quiet"]
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        yield process, process.stdout.readline().strip()
