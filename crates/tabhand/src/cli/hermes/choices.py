"""Prints how the Hermes of this Python environment would reach a browser. It starts and installs nothing."""

import importlib
import json
from typing import Any


def ask(modules: list[str], function: str, **arguments: bool) -> Any:
    """Calls the function in the first module that has it, since versions keep it in different ones."""
    for name in modules:
        try:
            return getattr(importlib.import_module(f"tools.{name}"), function)(**arguments)
        except (ImportError, AttributeError, FileNotFoundError):
            continue
    return None


importlib.import_module("tools.browser_tool")
installers = ["browser_tool_install", "browser_tool"]
choices = {
    "program": ask(installers, "_find_agent_browser", validate=False),
    "uses_browser_exec": bool(ask(["browser_use_cli"], "is_browser_use_cli_mode")),
    "uses_camofox": bool(ask(["browser_camofox"], "is_camofox_mode")),
    "offers_tools": bool(ask(installers, "check_browser_requirements")),
}
print(json.dumps(choices))
