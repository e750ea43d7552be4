"""Eyes and hands in a real browser for LLM agents."""

from ._browser import AsyncBrowser, AsyncTask, Browser, Task
from ._guard import Approval, HeldWrite, Question
from ._kinds import ErrorKind
from ._reply import Dialog, Field, Ref, Reply, TabhandError, ToolSpec

__all__ = [
    "Approval",
    "AsyncBrowser",
    "AsyncTask",
    "Browser",
    "Dialog",
    "ErrorKind",
    "Field",
    "HeldWrite",
    "Question",
    "Ref",
    "Reply",
    "TabhandError",
    "Task",
    "ToolSpec",
]
