"""A task's tools for the OpenAI Agents SDK."""

import base64
import json
from typing import Any

from agents import FunctionTool, Tool, ToolOutputImage, ToolOutputText
from agents.tool_context import ToolContext

from ._browser import AsyncTask, Task
from ._reply import TabhandError, ToolSpec

__all__ = ["tools"]


def tools(task: Task | AsyncTask) -> list[Tool]:
    """The `tools` of an `Agent`. They all work on this task, and the model reads a failure as their result."""
    return [_tool(task, spec) for spec in task.tools]


def _tool(task: Task | AsyncTask, spec: ToolSpec) -> FunctionTool:
    async def invoke(_: ToolContext[Any], text: str) -> str | list[ToolOutputText | ToolOutputImage]:
        try:
            arguments = json.loads(text or "{}")
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return "not done: the arguments are not a JSON object. Call it again with one."
        try:
            reply = await task._call_async(spec.name, arguments)
        except TabhandError as error:
            return str(error)
        if reply.screenshot is None:
            return reply.text
        image = f"data:image/png;base64,{base64.b64encode(reply.screenshot).decode()}"
        return [ToolOutputText(text=reply.text), ToolOutputImage(image_url=image)]

    # A strict schema would make every argument required.
    return FunctionTool(spec.name, spec.description, spec.parameters, invoke, strict_json_schema=False)
