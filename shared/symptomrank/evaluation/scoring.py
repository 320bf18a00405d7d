"""From judgments and runs to a report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import isnan
from statistics import fmean

from symptomrank.errors import InputError
from symptomrank.evaluation import checks
from symptomrank.evaluation.labels import Labels, labels_of
from symptomrank.evaluation.report import MEASURES, QUALITY_MEASURES, RECALL_LEVELS, Figures, Report
from symptomrank.evaluation.significance import holm, paired_p_value
from symptomrank.formats.runs import Run
from symptomrank.records import Pairs, Qrel

_CURVE = tuple(f"IPrec@{level}" for level in RECALL_LEVELS)


def evaluate(
    qrels: Iterable[Qrel],
    runs: Sequence[Run],
    trained_on: Mapping[str, Pairs] | None = None,
    also: Iterable[Qrel] | None = None,
) -> Report:
    """Means are over the judged symptoms. `also` is a second set of judgments, for `Report.also`.

    `trained_on` adds, by run name, to the judgments that a run itself says it was trained on.
    """
    labels = labels_of(qrels)
    checks.check_names(runs)
    runs = [replace(run, trained_on={*run.trained_on, *(trained_on or {}).get(run.name, ())}) for run in runs]
    warnings = [*checks.check_judgments(labels), *checks.check_questionnaires(runs, labels)]
    for run in runs:
        warnings += [*checks.check_origin(run, labels), *checks.check_run(run, labels)]
    report = _report({run.name: _score(run, labels) for run in runs}, warnings)
    if also is None:
        return report
    second = evaluate(also, runs)
    more = [f"With the second judgments: {each}" for each in second.warnings if each not in warnings]
    return replace(report, warnings=warnings + more, also=second)


def evaluate_folds(folds: Sequence[tuple[Sequence[Qrel], Sequence[Run]]]) -> Report:
    """Each fold is its held-out judgments, and the same runs by name.

    A symptom's figure is the mean over the folds that have a relevant sentence for it.
    """
    scored: dict[str, dict[int, list[Figures]]] = {}
    warnings: list[str] = []
    for qrels, runs in folds:
        checks.check_names(runs)
        labels = {symptom: judged for symptom, judged in labels_of(qrels).items() if any(judged.values())}
        for run in runs if labels else ():
            warnings += checks.check_origin(run, labels)
            for symptom, figures in _score(run, labels).items():
                scored.setdefault(run.name, {}).setdefault(symptom, []).append(figures)
    if not scored:
        raise InputError("No sentence is judged relevant, so there is nothing to score against.")
    judged = {qrel.symptom for qrels, _ in folds for qrel in qrels}
    if barren := judged - next(iter(scored.values())).keys():
        warnings.append(f"Left out, with no sentence judged relevant: {checks.listed(barren)}.")
    means = {run: {symptom: _mean(rows[symptom]) for symptom in sorted(rows)} for run, rows in scored.items()}
    return _report(means, list(dict.fromkeys(warnings)))


def _report(scored: Mapping[str, Mapping[int, Figures]], warnings: list[str]) -> Report:
    means = {run: _mean(list(rows.values())) for run, rows in scored.items()}
    return Report(
        overall={run: {each: mean[each] for each in MEASURES} for run, mean in means.items()},
        per_symptom={
            run: {symptom: {each: figures[each] for each in MEASURES} for symptom, figures in rows.items()}
            for run, rows in scored.items()
        },
        p_values=_p_values(scored),
        precision={run: [mean[level] for level in _CURVE] for run, mean in means.items()},
        warnings=warnings,
    )


def _p_values(scored: Mapping[str, Mapping[int, Figures]]) -> dict[str, dict[str, Figures]]:
    """One measure's tests, of every pair of runs, are corrected together."""
    p_values: dict[str, dict[str, Figures]] = {run: {} for run in scored}
    pairs = [(one, other) for one, other in combinations(scored, 2) if len(scored[one]) > 1]
    for measure in QUALITY_MEASURES:
        columns = {run: [figures[measure] for figures in rows.values()] for run, rows in scored.items()}
        corrected = holm([paired_p_value(columns[one], columns[other]) for one, other in pairs])
        for (one, other), p_value in zip(pairs, corrected, strict=True):
            p_values[one].setdefault(other, {})[measure] = p_value
            p_values[other].setdefault(one, {})[measure] = p_value
    return p_values


def _mean(rows: Sequence[Figures]) -> Figures:
    return {measure: fmean(figures[measure] for figures in rows) for measure in rows[0]}


def _score(run: Run, labels: Labels) -> dict[int, Figures]:
    import ir_measures

    names = {ir_measures.parse_measure(name): name for name in (*MEASURES, *_CURVE)}
    qrels = {str(symptom): judged for symptom, judged in labels.items()}
    scores = {
        str(symptom): dict(zip(hits, map(float, hits.values()), strict=True))
        for symptom, hits in run.scores.items()
        if hits
    }
    figures: dict[int, Figures] = {symptom: dict.fromkeys(names.values(), 0.0) for symptom in labels}
    for symptom, measure, value in ir_measures.iter_calc(list(names), qrels, scores):
        # trec_eval's interpolated precision is 0/0 where nothing is relevant.
        figures[int(symptom)][names[measure]] = 0.0 if isnan(value) else float(value)
    return figures
