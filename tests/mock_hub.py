"""A model hub on loopback, which answers as huggingface.co does."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name, _, rest = self.path[1:].partition("/resolve/")
        model, body = self.server.models.get(name), b""
        self.server.asked.add(name)
        if isinstance(model, int):
            status, headers = model, {}
        elif model is None:
            status, headers = 401, {"X-Error-Message": "Invalid username or password."}
        elif (file := model / rest.partition("/")[2]).is_file():
            body = file.read_bytes()
            status, headers = 200, {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
        else:
            status, headers = 404, {"X-Error-Code": "EntryNotFound"}
        self.send_response(status)
        for header, value in {"X-Repo-Commit": "a" * 40, "Content-Length": len(body), **headers}.items():
            self.send_header(header, str(value))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@contextmanager
def mock_hub():
    """Its `models` has, by name, a model's folder or the status that refuses it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.models, server.asked, server.url = {}, set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
