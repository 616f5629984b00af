import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def write(tmp_path):
    def write(name, *lines, encoding="utf-8", end="\n"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(line + end for line in lines).encode(encoding))
        return path

    return write


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.pages.get(self.path, (404, {}, ""))
        answer = answer.pop(0) if isinstance(answer, list) else answer
        status, headers, body = (200, {}, answer) if isinstance(answer, str | bytes) else answer
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        usual = {"Content-Type": "text/html", "Content-Length": len(body)}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    """Start a site on loopback. A page is a body, (status, headers, body), or a list of those."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def serve(pages):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.pages, server.asked = pages, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
