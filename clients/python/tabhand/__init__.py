"""Eyes and hands in a real browser for LLM agents."""

from ._browser import AsyncBrowser, AsyncTask, Browser, Task
from ._kinds import ErrorKind
from ._reply import Dialog, Field, Ref, Reply, TabhandError, ToolSpec

__all__ = [
    "AsyncBrowser",
    "AsyncTask",
    "Browser",
    "Dialog",
    "ErrorKind",
    "Field",
    "Ref",
    "Reply",
    "TabhandError",
    "Task",
    "ToolSpec",
]
