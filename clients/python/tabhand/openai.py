"""A task as the driver of OpenAI's browser toolset, `openai.lib.browser`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from openai.lib.browser import BROWSER_MEMBERS, BrowserError, BrowserState

from ._commands import File, absolute
from ._link import Json
from ._members import Members
from ._reply import Reply, TabhandError
from ._task import AsyncTask, Task

__all__ = ["AsyncDriver", "Driver", "Grant"]


@dataclass(frozen=True)
class Grant:
    """One transfer that the model may ask for: with paths an upload to the target, and without a download from it."""

    target: str
    """A locator, such as `label "Receipt"` or `link "Export"`."""
    paths: Sequence[File] = ()


class _BaseDriver:
    _run: Callable[[str, Json], Any]

    def __init__(self, task: Task | AsyncTask, grants: Mapping[str, Grant] | None = None) -> None:
        """`grants` are for `upload_file` and `download_file`, by the ids that you tell the model."""
        self._members, self._grants = Members(task, "openai"), dict(grants or {})
        self.downloads: list[Path] = []
        """All that the task has downloaded."""
        for name in BROWSER_MEMBERS:
            setattr(self, name, partial(self._run, name))

    def _granted(self, name: str, given: Json) -> Json:
        if "grant_id" not in given:
            return given
        grant = self._grants.get(given["grant_id"])
        if not grant or bool(grant.paths) != (name == "upload_file"):
            raise BrowserError("not done: the user has given no such grant.")
        return {"target": grant.target, "paths": [absolute(path) for path in grant.paths]}

    def _result(self, reply: Reply) -> Any:
        self.downloads += reply.downloads
        result = self._members.result(reply)
        return {"type": "input_image", "image_url": f"data:image/png;base64,{result}"} if reply.screenshot else result


def _state(reply: Reply) -> BrowserState:
    tabs: list[Any] = [{**tab, "id": str(tab["id"]), "url": tab["url"] or "about:blank"} for tab in reply.data["tabs"]]
    return {"tabs": tabs}


class Driver(_BaseDriver):
    """Give it to `BrowserToolset`. It has every member."""

    def _run(self, name: str, given: Json) -> Any:
        try:
            return self._result(self._members.run(name, self._granted(name, given)))
        except TabhandError as error:
            raise BrowserError(str(error)) from error

    def state(self) -> BrowserState:
        return _state(self._members.run("state", {}))


class AsyncDriver(_BaseDriver):
    """A `Driver` for `AsyncBrowserToolset`."""

    async def _run(self, name: str, given: Json) -> Any:
        try:
            return self._result(await self._members.run_async(name, self._granted(name, given)))
        except TabhandError as error:
            raise BrowserError(str(error)) from error

    async def state(self) -> BrowserState:
        return _state(await self._members.run_async("state", {}))
