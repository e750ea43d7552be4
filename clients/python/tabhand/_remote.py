"""MCP over HTTP with a running server, in the protocol that has no sessions.

A request is sent again only where the answer proves that nothing of it was done.
"""

import base64
import http.client
import json
import os
import socket
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from ._link import (
    CLOSE,
    COMMAND,
    LOCAL_FILES,
    SILENCE_SECONDS,
    TASK,
    Json,
    Link,
    Progress,
    cut_off,
    encoded,
    settle,
    tell,
)
from ._reply import TabhandError, read_result

_VERSION = "2026-07-28"
_HELLO = {
    "io.modelcontextprotocol/protocolVersion": _VERSION,
    "io.modelcontextprotocol/clientInfo": {"name": "tabhand-python", "version": "1"},
    "io.modelcontextprotocol/clientCapabilities": {},
}
# Longer than a restart takes.
_RETRY_SECONDS = 30
# A task that is not closed only expires later.
_CLOSE_SECONDS = 2
_PAUSE_SECONDS = 0.25
_SAVES = ("save_state", "save_pdf", "save_har")


class _NotBegun(TabhandError):
    """The server has done nothing of the request."""


@dataclass
class _Task:
    id: str = ""
    calls: set[Future[Json]] = field(default_factory=set)
    turns: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    """Each call has a connection of its own, so only this keeps their order."""


class Remote(Link):
    def __init__(self, url: str, token: str | None) -> None:
        self._url, self._token = urlsplit(url), (token or "").strip()
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise TabhandError("argument", "the server's address must be a URL such as http://localhost:8931/mcp.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise TabhandError("argument", "a token has only printable ASCII characters.")
        self._tasks: dict[str, _Task] = {}
        self._is_open, self._has_answered = True, False

    @property
    def is_open(self) -> bool:
        return self._is_open

    def start(self, method: str, params: Json, progress: Progress | None = None) -> Future[Json]:
        if not self._is_open:
            raise TabhandError("browser", "this browser is closed. Make a new one.")
        name = params.get("_meta", {}).get(TASK, "")
        task, future = self._tasks.setdefault(name, _Task()), Future[Json]()
        if method in ("tools/call", COMMAND):
            task.calls.add(future)
            future.add_done_callback(task.calls.discard)

        def work() -> None:
            try:
                settle(future, self._carry(task, method, params, future, progress))
            except TabhandError as error:
                settle(future, error)
            except Exception as error:  # noqa: BLE001 - the caller must not wait for ever.
                settle(future, cut_off(TabhandError("browser", f"the server's answer cannot be used: {error!r}.")))

        task.turns.submit(work)
        if method == CLOSE:
            self._tasks.pop(name, task).turns.shutdown(wait=False)
        return future

    def cancel_calls(self, task: str) -> None:
        for future in self._tasks[task].calls.copy() if task in self._tasks else ():
            settle(future, cut_off(TabhandError("argument", "this task was closed. Make a new one.")))

    def close(self) -> None:
        """Ends this client's tasks. The server goes on."""
        for name in self._tasks.copy():
            self.cancel_calls(name)
        endings = [self.start(CLOSE, {"_meta": {TASK: name}}) for name in self._tasks.copy()]
        self._is_open = False
        for ending in endings:
            with suppress(TabhandError):
                ending.result()

    def _carry(self, task: _Task, method: str, params: Json, future: Future[Json], progress: Progress | None) -> Json:
        """One call, with its files both ways."""
        if method == CLOSE and not task.id:
            return {}
        given: Json = params.get("arguments", {})
        name, file = params.get("name") if method == COMMAND else None, given.get("file")
        if params.get("_meta", {}).get(LOCAL_FILES):
            holder = given.get("input", given)
            sent = ({"name": "send_file", "arguments": _packed(path)} for path in holder["paths"])
            holder["paths"] = [read_result(self._insist(task, COMMAND, it, future, None)).text for it in sent]
        if name == "load_state" or name in _SAVES:
            params = {**params, "arguments": _packed(given["file"]) if name == "load_state" else {}}
        result = self._insist(task, method, params, future, progress)
        facts = result.get("structuredContent", {})
        if file and name in _SAVES and "error" not in facts:
            _write(Path(file), facts["data"].pop("blob"))
        self._fetch_downloads(result, facts.get("error", facts), future)
        return result

    def _fetch_downloads(self, result: Json, facts: Json, future: Future[Json]) -> None:
        links = [block for block in result.get("content", []) if block["type"] == "resource_link"]
        fetched = []
        for link in links[: len(facts.get("downloads", []))]:
            try:
                blob = self._post("resources/read", {"uri": link["uri"]}, "", future, None)["contents"][0]["blob"]
                path = Path(tempfile.mkdtemp(prefix="tabhand-fetched-"), os.path.basename(link["name"]))
                _write(path, blob)
                fetched.append(str(path))
            except TabhandError as error:
                note = f"the download {link['name']!r} stays on the server: {error}"
                facts["message" if "message" in facts else "text"] += f"\n{note}"
                facts.get("notes", []).append(note)
        facts["downloads"] = fetched

    def _insist(self, task: _Task, method: str, params: Json, future: Future[Json], progress: Progress | None) -> Json:
        patience = _CLOSE_SECONDS if method == CLOSE else _RETRY_SECONDS
        limit = time.monotonic() + (patience if self._has_answered else 0)
        while True:
            try:
                result = self._post(method, params, task.id, future, progress)
            except TabhandError as error:
                # Opening or closing a task twice does no harm.
                is_harmless = error.outcome == "partly_done" and method not in ("tools/call", COMMAND)
                if not (isinstance(error, _NotBegun) or is_harmless) or time.monotonic() >= limit or future.done():
                    raise
            else:
                self._has_answered, meta = True, result.get("_meta", {})
                task.id, failure = meta.get(TASK, task.id), meta.get("tabhand/error", {})
                # A full server has let the call wait already, and its caller decides.
                is_elsewhere = (
                    "retry_after" in failure and failure["outcome"] == "not_done" and failure["kind"] != "limit"
                )
                if not is_elsewhere or time.monotonic() >= limit:
                    return result
            time.sleep(_PAUSE_SECONDS)

    def _post(self, method: str, params: Json, task: str, future: Future[Json], progress: Progress | None) -> Json:
        meta = {**_HELLO, "tabhand/facts": True, "progressToken": 1, **({TASK: task} if task else {})}
        body = encoded({"id": 1, "method": method, "params": {**params, "_meta": meta}})
        name = str(params.get("uri") or (params["name"] if method == "tools/call" else ""))
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": _VERSION,
            "Mcp-Method": method,
            "Mcp-Name": name if name.isascii() and name.isprintable() else f"=?base64?{_blob(name.encode())}?=",
            "Mcp-Param-Task": task,
            "Authorization": self._token and f"Bearer {self._token}",
        }
        kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
        with closing(kind(self._url.netloc, timeout=SILENCE_SECONDS)) as connection:
            try:
                connection.connect()
            except OSError as error:
                raise _NotBegun("browser", f"not done: {self._url.netloc} cannot be reached: {error}.") from error
            if future.done():
                raise TabhandError("argument", "not done: the call was cancelled.")
            wire = connection.sock
            future.add_done_callback(lambda _: _hang_up(wire))
            try:
                path = self._url.path.rstrip("/") or "/mcp"
                # A server that refuses a request may stop reading it, and its answer says why.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request("POST", path, body, {key: it for key, it in headers.items() if it})
                return _result(connection.getresponse(), progress)
            except (OSError, http.client.HTTPException, ValueError) as error:
                raise cut_off(TabhandError("browser", f"the connection to the server ended ({error!r}).")) from error


def _hang_up(wire: socket.socket) -> None:
    """The server takes that for a cancellation."""
    with suppress(OSError):
        wire.shutdown(socket.SHUT_RDWR)


def _result(response: http.client.HTTPResponse, progress: Progress | None) -> Json:
    kind = response.getheader("content-type", "")
    if kind.startswith("text/event-stream"):
        messages = (json.loads(line[5:]) for line in response if line.startswith(b"data:") and line[5:].strip())
    elif kind.startswith("application/json") and response.status < 500:
        messages = (json.loads(text) for text in [response.read()])
    else:
        raise _refusal(response.status, response.read(300).decode(errors="replace").strip())
    for message in messages:
        tell(progress, message)
        if error := message.get("error"):
            raise TabhandError((error.get("data") or {}).get("kind", "argument"), error["message"])
        if "result" in message:
            return dict(message["result"])
    raise cut_off(TabhandError("browser", "the server ended before it had answered."))


def _refusal(status: int, text: str) -> TabhandError:
    said = f"the server answered HTTP {status}. {'' if text.startswith('<') else text}".strip()
    if status == 503:
        return _NotBegun("browser", f"not done: {said}")
    if status >= 500:
        return cut_off(TabhandError("browser", said))
    if status == 413:
        return TabhandError(
            "limit", "not done: the request is too large. Have the operator raise mcp.max_file_megabytes."
        )
    return TabhandError("forbidden" if status in (401, 403) else "argument", f"not done: {said}")


def _blob(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _packed(path: str) -> Json:
    try:
        return {"name": os.path.basename(path), "blob": _blob(Path(path).read_bytes())}
    except OSError as error:
        raise TabhandError("file", f"not done: {path} cannot be read: {error.strerror}.") from error


def _write(path: Path, blob: str) -> None:
    """Only its owner can read the file, and a failure leaves the old one whole."""
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as new:
            new.write(base64.b64decode(blob))
        os.replace(new.name, path)
    except OSError as error:
        raise TabhandError("file", f"{path} cannot be written: {error.strerror}.") from error
