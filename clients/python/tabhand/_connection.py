"""JSON-RPC with a `tabhand mcp` of our own.

The MCP SDK would bring some thirty packages to everyone who only runs `uvx tabhand`.
"""

import itertools
import json
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import metadata

from ._link import COMMAND, SILENCE_SECONDS, TASK, Json, Link, Progress, cut_off, encoded, settle, tell
from ._reply import TabhandError

_EXIT_SECONDS = 60
_WRONG_USAGE = 2


def installed_program() -> str:
    """The binary that came in this wheel, wherever the installer put it."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("tabhand") or []:
            if file.name in ("tabhand", "tabhand.exe"):
                return str(file.locate())
    return "tabhand"


class Connection(Link):
    """The server ends when its input closes, so it cannot outlive us."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], ask: Callable[[Json], Json] | None) -> None:
        self._ask = ask
        self._ids = itertools.count()
        self._waiting: dict[int, tuple[Future[Json], Json, Progress | None]] = {}
        self._silent_seconds = 0
        self._has_ended = threading.Event()
        self._writing = threading.Lock()
        self._ended: TabhandError | None = None
        self._last_log: deque[str] = deque(maxlen=10)
        pipe = subprocess.PIPE
        try:
            # In a session of its own, the server is spared a Ctrl+C that the program catches.
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env={**os.environ, **env}, start_new_session=True
            )
        except OSError as error:
            message = f"{command[0]} could not be started: {error}. Install the tabhand wheel, or pass program."
            raise TabhandError("browser", message) from error
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def notify(self, method: str, params: Json) -> None:
        self._write(encoded({"method": method, "params": params}))

    def cancel_calls(self, task: str) -> None:
        for number, (future, meta, _) in self._waiting.copy().items():
            if meta.get(TASK) == task:
                self.notify("notifications/cancelled", {"requestId": number})
                settle(future, cut_off(TabhandError("argument", "this task was closed. Make a new one.")))

    @property
    def is_open(self) -> bool:
        return self._ended is None

    def close(self) -> None:
        """Returns when the server and its browser have ended."""
        self._ended = self._ended or TabhandError("browser", "this browser is closed. Make a new one.")
        with self._writing, suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()
        self._reader.join(_EXIT_SECONDS)
        self._process.kill()

    def start(self, method: str, params: Json, progress: Progress | None = None) -> Future[Json]:
        number, future = next(self._ids), Future[Json]()
        meta = {**params.get("_meta", {}), "progressToken": number}
        line = encoded({"id": number, "method": method, "params": {**params, "_meta": meta}})

        def finish(_: Future[Json]) -> None:
            del self._waiting[number]
            if future.cancelled():
                self.notify("notifications/cancelled", {"requestId": number})

        self._waiting[number] = (future, meta if method in ("tools/call", COMMAND) else {}, progress)
        future.add_done_callback(finish)
        if self._ended:
            settle(future, self._ended)
        else:
            self._write(line)
        return future

    def _write(self, line: bytes) -> None:
        # If the server is gone, the reader fails every call with the reason.
        with self._writing, suppress(OSError, ValueError):
            assert self._process.stdin
            self._process.stdin.write(line)
            self._process.stdin.flush()

    def _read(self) -> None:
        log = threading.Thread(target=self._pass_log_on, daemon=True)
        log.start()
        assert self._process.stdout
        try:
            with self._process.stdout as lines:
                for line in lines:
                    message = json.loads(line)
                    self._silent_seconds = 0
                    if message.get("method") == "elicitation/create":
                        threading.Thread(target=self._answer, args=[message], daemon=True).start()
                    elif waiting := self._waiting.get(message.get("params", {}).get("progressToken")):
                        tell(waiting[2], message)
                    elif waiting := self._waiting.get(message.get("id")):
                        future, error = waiting[0], message.get("error")
                        settle(future, TabhandError("argument", error["message"]) if error else message["result"])
        except ValueError:
            self._process.kill()
        code = self._process.wait()
        log.join(1)
        message = f"tabhand ended with code {code}. {''.join(self._last_log).strip() or 'Make a new Browser.'}"
        self._ended = self._ended or TabhandError("argument" if code == _WRONG_USAGE else "browser", message)
        self._has_ended.set()
        for future, call, _ in self._waiting.copy().values():
            settle(future, cut_off(self._ended) if call else self._ended)

    def _answer(self, request: Json) -> None:
        result = self._ask(request["params"]) if self._ask else {"action": "decline"}
        self._write(encoded({"id": request["id"], "result": result}))

    def _watch(self) -> None:
        # Seconds are counted, not read from a clock, so that a machine's sleep is no silence.
        while not self._has_ended.wait(1):
            self._silent_seconds = self._silent_seconds + 1 if self._waiting and self.is_open else 0
            if self._silent_seconds > SILENCE_SECONDS:
                self._ended = TabhandError("timeout", "tabhand stopped answering, and was ended. Make a new Browser.")
                self._process.kill()

    def _pass_log_on(self) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in lines:
                self._last_log.append(line.decode(errors="replace"))
                print(self._last_log[-1], end="", file=sys.stderr)
