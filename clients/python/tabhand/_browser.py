"""A browser and its tasks, blocking and for asyncio."""

import asyncio
import itertools
import json
import os
from collections.abc import Coroutine, Mapping
from typing import Any, Self

from ._commands import Commands
from ._connection import COMMAND, Connection, Json, installed_program
from ._guard import Approve, answering
from ._reply import Reply, TabhandError, ToolSpec, read_result
from ._tools import AsyncTools, Tools

_SETTINGS = "TABHAND_CLIENT_SETTINGS"
_HELLO = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "tabhand-python", "version": "1"}}


class BaseTask:
    """What both kinds of task share, and what a framework's tools are made from."""

    def __init__(self, connection: Connection, name: str, tools: list[ToolSpec]) -> None:
        self._connection, self._name, self._is_closed = connection, name, False
        self.tools = tools
        """The tools that the config offers, to tell a model of."""

    def _call(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        return read_result(self._connection.request("tools/call", self._params(tool, arguments)))

    async def _call_async(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        return read_result(await self._connection.request_async("tools/call", self._params(tool, arguments)))

    def _params(self, tool: str, arguments: Mapping[str, Any]) -> Json:
        if self._is_closed:
            raise TabhandError("argument", "this task is closed. Make a new one.")
        given = {name: value for name, value in arguments.items() if value is not None}
        return {"name": tool, "arguments": given, "_meta": {"tabhand/task": self._name, "tabhand/facts": True}}

    def _end(self) -> None:
        self._is_closed = True
        self._connection.cancel_calls(self._name)
        if self._connection.is_open:
            self._connection.request("tabhand/close_task", {"_meta": {"tabhand/task": self._name}})


class Task(BaseTask, Tools, Commands[Reply]):
    """Cookies, storage, tabs and refs of its own. Keep one for a whole conversation."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        """Runs a tool by its name, as a model would."""
        return self._call(tool, arguments)

    def _command(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        return read_result(self._connection.request(COMMAND, self._params(name, arguments)))

    def close(self) -> None:
        """Stops its calls, closes its tabs, and forgets its logins."""
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTask(BaseTask, AsyncTools, Commands[Coroutine[Any, Any, Reply]]):
    """A `Task` for asyncio. Cancelling a call stops its work."""

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        """Runs a tool by its name, as a model would."""
        return await self._call_async(tool, arguments)

    async def _command(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        return read_result(await self._connection.request_async(COMMAND, self._params(name, arguments)))

    async def close(self) -> None:
        """Stops its calls, closes its tabs, and forgets its logins."""
        await asyncio.to_thread(self._end)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _BaseBrowser:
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
        self._connection = Connection(command, {**(env or {}), _SETTINGS: pairs}, answering(approve) if approve else None)
        try:
            self._connection.request("initialize", {**_HELLO, "capabilities": {"elicitation": {}} if approve else {}})
            self._connection.notify("notifications/initialized", {})
            self._tools = [_spec(tool) for tool in self._connection.request("tools/list", {})["tools"]]
        except BaseException:
            self._connection.close()
            raise
        # The server has begun to open the default task, so that is the first.
        self._names = itertools.chain([""], map(str, itertools.count(2)))


class Browser(_BaseBrowser):
    """A browser on the configured backend, shared by any number of tasks and threads."""

    def task(self) -> Task:
        """A new task."""
        return Task(self._connection, next(self._names), self._tools)

    def close(self) -> None:
        """Ends the browser, and releases paid sessions."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncBrowser(_BaseBrowser):
    """A `Browser` for asyncio."""

    def task(self) -> AsyncTask:
        """A new task."""
        return AsyncTask(self._connection, next(self._names), self._tools)

    async def close(self) -> None:
        """Ends the browser, and releases paid sessions."""
        await asyncio.to_thread(self._connection.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _written(value: object) -> str:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return json.dumps(value, ensure_ascii=False, default=os.fspath)


def _spec(tool: Json) -> ToolSpec:
    # A conversation has its one task, so the model need not read about others.
    del tool["inputSchema"]["properties"]["task_id"]
    return ToolSpec(tool["name"], tool["description"], tool["inputSchema"])
