"""What an evaluation found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from symptomrank.formats.text_table import Rows, format_table
from symptomrank.phrases import printable

QUALITY_MEASURES = ("AP", "Rprec", "P@10", "nDCG@1000")
MEASURES = (*QUALITY_MEASURES, "Judged@100")
RECALL_LEVELS = tuple(tenth / 10 for tenth in range(11))
SIGNIFICANCE_LEVEL = 0.05
TEST = f"paired t-test, two-sided, Holm-corrected, p < {SIGNIFICANCE_LEVEL}"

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

    def __str__(self) -> str:
        return "\n".join([self.table(), *(f"Warning: {printable(each)}" for each in self.warnings)])

    def table(self) -> str:
        """As `evaluate` prints it."""

        def cell(part: Report, run: str, measure: str) -> str:
            beaten = part.beaten(run, measure)
            return f"{part.overall[run][measure]:.4f}" + (f" >{beaten}" if beaten else "")

        note = f"\n\n>N: better than run N ({TEST})."
        return format_table(self.rows(printable, cell)) + note * any(self.p_values.values())

    def rows(self, text: Callable[[str], str], cell: Callable[["Report", str, str], str]) -> Rows:
        """The overall figures. `text` writes a name, and `cell` a run's measure."""
        rows = [
            [*map(text, label), str(number), text(run), *(cell(part, run, measure) for measure in MEASURES)]
            for label, part in self.parts()
            for number, run in enumerate(part.overall, 1)
        ]
        return [[*["Judgments"] * bool(self.also), text("#"), "Run", *MEASURES], *rows]

    def parts(self) -> list[tuple[list[str], "Report"]]:
        """Each set of judgments, with the cell that names it if there are two."""
        if not self.also:
            return [([], self)]
        return [([self.judgments or "first"], self), ([self.also.judgments or "second"], self.also)]

    def beaten(self, run: str, measure: str) -> str:
        """The numbers of the runs that it `beats`."""
        beaten = self.beats(run, measure)
        return ",".join(str(number) for number, other in enumerate(self.overall, 1) if other in beaten)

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
