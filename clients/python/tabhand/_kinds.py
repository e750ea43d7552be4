# Made from the registry by `UPDATE_CLIENTS=1 scripts/test --test front generate`. Do not edit.

from typing import Literal

ErrorKind = Literal[
    "argument",
    "not_found",
    "ambiguous",
    "stale",
    "refused",
    "not_applied",
    "dialog",
    "navigation",
    "script",
    "forbidden",
    "limit",
    "timeout",
    "unsupported",
    "browser",
    "file",
]
