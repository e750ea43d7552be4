"""What a pipe to a server of our own and HTTP to a running one have in common."""

import json
import os
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from ._reply import TabhandError

Json = dict[str, Any]
Progress = Callable[[str], object]
COMMAND = "tabhand/command"
OPEN = "tabhand/open_task"
CLOSE = "tabhand/close_task"
TASK = "tabhand/task"
LOCAL_FILES = "tabhand/local_files"
"""In `_meta`: the program has chosen the call's paths, so they are of its own machine."""
SILENCE_SECONDS = 20
"""A server that works tells its progress every two seconds."""
# The server cannot read, and so cannot answer, a line that nests much deeper.
_MAX_DEPTH = 100


class Link(ABC):
    """Any thread and any event loop may use it."""

    @abstractmethod
    def start(self, method: str, params: Json, progress: Progress | None = None) -> Future[Json]:
        """Cancelling the future stops the work."""

    @abstractmethod
    def cancel_calls(self, task: str) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @property
    @abstractmethod
    def is_open(self) -> bool: ...

    def request(self, method: str, params: Json, progress: Progress | None = None) -> Json:
        future = self.start(method, params, progress)
        try:
            return future.result()
        finally:
            future.cancel()


def tell(progress: Progress | None, message: Json) -> None:
    """A callback that fails must not end the reading of replies."""
    if progress and message.get("method") == "notifications/progress":
        try:
            progress(message["params"].get("message", ""))
        except Exception:  # noqa: BLE001
            traceback.print_exc()


def encoded(message: Json) -> bytes:
    """The server could not answer a line that is not strict JSON, so half an emoji or a NaN is refused here."""
    if _is_too_deep(message, _MAX_DEPTH):
        raise TabhandError("argument", f"an argument nests more than {_MAX_DEPTH} deep. Give a flatter one.")
    try:
        text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False, allow_nan=False, default=os.fspath)
        return text.encode() + b"\n"
    except (TypeError, ValueError) as error:
        raise TabhandError("argument", f"an argument cannot be sent as JSON: {error}.") from error


def _is_too_deep(value: object, room: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return room < 0 or any(_is_too_deep(each, room - 1) for each in inner)


def cut_off(why: TabhandError) -> TabhandError:
    return TabhandError(why.kind, f"the call was cut off, done or not: {why}", "partly_done")


def settle(future: Future[Json], outcome: Json | TabhandError) -> None:
    # Its caller may have cancelled it just now.
    with suppress(InvalidStateError):
        if isinstance(outcome, TabhandError):
            future.set_exception(TabhandError(outcome.kind, str(outcome), outcome.outcome))
        else:
            future.set_result(outcome)
