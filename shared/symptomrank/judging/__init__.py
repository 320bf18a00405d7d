"""Assessors' verdicts: what to judge next, how far they agree, and how methods score against them."""

from symptomrank.judging.assessment import Judging
from symptomrank.judging.passages import fold

__all__ = ["Judging", "fold"]
