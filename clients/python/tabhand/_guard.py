"""What a person is asked about an agent's writes."""

import asyncio
import inspect
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

Approval = Literal["once", "always", "no"]


@dataclass(frozen=True)
class HeldWrite:
    """One request that is held. Secrets are masked, and all its texts come from the page."""

    method: str
    site: str
    path: str
    fields: list[tuple[str, str]]
    is_cut: bool
    """Whether it holds more than these fields, such as a file."""


@dataclass(frozen=True)
class Question:
    """The writes of one action. It prints as lines in which all page text is quoted."""

    action: str
    writes: list[HeldWrite]
    text: str

    def __str__(self) -> str:
        return self.text


Approve = Callable[[Question], Approval | Awaitable[Approval]]


def answering(approve: Approve) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """Makes the answer to an elicitation, on any thread. A coroutine runs in the loop that is running now."""
    try:
        loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
    except RuntimeError:
        loop = None

    async def awaited(answer: Awaitable[Approval]) -> Approval:
        return await answer

    def answer(params: dict[str, Any]) -> dict[str, Any]:
        facts = params["_meta"]["tabhand/question"]
        writes = [HeldWrite(**{**it, "fields": [tuple(field) for field in it["fields"]]}) for it in facts["writes"]]
        try:
            said = approve(Question(facts["action"], writes, params["message"]))
            if inspect.isawaitable(said):
                work = awaited(said)
                said = asyncio.run_coroutine_threadsafe(work, loop).result() if loop else asyncio.run(work)
        except Exception:  # noqa: BLE001 - a callback that fails has not said yes.
            traceback.print_exc()
            said = "no"
        return {"action": "accept", "content": {"answer": said if said in ("once", "always") else "no"}}

    return answer
