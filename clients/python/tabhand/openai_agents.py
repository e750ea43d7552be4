"""A task's tools for the OpenAI Agents SDK."""

import base64
import json
from typing import Any

from agents import (
    FunctionTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputImage,
    ToolOutputText,
)
from agents.tool_context import ToolContext

from ._order import Order
from ._reply import TabhandError, ToolSpec, without_image
from ._task import AsyncTask, Task

__all__ = ["tools"]


def tools(task: Task | AsyncTask, *, images: bool = True) -> list[Tool]:
    """The `tools` of an `Agent`. They all work on this task, and the model reads a failure as their result.

    Set `images` to false for a Chat Completions model, whose tool results can hold only text.
    """
    order = Order()
    return [_tool(task, spec, order, images) for spec in task.tools]


def _arguments(text: str) -> dict[str, Any]:
    try:
        arguments = json.loads(text or "{}")
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise TabhandError("argument", "not done: the arguments are not a JSON object. Call it again with one.")
    return arguments


def _tool(task: Task | AsyncTask, spec: ToolSpec, order: Order, images: bool) -> FunctionTool:
    # The SDK asks this before each turn.
    def is_enabled(*_: object) -> bool:
        order.begin_turn()
        return True

    # It runs the first guardrail of each call in the model's order. Later ones, and hooks, may take any time.
    def expect(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        order.expect(data.context.tool_call_id)
        return ToolGuardrailFunctionOutput.allow()

    async def invoke(context: ToolContext[Any], text: str) -> str | list[ToolOutputText | ToolOutputImage]:
        try:
            async with order.place_async(context.tool_call_id):
                reply = await task._call_async(spec.name, _arguments(text))
        except TabhandError as error:
            return str(error)
        if reply.screenshot is None or not images:
            return without_image(reply)
        image = f"data:image/png;base64,{base64.b64encode(reply.screenshot).decode()}"
        return [ToolOutputText(text=reply.text), ToolOutputImage(image_url=image)]

    # A strict schema would make every argument required.
    return FunctionTool(
        spec.name,
        spec.description,
        spec.parameters,
        invoke,
        strict_json_schema=False,
        is_enabled=is_enabled,
        tool_input_guardrails=[ToolInputGuardrail(expect, "tabhand_order")],
    )
