"""Rank the sentences in which writers tell of their own symptoms. Start with `Workspace`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symptomrank.errors import SymptomRankError
    from symptomrank.evaluation import evaluate, fuse
    from symptomrank.formats.qrels import read_qrels
    from symptomrank.formats.runs import Run, read_run
    from symptomrank.workspace import Workspace

__all__ = ["Run", "SymptomRankError", "Workspace", "evaluate", "fuse", "read_qrels", "read_run"]

_HOMES = {
    "Run": "formats.runs",
    "SymptomRankError": "errors",
    "Workspace": "workspace",
    "evaluate": "evaluation",
    "fuse": "evaluation",
    "read_qrels": "formats.qrels",
    "read_run": "formats.runs",
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that a command loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
