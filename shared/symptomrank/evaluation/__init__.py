"""Scores runs against judgments, by trec_eval's own code, and fuses them."""

from symptomrank.evaluation.fusion import fuse
from symptomrank.evaluation.mistakes import Miss, misses
from symptomrank.evaluation.report import MEASURES, Report
from symptomrank.evaluation.scoring import evaluate, evaluate_folds

__all__ = ["MEASURES", "Miss", "Report", "evaluate", "evaluate_folds", "fuse", "misses"]
