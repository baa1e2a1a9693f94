"""A stand-in for the Hugging Face Hub on loopback, with the routes that the real client uses."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from support.deliveries import encoded

PAGE = 2
TOKEN = "hf_test_token"


class Hub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.heads, self.commits, self.gated, self.private = {}, {}, set(), set()
        self.requests = []
        self.refusals = []
        """The status and headers of the next answers."""
        self.stalls = False
        self.downloads_allowed = threading.Event()
        self.downloads_allowed.set()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def commit(self, repo, files):
        content = {
            name: data.encode() if isinstance(data, str) else data if isinstance(data, bytes) else encoded(name, data)
            for name, data in files.items()
        }
        sha = hashlib.sha1(repr((repo, content)).encode()).hexdigest()
        self.commits[sha], self.heads[repo] = content, sha
        return sha

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, address = self.server, urlsplit(self.path)
        hub.requests.append((self.command, unquote(address.path)))
        if hub.refusals:
            status, headers = hub.refusals.pop(0)
            return self._answer(status, b"{}", headers)
        route = r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?"
        repo, kind, revision, name = re.fullmatch(route, address.path).groups()
        has_token = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if repo not in hub.heads or (repo in hub.private and not has_token):
            return self._answer(401, b"{}", {"X-Error-Code": "RepoNotFound"})
        sha = hub.heads[repo] if revision in (None, "main") else revision
        if sha not in hub.commits:
            return self._answer(404, b"{}", {"X-Error-Code": "RevisionNotFound"})
        files = hub.commits[sha]
        if kind == "tree":
            start = int(parse_qs(address.query).get("cursor", ["0"])[0])
            page = [{"type": "file", "path": n, "size": len(files[n]), "oid": "0"} for n in list(files)[start:][:PAGE]]
            more = {"Link": f'<{hub.url}{address.path}?cursor={start + PAGE}>; rel="next"'}
            return self._answer(200, json.dumps(page).encode(), more if start + PAGE < len(files) else {})
        if kind != "resolve":
            return self._answer(200, json.dumps({"id": repo, "sha": sha}).encode(), {})
        if repo in hub.gated and not has_token:
            return self._answer(401, b"{}", {"X-Error-Code": "GatedRepo"})
        content = files[unquote(name)]
        hub.downloads_allowed.wait(90)
        if hub.stalls and self.command == "GET":
            return hub.closing.wait(30)
        return self._answer(200, content, {"ETag": f'"{hashlib.sha1(content).hexdigest()}"', "X-Repo-Commit": sha})

    do_HEAD = do_GET

    def _answer(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
