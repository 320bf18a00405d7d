"""From judgments and runs to a report."""

from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from statistics import fmean
from typing import TYPE_CHECKING

from symptomrank.errors import InputError
from symptomrank.evaluation.checks import Labels, check_judgments, check_run
from symptomrank.evaluation.leakage import Pairs
from symptomrank.evaluation.report import MEASURES, QUALITY_MEASURES, RECALL_LEVELS, Figures, Report
from symptomrank.evaluation.significance import paired_p_value
from symptomrank.records import Qrel

if TYPE_CHECKING:
    from symptomrank.formats.runs import Run

_CURVE = tuple(f"IPrec@{level}" for level in RECALL_LEVELS)


def evaluate(
    qrels: Iterable[Qrel], runs: Sequence["Run"], trained_on: Mapping[str, Pairs] | None = None
) -> Report:
    """Means are over the judged symptoms. `trained_on` holds, by run name, the judgments behind a run."""
    labels: Labels = {}
    for symptom, id, relevant in sorted(qrels):
        labels.setdefault(symptom, {})[id] = int(relevant)
    warnings = list(check_judgments(labels))
    scored: dict[str, dict[int, Figures]] = {}
    for run in runs:
        if run.name in scored:
            raise InputError(f"Two runs are named {run.name}. Give each its own name.")
        warnings += check_run(run, labels, (trained_on or {}).get(run.name) or set())
        scored[run.name] = _score(run, labels)

    def column(run: str, measure: str) -> list[float]:
        return [figures[measure] for figures in scored[run].values()]

    def p_values(one: str, other: str) -> Figures:
        return {each: paired_p_value(column(one, each), column(other, each)) for each in QUALITY_MEASURES}

    return Report(
        overall={run: {each: fmean(column(run, each)) for each in MEASURES} for run in scored},
        per_symptom={
            run: {symptom: {each: figures[each] for each in MEASURES} for symptom, figures in rows.items()}
            for run, rows in scored.items()
        },
        p_values={
            run: {other: p_values(run, other) for other in scored if other != run and len(labels) > 1}
            for run in scored
        },
        precision={run: [fmean(column(run, level)) for level in _CURVE] for run in scored},
        warnings=warnings,
    )


def _score(run: "Run", labels: Labels) -> dict[int, Figures]:
    import ir_measures

    names = {ir_measures.parse_measure(name): name for name in (*MEASURES, *_CURVE)}
    qrels = {str(symptom): judged for symptom, judged in labels.items()}
    scores = {str(symptom): hits for symptom, hits in run.scores.items() if hits}
    figures: dict[int, Figures] = {symptom: {} for symptom in labels}
    for symptom, measure, value in ir_measures.iter_calc(list(names), qrels, scores):
        # trec_eval's interpolated precision is 0/0 where nothing is relevant.
        figures[int(symptom)][names[measure]] = 0.0 if isnan(value) else float(value)
    return figures
