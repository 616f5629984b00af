"""`review`: the application, and its server on loopback."""

import logging
import sys
import threading
import webbrowser
from pathlib import Path

from flask import Flask, Response, send_from_directory
from waitress import create_server
from werkzeug.exceptions import HTTPException

from clinterm.base.errors import ClintermError
from clinterm.base.messages import log
from clinterm.linking.parents import core_parents
from clinterm.report.page import stylesheet
from clinterm.review.access import Access
from clinterm.review.routes import api
from clinterm.review.session import Session
from clinterm.store.work import Conflict

_STATIC = Path(__file__).parent / "static"
# Not the system's: Windows often lists scripts as plain text, which browsers will not run.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_LARGEST_REQUEST = 50_000_000  # bytes


def application(session: Session, access: Access) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["review"] = session
    app.before_request(access.check)
    app.after_request(access.seal)
    app.register_blueprint(api)

    @app.get("/")
    @app.get("/static/<name>")
    def static(name: str = "index.html") -> Response:
        return send_from_directory(_STATIC, name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get("/static/clinterm.css")
    def shared_style() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    @app.errorhandler(ClintermError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        status = 409 if isinstance(error, Conflict) else 500 if isinstance(error, OSError) else 400
        return Response(str(error), status, mimetype="text/plain")

    return app


def serve_review(results: str | Path, *, port: int = 0, browser: bool = True) -> None:
    """Serve the page for the folder that `run` wrote, until interrupted. The link is printed.

    Args:
        results: The folder.
        port: The port on this machine. 0 is any free one.
        browser: Whether to open a browser on the link, if this is a terminal.
    """
    access, session = Access(), Session(results)
    threading.Thread(target=core_parents, daemon=True).start()  # while the browser opens
    for path in session.sweeper.edited:
        log.warning("%s has been edited, so the marked identifiers are not hidden in it.", path)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every short wait
    try:
        server = create_server(
            application(session, access),
            host="127.0.0.1",
            port=port,
            threads=16,
            max_request_body_size=_LARGEST_REQUEST,
        )
    except OSError as error:
        raise ClintermError(f"Port {port}: {error.strerror}. Choose another, or none.") from error
    link = f"http://127.0.0.1:{server.effective_port}/?secret="
    log.info("Open this link to review. Keep it to yourself; Ctrl-C stops, and loses nothing.")
    print(link + access.secret, flush=True)
    if browser and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=[link + access.ticket()], daemon=True).start()
    try:
        server.run()
    finally:
        server.close()
        if session.sweeper.state()["busy"]:
            log.warning("Hiding the marked identifiers in the files, and then stopping.")
            session.sweeper.state(patience=None)
