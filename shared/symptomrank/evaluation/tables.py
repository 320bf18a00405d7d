"""A report as rows of figures: by symptom, for a paper, and for R."""

from collections.abc import Callable, Iterator

from symptomrank.evaluation.report import MEASURES, QUALITY_MEASURES, TEST, Report
from symptomrank.formats.spreadsheet import format_csv
from symptomrank.formats.text_table import Rows
from symptomrank.phrases import printable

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


def symptom_rows(report: Report, text: Callable[[str], str] = printable) -> Rows:
    rows = [
        [*map(text, label), str(symptom), text(run), *(f"{each[symptom][m]:.4f}" for m in MEASURES)]
        for label, part in report.parts()
        for symptom in next(iter(part.per_symptom.values()), ())
        for run, each in part.per_symptom.items()
    ]
    return [[*["Judgments"] * bool(report.also), "Symptom", "Run", *MEASURES], *rows]


def as_latex(report: Report, per_symptom: bool = False) -> str:
    """Needs the booktabs package."""

    def cell(part: Report, run: str, measure: str) -> str:
        figure, beaten = f"{part.overall[run][measure]:.4f}", part.beaten(run, measure)
        best = max(figures[measure] for figures in part.overall.values())
        if measure in QUALITY_MEASURES and len(part.overall) > 1 and figure == f"{best:.4f}":
            figure = rf"\textbf{{{figure}}}"
        return figure + (f"$^{{{beaten}}}$" if beaten else "")

    note = f"% Bold is best. A raised number names a run that this one beats ({TEST}).\n"
    tables = [note * (len(report.overall) > 1) + _tabular(report.rows(_escaped, cell))]
    if per_symptom:
        tables.append(_tabular(symptom_rows(report, _escaped)))
    return "% Needs \\usepackage{booktabs}.\n" + "\n".join(tables)


def as_csv(report: Report, per_symptom: bool = False) -> str:
    """Unrounded. The symptom of a mean is `all`, and its row has the p-values against each other run."""
    tested = list(report.overall) if any(any(part.p_values.values()) for _, part in report.parts()) else []
    tests = [(other, measure) for other in tested for measure in QUALITY_MEASURES]

    def rows() -> Iterator[list[object]]:
        for label, part in report.parts():
            for run, overall in part.overall.items():
                p_values = [part.p_values[run].get(other, {}).get(measure, "") for other, measure in tests]
                yield [*label, run, *["all"] * per_symptom, *overall.values(), *p_values]
                for symptom, figures in part.per_symptom[run].items() if per_symptom else ():
                    yield [*label, run, symptom, *figures.values(), *[""] * len(tests)]

    header = [*["judgments"] * bool(report.also), "run", *["symptom"] * per_symptom, *MEASURES]
    header += [f"p {measure} vs {other}" for other, measure in tests]
    return format_csv(header, rows(), quote_all_text=False)


def _tabular(rows: Rows) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    start = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}"
    return "\n".join([start, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def _escaped(text: str) -> str:
    return printable(text).translate(_LATEX)
