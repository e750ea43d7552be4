"""A web server on loopback, whose handler is a plain function."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(answer):
    """`answer(request, body)` gives a page or a dict, and may add headers. Yields the server's origin."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            content = answer(self, self.rfile.read(int(self.headers.get("content-length", 0))))
            content, headers = content if isinstance(content, tuple) else (content, {})
            kind = "application/json" if isinstance(content, dict) else "text/html; charset=utf-8"
            with suppress(OSError):
                self.send_response(200)
                for name, value in {"content-type": kind, **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((json.dumps(content) if isinstance(content, dict) else content).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
