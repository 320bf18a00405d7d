"""What a count found."""

from dataclasses import asdict, dataclass
from typing import Any

from symptomrank.formats.spreadsheet import format_csv
from symptomrank.ledger.samples import Sample

USUAL_VERDICTS = 400
MORE_VERDICTS = 100
LEAST_WRITERS = 10
PER = 1000
"""A rate is shown for this many sentences."""

_MEASURES = ("relevant", "relevant_rate", "present", "present_rate")


@dataclass(frozen=True, slots=True)
class Interval:
    """95%."""

    estimate: float
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    def worded(self, scale: int = 1) -> str:
        """Whole numbers, or for a rate that `scale` multiplies, about three digits."""
        middle, low, high = (
            f"{value:,.0f}" if scale == 1 or value >= 100 else f"{value:.3g}"
            for value in (self.estimate * scale, self.low * scale, self.high * scale)
        )
        return f"{middle} ({low} to {high})"


@dataclass(frozen=True, slots=True)
class Figures:
    sentences: int
    judged: int
    found: int
    """How many of the judged are relevant."""
    relevant: Interval
    relevant_rate: Interval
    """As a share of the sentences."""
    present: Interval | None
    """Relevant, and saying that the symptom is present. None until a verdict says present or denied."""
    present_rate: Interval | None


@dataclass(frozen=True, slots=True)
class Estimate:
    symptom: int
    filter: str
    total: Figures
    top: Figures
    tail: Figures
    top_ranks: int
    """The top is the sample's ranking down to this rank."""
    model_free: Interval | None
    """The relevant total with no help from the curve. None until every stratum has a verdict."""
    width_after_100_more: float | None
    """The likely width of `total.relevant` then. None if nothing is left to judge."""
    by: str | None
    groups: dict[str, Figures]
    withheld_groups: int
    """How many have no row of their own, as they have too few writers."""
    sample: Sample
    warnings: list[str]

    def document(self) -> dict[str, Any]:
        return asdict(self) | {"sample": self.sample.document()}

    def parts(self) -> list[tuple[str, Figures]]:
        top, tail = f"Ranks 1 to {self.top_ranks:,}", f"Below rank {self.top_ranks:,}"
        return [("All", self.total), (top, self.top), *[(tail, self.tail)] * bool(self.tail.sentences)]

    def csv(self) -> str:
        """A row for the total, the top, the tail, and each group."""
        parts = [("total", "", self.total), ("top", "", self.top), ("tail", "", self.tail)]
        parts += [(self.by or "", name, figures) for name, figures in self.groups.items()]
        header = ["symptom", "filter", "part", "value", "sentences", "judged", "found"]
        header += [f"{measure}{end}" for measure in _MEASURES for end in ("", "_low", "_high")]
        rows = (
            [self.symptom, self.filter, part, value, each.sentences, each.judged, each.found, *_cells(each)]
            for part, value, each in parts
        )
        return format_csv(header, rows, quote_all_text=False)


def _cells(figures: Figures) -> list[float | None]:
    intervals = (getattr(figures, measure) for measure in _MEASURES)
    return [getattr(each, end, None) for each in intervals for end in ("estimate", "low", "high")]
