"""Serves a folder on loopback as a mirror might: busy at first, and breaking off one file once.

It writes its port to `port`, and each request's path, range and User-Agent to `requests`.
"""

from http import HTTPStatus
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

LOG = Path("requests")


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        earlier = LOG.read_text()
        wanted = self.headers.get("Range", "bytes=0-")
        LOG.write_text(f"{earlier}{self.path} {wanted} {self.headers['User-Agent']}\n")
        file = Path(self.translate_path(self.path))
        if not earlier:
            self.send_response(HTTPStatus.TOO_MANY_REQUESTS)
            self.send_header("Retry-After", "0")
            self.end_headers()
        elif file.suffix == ".bz2" and file.exists():
            start = int(wanted.removeprefix("bytes=").rstrip("-"))
            data = file.read_bytes()[start:]
            self.send_response(HTTPStatus.PARTIAL_CONTENT if start else HTTPStatus.OK)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data if ".bz2" in earlier else data[:101])
        else:
            super().do_GET()


with HTTPServer(("127.0.0.1", 0), Handler) as server:
    LOG.touch()
    Path("port").write_text(str(server.server_port))
    server.serve_forever()
