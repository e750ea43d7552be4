"""Eyes and hands in a real browser for LLM agents."""

from ._browser import AsyncBrowser, Browser
from ._guard import Approval, HeldWrite, Question
from ._kinds import ErrorKind
from ._reply import Dialog, Field, Ref, Reply, Secret, TabhandError, ToolSpec
from ._task import AsyncTask, Task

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
    "Secret",
    "TabhandError",
    "Task",
    "ToolSpec",
]
