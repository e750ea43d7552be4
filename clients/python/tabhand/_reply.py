"""What goes into a call, and what comes out."""

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict

from ._kinds import ErrorKind

Outcome = Literal["not_done", "partly_done"]


class Field(TypedDict):
    """One field of `fill_form`."""

    ref: str
    value: str


@dataclass(frozen=True)
class Secret:
    """A value that the agent types as `{{name}}` on these origins, and never sees."""

    value: str = field(repr=False)
    origins: list[str]
    totp: bool = False
    """Whether the value is the seed of one-time codes."""


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is told of it. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Ref:
    """A ref, such as `e5`, and what it names."""

    ref: str
    role: str
    name: str


@dataclass(frozen=True)
class Dialog:
    """A native dialog that blocks the tab."""

    kind: Literal["alert", "confirm", "prompt", "leave_page"]
    message: str
    default_text: str


@dataclass(frozen=True)
class Reply:
    """The text for a model, and the same facts for a program."""

    text: str
    url: str
    title: str
    refs: list[Ref]
    dialog: Dialog | None
    downloads: list[Path]
    notes: list[str]
    data: Any
    """The tool's result as data, such as a script's value, a table's rows or the tabs."""
    screenshot: bytes | None = field(repr=False)
    """A PNG."""

    def __str__(self) -> str:
        return self.text


class TabhandError(Exception):
    """A call that failed. Its message is written for a model, and the task goes on."""

    kind: ErrorKind
    outcome: Outcome
    """After `not_done`, the page is untouched."""
    downloads: list[Path]
    """What a script had downloaded when it stopped."""
    cover: Ref | None = None
    """What lies over the target."""
    replacement: Ref | None = None
    """What has taken the place of a stale ref."""
    retry_after: float | None = None
    """The seconds after which the same call may work, as when a server is full."""

    def __init__(self, kind: ErrorKind, message: str, outcome: Outcome = "not_done") -> None:
        super().__init__(kind, message)
        self.kind, self.outcome, self.downloads = kind, outcome, []

    def __str__(self) -> str:
        return str(self.args[1])


def read_result(result: dict[str, Any]) -> Reply:
    """The reply in an MCP tool result. Raises the error, if it holds one."""
    facts = result["structuredContent"]
    if failure := facts.get("error"):
        error = TabhandError(failure["kind"], failure["message"], failure["outcome"])
        error.downloads = [Path(file) for file in failure.get("downloads", [])]
        error.cover = failure["cover"] and _ref(failure["cover"])
        error.replacement = failure["replacement"] and _ref(failure["replacement"])
        error.retry_after = failure.get("retry_after")
        raise error
    dialog = facts["dialog"]
    images = (base64.b64decode(block["data"]) for block in result["content"] if block["type"] == "image")
    return Reply(
        text=facts["text"],
        url=facts["url"],
        title=facts["title"],
        refs=[_ref(shown) for shown in facts["refs"]],
        dialog=dialog and Dialog(dialog["kind"], dialog["message"], dialog["default_text"]),
        downloads=[Path(file) for file in facts["downloads"]],
        notes=facts["notes"],
        data=facts["data"],
        screenshot=next(images, None),
    )


def without_image(reply: Reply) -> str:
    """The text for a model that gets no image."""
    return reply.text + ("\nyou cannot be shown the screenshot, so go by the page's text" if reply.screenshot else "")


def _ref(shown: dict[str, str]) -> Ref:
    return Ref(shown["ref"], shown["role"], shown["name"])
