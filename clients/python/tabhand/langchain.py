"""A task's tools for LangChain and LangGraph."""

import base64
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from ._browser import AsyncTask, Task
from ._reply import Reply, TabhandError, ToolSpec

__all__ = ["tools"]
_Content = str | list[dict[str, str]]


def tools(task: Task | AsyncTask) -> list[BaseTool]:
    """The `tools` of `create_agent`. They all work on this task, and the model reads a failure as their result."""
    return [_tool(task, spec) for spec in task.tools]


def _tool(task: Task | AsyncTask, spec: ToolSpec) -> BaseTool:
    def run(**arguments: Any) -> _Content:
        try:
            return _content(task._call(spec.name, arguments))
        except TabhandError as error:
            raise ToolException(str(error)) from error

    async def run_async(**arguments: Any) -> _Content:
        try:
            return _content(await task._call_async(spec.name, arguments))
        except TabhandError as error:
            raise ToolException(str(error)) from error

    return StructuredTool(
        name=spec.name,
        description=spec.description,
        args_schema=spec.parameters,
        func=run,
        coroutine=run_async,
        handle_tool_error=True,
    )


def _content(reply: Reply) -> _Content:
    if reply.screenshot is None:
        return reply.text
    image = {"type": "image", "base64": base64.b64encode(reply.screenshot).decode(), "mime_type": "image/png"}
    return [{"type": "text", "text": reply.text}, image]
