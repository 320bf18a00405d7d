"""A report as pictures: to a file, or as SVG text for the page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO
from pathlib import Path
from textwrap import fill
from threading import Lock
from typing import Any, Literal

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symptomrank.errors import InputError
from symptomrank.evaluation.report import RECALL_LEVELS, Report

Kind = Literal["per-symptom", "precision-recall"]

_SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart. The markers repeat at another period.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888")
_MARKERS = "osD^vP"
_INKED = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
_LEGEND_CHARACTERS = 48
_DRAWING = Lock()  # matplotlib's settings are global


def plot_svg(report: Report, kind: Kind, names: Mapping[int, str] | None = None, dark: bool = False) -> str:
    """On a transparent ground. `names` labels the symptoms, which otherwise go by their ids."""
    text = StringIO()
    with _figure(report, [kind], names or {}, dark) as figure:
        figure.savefig(
            text,
            format="svg",
            transparent=True,
            metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")),
        )
    return "<svg" + text.getvalue().partition("<svg")[2]


def save_plot(report: Report, file: Path, names: Mapping[int, str] | None = None) -> None:
    """Both plots side by side, in the format of the file's suffix."""
    if file.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Can't plot to {file}. End its name in one of: {', '.join(_SUFFIXES)}.")
    with _figure(report, ["per-symptom", "precision-recall"], names or {}) as figure:
        try:
            figure.savefig(file, dpi=150)
        except OSError as error:
            raise InputError(f"Can't write {file}: {error.strerror}.") from None


@contextmanager
def _figure(
    report: Report, kinds: Sequence[Kind], names: Mapping[int, str], dark: bool = False
) -> Iterator[Figure]:
    style: dict[Any, Any] = {
        **dict.fromkeys(_INKED, "#d8dbe0" if dark else "#22252a"),
        "text.parse_math": False,  # a run's name is the user's text, dollar signs and all
        "svg.fonttype": "none",
        "svg.hashsalt": "plot",
    }
    with _DRAWING, matplotlib.rc_context(style):
        figure = Figure(figsize=(6 * len(kinds), 5.5), layout="constrained")
        for axes, kind in zip(figure.subplots(1, len(kinds), squeeze=False)[0], kinds, strict=True):
            if kind == "per-symptom":
                _per_symptom(axes, report, names)
            else:
                _precision_recall(axes, report)
            for number, line in enumerate(axes.lines):
                line.set(color=_COLOURS[number % len(_COLOURS)], marker=_MARKERS[number % len(_MARKERS)])
            axes.grid(color="#888888", alpha=0.25)
            axes.spines[["top", "right"]].set_visible(False)
        labels = [f"{run} (AP {figures['AP']:.3f})" for run, figures in report.overall.items()]
        columns = len(kinds) * (1 if max(map(len, labels)) > _LEGEND_CHARACTERS // 2 else 2)
        wrapped = [fill(label, _LEGEND_CHARACTERS) for label in labels]
        figure.legend(axes.lines, wrapped, loc="outside lower center", ncols=columns, frameon=False)
        yield figure


def _per_symptom(axes: Axes, report: Report, names: Mapping[int, str]) -> None:
    for rows in report.per_symptom.values():
        axes.plot(
            [figures["AP"] for figures in rows.values()], range(len(rows)), linestyle="none", alpha=0.85
        )
        axes.set_yticks(range(len(rows)), [f"{id} {names.get(id, '')}".strip() for id in rows])
    axes.set(xlim=(-0.02, 1.02), xlabel="Average precision", ylabel="Symptom")
    axes.invert_yaxis()


def _precision_recall(axes: Axes, report: Report) -> None:
    for precision in report.precision.values():
        axes.plot(RECALL_LEVELS, precision)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="Recall", ylabel="Interpolated precision")
