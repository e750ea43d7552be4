"""A task's tools for LangChain and LangGraph."""

import base64
from collections.abc import Hashable
from typing import Annotated, Any

from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, ToolException

from ._order import Order
from ._reply import Reply, TabhandError, ToolSpec, without_image
from ._task import AsyncTask, Task

__all__ = ["tools"]
# LangGraph gives its `ToolRuntime` to a parameter named `runtime`.
_Runtime = Annotated[Any, InjectedToolArg]
_Content = str | list[dict[str, str]]


def tools(task: Task | AsyncTask, *, images: bool = True) -> list[BaseTool]:
    """The `tools` of `create_agent`. They all work on this task, and the model reads a failure as their result.

    Set `images` to false for a Chat Completions model, whose tool results can hold only text.
    """
    order = Order()
    return [_tool(task, spec, order, images) for spec in task.tools]


def _key(task: Task | AsyncTask, order: Order, runtime: Any) -> Hashable:
    """Tells the order of the turn that this call is of, and returns the call's place in it."""
    state = getattr(runtime, "state", None)
    messages = state.get("messages") if isinstance(state, dict) else getattr(state, "messages", state)
    answered = set()
    for message in reversed(messages if isinstance(messages, list) else []):
        answered.add(getattr(message, "tool_call_id", None))
        ids = [call["id"] for call in getattr(message, "tool_calls", [])]
        if runtime.tool_call_id in ids:
            names = {spec.name for spec in task.tools} & {tool.name for tool in runtime.tools}
            ours = [call["id"] for call in message.tool_calls if call["name"] in names and call["id"] not in answered]
            # Some models number the calls of every turn from 0.
            turn = message.id or id(message)
            order.expect_turn([(turn, each) for each in dict.fromkeys(ours)])
            return (turn, runtime.tool_call_id)
    return None


def _tool(task: Task | AsyncTask, spec: ToolSpec, order: Order, images: bool) -> BaseTool:
    def run(runtime: _Runtime = None, **arguments: Any) -> _Content:
        try:
            with order.place(_key(task, order, runtime)):
                return _content(task._call(spec.name, arguments), images)
        except TabhandError as error:
            raise ToolException(str(error)) from error

    async def run_async(runtime: _Runtime = None, **arguments: Any) -> _Content:
        try:
            async with order.place_async(_key(task, order, runtime)):
                return _content(await task._call_async(spec.name, arguments), images)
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


def _content(reply: Reply, images: bool) -> _Content:
    if reply.screenshot is None or not images:
        return without_image(reply)
    image = {"type": "image", "base64": base64.b64encode(reply.screenshot).decode(), "mime_type": "image/png"}
    return [{"type": "text", "text": reply.text}, image]
