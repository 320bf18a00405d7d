"""Likely hits first: one quick reading that embeds only what could reach a symptom's top 1000."""

from symptomrank_indexer.triage.rounds import Triage

__all__ = ["Triage"]
