"""Rank the sentences in which writers tell of their own symptoms. Start with `Workspace`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symptomrank.errors import SymptomRankError
    from symptomrank.evaluation import evaluate, fuse
    from symptomrank.formats.qrels import read_qrels
    from symptomrank.formats.runs import Run, read_run
    from symptomrank.methods import method
    from symptomrank.methods.larger import larger
    from symptomrank.pipeline.learned import heads
    from symptomrank.pipeline.rerank import rerank
    from symptomrank.pipeline.retrieve import centroid
    from symptomrank.records import Qrel, Sentence
    from symptomrank.workspace import Workspace

__all__ = [
    "Qrel",
    "Run",
    "Sentence",
    "SymptomRankError",
    "Workspace",
    "centroid",
    "evaluate",
    "fuse",
    "heads",
    "larger",
    "method",
    "read_qrels",
    "read_run",
    "rerank",
]

_HOMES = {
    "Qrel": "records",
    "Run": "formats.runs",
    "Sentence": "records",
    "SymptomRankError": "errors",
    "Workspace": "workspace",
    "centroid": "pipeline.retrieve",
    "evaluate": "evaluation",
    "fuse": "evaluation",
    "heads": "pipeline.learned",
    "larger": "methods.larger",
    "method": "methods",
    "read_qrels": "formats.qrels",
    "read_run": "formats.runs",
    "rerank": "pipeline.rerank",
}


def __getattr__(name: str) -> object:
    """Imported on first use, so that a command loads only what it needs."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
