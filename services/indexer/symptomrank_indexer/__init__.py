"""All that changes the searched corpus."""

from symptomrank_indexer.forgetting import Erasure, forget, namesakes
from symptomrank_indexer.removing import Removal, remove
from symptomrank_indexer.report import Report
from symptomrank_indexer.run import index, optimize
from symptomrank_indexer.schedule import ticks

__all__ = ["Erasure", "Removal", "Report", "forget", "index", "namesakes", "optimize", "remove", "ticks"]
