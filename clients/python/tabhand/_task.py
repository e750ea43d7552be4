"""A task, blocking and for asyncio."""

import asyncio
import os
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from ._commands import Commands, absolute
from ._link import CLOSE, COMMAND, LOCAL_FILES, TASK, Json, Link, Progress
from ._reply import Reply, TabhandError, ToolSpec, read_result
from ._tools import AsyncTools, Tools

Paths = str | Path | Sequence[str | Path]


class BaseTask:
    """What both kinds of task share, and what a framework's tools are made from."""

    def __init__(
        self, link: Link, name: str, tools: list[ToolSpec], opened: Future[Json] | None, progress: Progress | None
    ) -> None:
        self._link, self._name, self._opened, self._progress = link, name, opened, progress
        self._is_closed = False
        self.tools = tools
        """The tools that the config offers, to tell a model of."""

    def _call(self, name: str, arguments: Mapping[str, Any], method: str = "tools/call", local: bool = False) -> Reply:
        # If its options were refused, it must not go on without them.
        if self._opened:
            read_result(self._opened.result())
        return read_result(self._link.request(method, self._params(name, arguments, local), self._progress))

    async def _call_async(
        self, name: str, arguments: Mapping[str, Any], method: str = "tools/call", local: bool = False
    ) -> Reply:
        if self._opened:
            read_result(await asyncio.shield(asyncio.wrap_future(self._opened)))
        call = self._link.start(method, self._params(name, arguments, local), self._progress)
        return read_result(await asyncio.wrap_future(call))

    def _params(self, name: str, arguments: Mapping[str, Any], local: bool) -> Json:
        if self._is_closed:
            raise TabhandError("argument", "this task is closed. Make a new one.")
        given = {key: value for key, value in arguments.items() if value is not None}
        return {
            "name": name,
            "arguments": given,
            "_meta": {TASK: self._name, "tabhand/facts": True, LOCAL_FILES: local},
        }

    def _end(self) -> None:
        self._is_closed = True
        self._link.cancel_calls(self._name)
        if self._link.is_open:
            self._link.request(CLOSE, {"_meta": {TASK: self._name}})


def _upload(ref: str, paths: Paths) -> Json:
    return {"ref": ref, "paths": [absolute(it) for it in ([paths] if isinstance(paths, str | os.PathLike) else paths)]}


class Task(BaseTask, Tools, Commands[Reply]):
    """Cookies, storage, tabs and refs of its own. Keep one for a whole conversation."""

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Reply:
        """Runs a tool by its name, as a model would."""
        return self._call(tool, arguments)

    def _command(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        return self._call(name, arguments, COMMAND)

    def upload(self, ref: str, paths: Paths) -> Reply:
        """Gives files of this program's machine to a file input or a drop zone."""
        return self._call("browser_upload", _upload(ref, paths), local=True)

    def exists(self, ref: str) -> bool:
        """Whether the page has this ref now, or anything that this locator matches."""
        return bool(self._command("exists", {"ref": ref}).data)

    def text(self, ref: str) -> str:
        """What a person reads in an element, on one line."""
        return str(self._command("text", {"ref": ref}).data)

    def value(self, ref: str) -> str | bool | None:
        """A field's text, or whether it is checked. A password or a secret gives `None`."""
        value: str | bool | None = self._command("value", {"ref": ref}).data
        return value

    def all(self, locator: str) -> list[str]:
        """The refs of all that a locator matches, in the page's order."""
        return list(self._command("all", {"ref": locator}).data)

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
        return await self._call_async(name, arguments, COMMAND)

    async def upload(self, ref: str, paths: Paths) -> Reply:
        """Gives files of this program's machine to a file input or a drop zone."""
        return await self._call_async("browser_upload", _upload(ref, paths), local=True)

    async def exists(self, ref: str) -> bool:
        """Whether the page has this ref now, or anything that this locator matches."""
        return bool((await self._command("exists", {"ref": ref})).data)

    async def text(self, ref: str) -> str:
        """What a person reads in an element, on one line."""
        return str((await self._command("text", {"ref": ref})).data)

    async def value(self, ref: str) -> str | bool | None:
        """A field's text, or whether it is checked. A password or a secret gives `None`."""
        value: str | bool | None = (await self._command("value", {"ref": ref})).data
        return value

    async def all(self, locator: str) -> list[str]:
        """The refs of all that a locator matches, in the page's order."""
        return list((await self._command("all", {"ref": locator})).data)

    async def close(self) -> None:
        """Stops its calls, closes its tabs, and forgets its logins."""
        await asyncio.to_thread(self._end)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
