"""Carries a member of a vendor's toolset to the server, which turns it into commands, and its result back."""

import base64
from typing import Any

from ._link import COMMAND, Json
from ._reply import Reply
from ._task import BaseTask


class Members:
    def __init__(self, task: BaseTask, vendor: str) -> None:
        self._task, self._vendor = task, vendor
        self._untold: list[str] = []

    def _command(self, name: str, given: Json) -> tuple[str, Json, str, bool]:
        # The caller's file policy or grant has passed the paths.
        return "member", {"vendor": self._vendor, "name": name, "input": given}, COMMAND, bool(given.get("paths"))

    def run(self, name: str, given: Json) -> Reply:
        return self._task._call(*self._command(name, given))

    async def run_async(self, name: str, given: Json) -> Reply:
        return await self._task._call_async(*self._command(name, given))

    def result(self, reply: Reply) -> Any:
        """Events that a result has no room for, as a picture has none, are told with the next text."""
        result = reply.data["result"]
        if isinstance(result, str) and not reply.screenshot:
            result, self._untold = "\n".join([*self._untold, result]), []
        elif not (isinstance(result, dict) and "text" in result):
            self._untold += reply.notes
        return base64.b64encode(reply.screenshot).decode() if reply.screenshot else result
