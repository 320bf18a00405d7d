"""What an evaluation found."""

from dataclasses import dataclass
from typing import Any

QUALITY_MEASURES = ("AP", "Rprec", "P@10", "nDCG@1000")
MEASURES = (*QUALITY_MEASURES, "Judged@100")
RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))
SIGNIFICANCE_LEVEL = 0.05

Figures = dict[str, float]
"""By the name of the measure."""


@dataclass(frozen=True, slots=True)
class Report:
    """Each mapping is by run name, in the order given."""

    overall: dict[str, Figures]
    per_symptom: dict[str, dict[int, Figures]]
    p_values: dict[str, dict[str, Figures]]
    """Against each other run: two-sided paired t-tests over the symptoms, if there are two, corrected by Holm."""
    precision: dict[str, list[float]]
    """Interpolated, at each of `RECALL_LEVELS`."""
    warnings: list[str]
    also: "Report | None" = None
    """The same runs against a second set of judgments. Its warnings are among this report's."""
    judgments: str = ""
    """What a table of both sets calls this one."""

    def beats(self, run: str, measure: str) -> list[str]:
        """The runs that this one beats significantly."""
        return [
            other
            for other, p_values in self.p_values[run].items()
            if p_values.get(measure, 1) < SIGNIFICANCE_LEVEL
            and self.overall[run][measure] > self.overall[other][measure]
        ]

    def document(self, per_symptom: bool = True) -> dict[str, dict[str, Any]]:
        """For JSON, unrounded."""
        document: dict[str, dict[str, Any]] = {run: dict(figures) for run, figures in self.overall.items()}
        for run, entry in document.items():
            if self.p_values[run]:
                entry["p_values"] = self.p_values[run]
            if per_symptom:
                entry["per_symptom"] = {str(id): figures for id, figures in self.per_symptom[run].items()}
        for run, entry in self.also.document(per_symptom).items() if self.also else ():
            document[run]["also"] = entry
        return document
