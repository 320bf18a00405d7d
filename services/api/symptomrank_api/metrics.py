"""Prometheus metrics. The indexer is another process, so its figures are read from the ledger."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from symptomrank.workspace import Workspace

_STATUS = {
    "sentences": "Sentences in the index.",
    "writers": "Writers in the index.",
    "files": "Files taken whole.",
    "failed_files": "Files that could not be taken whole.",
    "gone_files": "Files that are gone, and whose sentences are still served.",
    "complete": "1 unless indexing is unfinished.",
    "coverage": "The share of the corpus that is embedded.",
    "judgments": "Judgments in the training set.",
}
_LAST_RUN = {
    "finished": ("finished_timestamp_seconds", "When the last index run ended."),
    "seconds": ("duration_seconds", "How long it took."),
    "added": ("added_sentences", "Sentences that it added or changed."),
    "removed": ("removed_sentences", "Sentences that it removed."),
    "failed": ("failed_files", "Files that it could not take."),
}


class Metrics(Collector):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.registry = CollectorRegistry()
        self.registry.register(self)
        ProcessCollector(registry=self.registry)
        self.requests = Histogram(
            "symptomrank_request_duration_seconds",
            "Requests, by route.",
            ["method", "route", "status"],
            registry=self.registry,
            buckets=(0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
        )

    def collect(self) -> Iterator[GaugeMetricFamily]:
        status = self._workspace.status()
        for field, meaning in _STATUS.items():
            yield GaugeMetricFamily(f"symptomrank_{field}", meaning, getattr(status, field))
        if run := status.last_run:
            for field, (name, meaning) in _LAST_RUN.items():
                yield GaugeMetricFamily(f"symptomrank_last_run_{name}", meaning, run[field])
            success = not run["error"] and not run["failed"]
            yield GaugeMetricFamily("symptomrank_last_run_success", "1 if it took every file.", success)
