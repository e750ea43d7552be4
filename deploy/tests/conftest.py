import collections
import json
import os
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack

import pytest
from fleet import Service, free_port
from serving import serving

PROGRAM = os.environ["TABHAND_TEST_PROGRAM"]
LOGIN = "<form method=post><input name=user aria-label=User><input name=password type=password aria-label=Password><button>Go</button></form>"
ACCOUNT = """<h1>Hello {user}</h1><button onclick="fetch('/pay' + location.search, {{method: 'POST'}}).then(() => this.after('Paid'))">Pay</button>
<a href=/export download=orders.csv>Export</a><input type=file aria-label=File onchange="files[0].text().then((it) => this.after(it))">"""


class Shop:
    """A login is a cookie, and each payment is counted by its query. Payments wait while `is_open` is clear."""

    def __init__(self):
        self.payments, self.is_open, self.arrived = collections.Counter(), threading.Event(), threading.Semaphore(0)
        self.is_open.set()

    def answer(self, request, body):
        path, _, query = request.path.partition("?")
        user = request.headers.get("cookie", "user=nobody").removeprefix("user=")
        if path == "/login":
            name = body.decode().split("&")[0]
            return ("Welcome", {"set-cookie": f"{name}; HttpOnly"}) if body else LOGIN
        if path == "/pay":
            self.payments[query] += 1
            if not self.is_open.is_set():
                self.arrived.release()
                self.is_open.wait()
        return (f"orders of {user}", {"content-type": "text/csv"}) if path == "/export" else ACCOUNT.format(user=user)

    def log_in(self, task, user, password="open sesame"):
        task.navigate(f"{self.url}/login")
        fields = [{"ref": 'label "User"', "value": user}, {"ref": 'label "Password"', "value": password}]
        assert "Welcome" in task.fill_form(fields, submit=True).text


@pytest.fixture
def shop():
    shop = Shop()
    with serving(shop.answer) as shop.url:
        yield shop
        shop.is_open.set()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack, tmp_path):
    """Starts a server with these variables."""

    def start(**env):
        port = free_port()
        server = Service([PROGRAM, "mcp", "--http", str(port)], port, tmp_path / f"{port}.log", env)
        server.url = f"http://127.0.0.1:{port}/mcp"
        stack.callback(server.stop)
        return server

    return start


def fetch(url, token=None, message=None, **headers):
    """The status, the text and the headers of an answer."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    headers |= {"content-type": "application/json", "accept": "application/json, text/event-stream"}
    headers |= {"authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(url, message and json.dumps({"jsonrpc": "2.0", **message}).encode(), headers)
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.headers


def post(url, token, method, params, task=None):
    """The text of the answer to a request with no session."""
    meta = {
        f"io.modelcontextprotocol/{name}": it
        for name, it in [("protocolVersion", "2026-07-28"), ("clientCapabilities", {})]
    }
    meta |= {"tabhand/task": task} if task else {}
    name = params.get("uri") or (params["name"] if method == "tools/call" else None)
    message = {"id": 1, "method": method, "params": {**params, "_meta": meta}}
    return fetch(
        url,
        token,
        message,
        mcp_protocol_version="2026-07-28",
        mcp_method=method,
        **({"mcp_name": name} if name else {}),
    )[1]


class Session:
    """A client of the protocol that has sessions."""

    def __init__(self, url, token=None):
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.url, self.token = url, token
        self.id = fetch(url, token, {"id": 0, "method": "initialize", "params": hello})[2]["mcp-session-id"]
        fetch(url, token, {"method": "notifications/initialized"}, mcp_session_id=self.id)

    def call(self, name, **arguments):
        message = {"id": 1, "method": "tools/call", "params": {"name": f"browser_{name}", "arguments": arguments}}
        return fetch(self.url, self.token, message, mcp_session_id=self.id, mcp_protocol_version="2025-06-18")[1]

    def log_in(self, shop, user):
        self.call("navigate", url=f"{shop.url}/login")
        assert "Welcome" in self.call("type", ref='label "User"', text=user, submit=True)
