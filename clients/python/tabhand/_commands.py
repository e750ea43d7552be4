"""What a program can ask of a task beside the tools. No model is offered these."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

File = str | os.PathLike[str]
Result = TypeVar("Result")


class Commands(ABC, Generic[Result]):
    """Each gives a `Reply`, which in asyncio is awaited."""

    @abstractmethod
    def _command(self, name: str, arguments: Mapping[str, Any]) -> Result: ...

    def save_state(self, file: File) -> Result:
        """Saves cookies, local storage and IndexedDB, in Playwright's storage-state format."""
        return self._command("save_state", {"file": absolute(file)})

    def load_state(self, file: File) -> Result:
        """Adds saved logins to the task. `data["not_loaded"]` names the cookies that the browser did not keep."""
        return self._command("load_state", {"file": absolute(file)})

    def save_pdf(self, file: File) -> Result:
        """Saves the page as it would be printed, or the PDF that the tab shows."""
        return self._command("save_pdf", {"file": absolute(file)})

    def save_har(self, file: File) -> Result:
        """Saves the task's requests as an HTTP Archive, with credentials masked."""
        return self._command("save_har", {"file": absolute(file)})

    def locator(self, ref: str) -> Result:
        """The reply's text is the most durable locator of the element."""
        return self._command("locator", {"ref": ref})

    def explain(self, ref: str) -> Result:
        """Says which rules decided an element's line, its name and its identity."""
        return self._command("explain", {"ref": ref})

    def start_recording(self, file: File | None = None, *, force: bool = False) -> Result:
        """Records every action from now on as a flow. A file is written after each step; `force` replaces one."""
        return self._command("start_recording", {"file": None if file is None else absolute(file), "force": force})

    def stop_recording(self) -> Result:
        """Ends the recording. The reply's text is the flow."""
        return self._command("stop_recording", {})

    def run_flow(
        self, file: File, variables: Mapping[str, str] | None = None, *, patience: float | None = None
    ) -> Result:
        """Replays a flow in this task. A step waits `patience` seconds for its element; the default is 5."""
        arguments = {"file": absolute(file), "variables": dict(variables or {}), "patience": patience}
        return self._command("run_flow", arguments)


def absolute(file: File) -> str:
    """The program may have changed its folder since the server started."""
    return os.path.join(os.getcwd(), file)
