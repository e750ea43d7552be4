"""A task as the driver of Anthropic's browser toolset, `browser_toolset_20260801`."""

from typing import Any

from anthropic.tools import ToolError
from anthropic.tools.browser import (
    BetaAbstractBrowserToolset20260801,
    BetaAsyncAbstractBrowserToolset20260801,
    BetaBrowserMemberResult,
    BetaBrowserNavigateResult,
    BetaBrowserState,
    BetaScreenshotResult,
    BetaToolsetCallContext,
)
from anthropic.types.beta import BetaBrowserMemberInput, BetaBrowserMemberName

from ._members import Members
from ._reply import Reply, TabhandError
from ._task import AsyncTask, Task

__all__ = ["AsyncToolset", "Toolset"]


class _Members(Members):
    tabs: list[Any] | None = None

    def typed(self, name: str, reply: Reply) -> BetaBrowserMemberResult:
        result: Any = self.result(reply)
        if reply.screenshot:
            return BetaScreenshotResult(data=result)
        typed: BetaBrowserMemberResult = BetaBrowserNavigateResult(**result) if name == "navigate" else result
        return typed

    def state(self, reply: Reply | None) -> BetaBrowserState:
        """The SDK ends the run if this fails, so a server that gives no answer leaves the tabs as they were."""
        tabs = reply.data["result"] if reply else self.tabs or []
        known = [tab["tab_id"] for tab in self.tabs or tabs[:1]]
        opened: list[Any] = [{"type": "tab_opened", "tab_id": it["tab_id"]} for it in tabs if it["tab_id"] not in known]
        self.tabs = tabs
        return BetaBrowserState(tabs=tabs, state_changes=opened)


class Toolset(BetaAbstractBrowserToolset20260801):
    """Give it among the `tools` of `client.beta.messages.tool_runner`. The options are the SDK's own."""

    def __init__(self, task: Task | AsyncTask, **options: Any) -> None:
        super().__init__(**options)
        self._members = _Members(task, "anthropic")

    def execute(
        self, context: BetaToolsetCallContext, name: BetaBrowserMemberName, input: BetaBrowserMemberInput
    ) -> BetaBrowserMemberResult:
        try:
            return self._members.typed(name, self._members.run(name, input.to_dict()))
        except TabhandError as error:
            raise ToolError(str(error)) from error

    def _browser_state(self, context: BetaToolsetCallContext) -> BetaBrowserState:
        try:
            return self._members.state(self._members.run("state", {}))
        except TabhandError:
            return self._members.state(None)


class AsyncToolset(BetaAsyncAbstractBrowserToolset20260801):
    """A `Toolset` for `AsyncAnthropic`."""

    def __init__(self, task: Task | AsyncTask, **options: Any) -> None:
        super().__init__(**options)
        self._members = _Members(task, "anthropic")

    async def execute(
        self, context: BetaToolsetCallContext, name: BetaBrowserMemberName, input: BetaBrowserMemberInput
    ) -> BetaBrowserMemberResult:
        try:
            return self._members.typed(name, await self._members.run_async(name, input.to_dict()))
        except TabhandError as error:
            raise ToolError(str(error)) from error

    async def _browser_state(self, context: BetaToolsetCallContext) -> BetaBrowserState:
        try:
            return self._members.state(await self._members.run_async("state", {}))
        except TabhandError:
            return self._members.state(None)
