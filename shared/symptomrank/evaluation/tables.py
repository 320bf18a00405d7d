"""A report as rows of figures: for a terminal, for a paper, and for R."""

from collections.abc import Callable, Iterator

from symptomrank.evaluation.report import MEASURES, QUALITY_MEASURES, SIGNIFICANCE_LEVEL, Report
from symptomrank.formats.spreadsheet import format_csv
from symptomrank.phrases import printable

Rows = list[list[str]]
"""The first is the header."""

TEST = f"paired t-test, two-sided, Holm-corrected, p < {SIGNIFICANCE_LEVEL}"

_LATEX = {
    **{ord(each): f"\\{each}" for each in "&%$#_{}"},
    ord("\\"): r"\textbackslash{}",
    ord("~"): r"\textasciitilde{}",
    ord("^"): r"\textasciicircum{}",
    ord("<"): r"\textless{}",
    ord(">"): r"\textgreater{}",
    ord("|"): r"\textbar{}",
    ord("["): "{[}",
    ord("*"): "{*}",
}


def overall_rows(report: Report) -> Rows:
    def cell(part: Report, run: str, measure: str) -> str:
        beaten = _beaten(part, run, measure)
        return f"{part.overall[run][measure]:.4f}" + (f" >{beaten}" if beaten else "")

    return _overall(report, printable, cell)


def symptom_rows(report: Report, text: Callable[[str], str] = printable) -> Rows:
    rows = [
        [*map(text, label), str(symptom), text(run), *(f"{each[symptom][m]:.4f}" for m in MEASURES)]
        for label, part in _parts(report)
        for symptom in next(iter(part.per_symptom.values()), ())
        for run, each in part.per_symptom.items()
    ]
    return [[*["Judgments"] * bool(report.also), "Symptom", "Run", *MEASURES], *rows]


def as_latex(report: Report, per_symptom: bool = False) -> str:
    """Needs the booktabs package."""

    def cell(part: Report, run: str, measure: str) -> str:
        figure, beaten = f"{part.overall[run][measure]:.4f}", _beaten(part, run, measure)
        best = max(figures[measure] for figures in part.overall.values())
        if measure in QUALITY_MEASURES and len(part.overall) > 1 and figure == f"{best:.4f}":
            figure = rf"\textbf{{{figure}}}"
        return figure + (f"$^{{{beaten}}}$" if beaten else "")

    note = f"% Bold is best. A raised number names a run that this one beats ({TEST}).\n"
    tables = [note * (len(report.overall) > 1) + _tabular(_overall(report, _escaped, cell))]
    if per_symptom:
        tables.append(_tabular(symptom_rows(report, _escaped)))
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(tables)


def as_csv(report: Report, per_symptom: bool = False) -> str:
    """Unrounded. The symptom of a mean is `all`, and its row has the p-values against each other run."""
    tested = list(report.overall) if any(any(part.p_values.values()) for _, part in _parts(report)) else []
    tests = [(other, measure) for other in tested for measure in QUALITY_MEASURES]

    def rows() -> Iterator[list[object]]:
        for label, part in _parts(report):
            for run, overall in part.overall.items():
                p_values = [part.p_values[run].get(other, {}).get(measure, "") for other, measure in tests]
                yield [*label, run, *["all"] * per_symptom, *overall.values(), *p_values]
                for symptom, figures in part.per_symptom[run].items() if per_symptom else ():
                    yield [*label, run, symptom, *figures.values(), *[""] * len(tests)]

    header = [*["judgments"] * bool(report.also), "run", *["symptom"] * per_symptom, *MEASURES]
    header += [f"p {measure} vs {other}" for other, measure in tests]
    return format_csv(header, rows(), quote_all_text=False)


def _parts(report: Report) -> list[tuple[list[str], Report]]:
    """Each set of judgments, with the cell that names it if there are two."""
    if not report.also:
        return [([], report)]
    return [([report.judgments or "first"], report), ([report.also.judgments or "second"], report.also)]


def _overall(report: Report, text: Callable[[str], str], cell: Callable[[Report, str, str], str]) -> Rows:
    rows = [
        [*map(text, label), str(number), text(run), *(cell(part, run, measure) for measure in MEASURES)]
        for label, part in _parts(report)
        for number, run in enumerate(part.overall, 1)
    ]
    return [[*["Judgments"] * bool(report.also), text("#"), "Run", *MEASURES], *rows]


def _beaten(report: Report, run: str, measure: str) -> str:
    beaten = report.beats(run, measure)
    return ",".join(str(number) for number, other in enumerate(report.overall, 1) if other in beaten)


def _tabular(rows: Rows) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    start = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    return "\n".join([start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX)
