"""Scores runs against judgments, by trec_eval's own code."""

from symptomrank.evaluation.report import MEASURES, Report
from symptomrank.evaluation.scoring import evaluate

__all__ = ["MEASURES", "Report", "evaluate"]
