"""A browser, blocking and for asyncio."""

import asyncio
import dataclasses
import itertools
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Generic, Self, TypeVar

from ._commands import File
from ._connection import Connection, installed_program
from ._guard import Approve, answering
from ._link import OPEN, TASK, Json, Link, Progress
from ._remote import Remote
from ._reply import Secret, TabhandError, ToolSpec
from ._task import AsyncTask, BaseTask, Task

_SETTINGS = "TABHAND_CLIENT_SETTINGS"
_HELLO = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "tabhand-python", "version": "1"}}
AnyTask = TypeVar("AnyTask", bound=BaseTask)


class _BaseBrowser(Generic[AnyTask]):
    _kind: type[AnyTask]
    _link: Link
    _names: Iterator[str]
    _unused: Iterator[str]

    def __init__(
        self,
        settings: Mapping[str, object] | None = None,
        *,
        config: str | os.PathLike[str] | None = None,
        profile: str | None = None,
        env: Mapping[str, str] | None = None,
        program: str | os.PathLike[str] | None = None,
        approve: Approve | None = None,
    ) -> None:
        """Starts tabhand, which takes milliseconds, and raises `TabhandError` if the config is wrong.

        `settings` overrides the config, as in `{"viewport": "800x600"}`. `env` adds to this process's environment.
        With `policy.writes` set to `ask`, `approve` puts each write to a person. It is called on a thread of its own.
        """
        flags = [f"--{name}={value}" for name, value in (("config", config), ("profile", profile)) if value]
        # Other users can read a command's arguments, and a setting may hold a password.
        pairs = json.dumps([[key, _written(value)] for key, value in (settings or {}).items()])
        command = [os.fspath(program or installed_program()), "mcp", f"--settings-from={_SETTINGS}", *flags]
        self._link = pipe = Connection(
            command, {**(env or {}), _SETTINGS: pairs}, answering(approve) if approve else None
        )
        try:
            pipe.request("initialize", {**_HELLO, "capabilities": {"elicitation": {}} if approve else {}})
            pipe.notify("notifications/initialized", {})
            self._learn_tools()
        except BaseException:
            pipe.close()
            raise
        # The server has begun to open the default task, so that is the first.
        self._names, self._unused = map(str, itertools.count(2)), iter([""])

    @classmethod
    def connect(cls, url: str, token: str | None = None) -> Self:
        """A client of a running `tabhand mcp --http`, at an address such as `http://localhost:8931/mcp`.

        It never sends an action twice. A call that a restart cuts off is `partly_done`.
        """
        browser = cls.__new__(cls)
        browser._link, browser._names, browser._unused = Remote(url, token), map(str, itertools.count(1)), iter([])
        browser._learn_tools()
        return browser

    def _learn_tools(self) -> None:
        self._tools = [_spec(tool) for tool in self._link.request("tools/list", {})["tools"]]

    def task(
        self,
        settings: Mapping[str, object] | None = None,
        *,
        secrets: Mapping[str, Secret] | None = None,
        state: File | None = None,
        progress: Progress | None = None,
    ) -> AnyTask:
        """A new task. If its options are wrong, its calls say so.

        `settings` are its own, such as `{"locale": "de-DE"}`. They can narrow the browser's policy, and never widen it.
        `state` is a file of saved logins. `progress` gets a line every two seconds of a long call, on another thread.
        """
        options: Json = {
            "settings": {key: _written(value) for key, value in (settings or {}).items()},
            "secrets": {name: dataclasses.asdict(secret) for name, secret in (secrets or {}).items()},
            "state": None if state is None else _read_state(state),
        }
        has_options = bool(settings or secrets) or state is not None
        name, opened = next(self._names if has_options else itertools.chain(self._unused, self._names)), None
        if has_options or isinstance(self._link, Remote):
            opened = self._link.start(OPEN, {**options, "_meta": {TASK: name, "tabhand/facts": True}})
        return self._kind(self._link, name, self._tools, opened, progress)


class Browser(_BaseBrowser[Task]):
    """A browser on the configured backend, shared by any number of tasks and threads."""

    _kind = Task

    def close(self) -> None:
        """Ends the browser, and releases paid sessions. Of a server that it connected to, it ends only its own tasks."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncBrowser(_BaseBrowser[AsyncTask]):
    """A `Browser` for asyncio."""

    _kind = AsyncTask

    async def close(self) -> None:
        """Ends the browser, and releases paid sessions. Of a server that it connected to, it ends only its own tasks."""
        await asyncio.to_thread(self._link.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _written(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def _read_state(file: File) -> object:
    try:
        return json.loads(Path(file).read_bytes()) or {}
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not JSON"
        raise TabhandError("file", f"{file} cannot be read: {why}. Write one with save_state.") from None


def _spec(tool: Json) -> ToolSpec:
    # A conversation has its one task, so the model need not read about others.
    del tool["inputSchema"]["properties"]["task_id"]
    return ToolSpec(tool["name"], tool["description"].split(" Each task_id")[0], tool["inputSchema"])
