import json
import random

import ir_measures
import pytest
from scipy.stats import ttest_rel

from symptomrank import Run, evaluate, read_qrels, read_run
from symptomrank.errors import InputError
from symptomrank.evaluation import MEASURES, evaluate_folds, misses
from symptomrank.evaluation.significance import holm, paired_p_value
from symptomrank.questionnaires import load_questionnaire
from symptomrank.records import Qrel, Sentence

QRELS = [Qrel(1, "a", True), Qrel(1, "b", False), Qrel(2, "c", True)]
PERFECT = {1: {"a": 2.0, "b": 1.0}, 2: {"c": 1.0}}


def test_a_printed_report_is_the_table_and_its_warnings():
    header, row, warning = str(evaluate(QRELS, [Run("mine", PERFECT)], {"mine": {(1, "a")}})).splitlines()
    assert header.split() == ["#", "Run", *MEASURES] and row.split()[:3] == ["1", "mine", "1.0000"]
    assert warning.startswith("Warning: Leakage")


def random_case(seed):
    """Runs full of ties, some past 1000 sentences, that omit and add symptoms."""
    rng = random.Random(seed)
    ids = [f"w_{n}_0" for n in range(1200)]
    qrels = [Qrel(s, id, rng.random() < s / 12) for s in range(8) for id in rng.sample(ids, 150)]

    def scores():
        return {id: float(rng.randrange(20)) for id in rng.sample(ids, rng.choice([3, 200, 1100]))}

    return qrels, [Run(name, {s: scores() for s in rng.sample(range(10), 8)}) for name in "xy"]


@pytest.mark.parametrize("seed", range(5))
def test_figures_equal_those_of_ir_measures(seed):
    qrels, runs = random_case(seed)
    report = evaluate(qrels, runs)
    measures = [ir_measures.parse_measure(name) for name in MEASURES]
    judged = [ir_measures.Qrel(str(symptom), id, int(relevant)) for symptom, id, relevant in qrels]
    for run in runs:
        overall, rows = ir_measures.calc(measures, judged, {str(s): hits for s, hits in run.scores.items()})
        assert report.overall[run.name] == pytest.approx({str(m): value for m, value in overall.items()})
        assert all(report.per_symptom[run.name][int(s)][str(m)] == value for s, m, value in rows)
    json.dumps([report.document(), report.precision], allow_nan=False)


def test_p_values_equal_those_of_scipy():
    report = evaluate(*random_case(0))
    for measure, p_value in report.p_values["x"]["y"].items():
        x, y = ([row[measure] for row in report.per_symptom[run].values()] for run in "xy")
        assert p_value == pytest.approx(ttest_rel(x, y).pvalue)


def test_p_values_of_three_runs_are_corrected_together():
    qrels, runs = random_case(0)
    report = evaluate(
        qrels, [*runs, Run("z", {s: {q.id: q.relevant for q in qrels if q.symptom == s} for s in range(8)})]
    )
    pairs = "xy", "xz", "yz"
    ap = {run: [row["AP"] for row in rows.values()] for run, rows in report.per_symptom.items()}
    raw = [paired_p_value(ap[one], ap[other]) for one, other in pairs]
    assert [report.p_values[other][one]["AP"] for one, other in pairs] == holm(raw) != raw
    assert holm([0.04, 0.01, 0.03, 0.5, 0.6]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def test_only_a_better_run_beats_another():
    poor = Run("poor", {1: {"b": 1.0}, 2: {"z": 1.0}})
    report = evaluate(QRELS, [Run("good", PERFECT), Run("twin", PERFECT), poor])
    assert report.p_values["good"]["twin"]["AP"] == 1
    assert (report.beats("good", "AP"), report.beats("poor", "AP")) == (["poor"], [])


def test_one_symptom_allows_no_significance_test():
    assert evaluate(QRELS[:2], [Run("x", PERFECT), Run("y", PERFECT)]).p_values == {"x": {}, "y": {}}


def test_ties_break_as_in_trec_eval(cases):
    report = evaluate(read_qrels(cases / "qrels-trec.txt"), [read_run(cases / "tied.run")])
    assert report.overall["tied"]["AP"] == pytest.approx(0.7917, abs=5e-5)
    assert not report.warnings


def test_an_omitted_symptom_scores_zero_with_a_warning(cases):
    report = evaluate(read_qrels(cases / "qrels-trec.txt"), [read_run(cases / "one-symptom.run")])
    assert report.overall["partial"]["AP"] == 0.5
    assert report.warnings == ["partial omits the judged symptom 1, and scores 0 there."]


@pytest.mark.parametrize(
    ("qrels", "scores", "warning"),
    [
        (QRELS, PERFECT | {2: {}}, "omits the judged symptom 2"),
        (QRELS, PERFECT | {3: {"a": 1.0}}, "not scored on symptom 3"),
        (QRELS, {1: {"A": 1.0}, 2: {"C": 1.0}}, "None of the sentences"),
        (QRELS, PERFECT | {2: {str(n): 1.0 for n in range(1001)}}, "over 1000 sentences for symptom 2"),
        ([*QRELS[:2], Qrel(2, "c", False)], PERFECT, "No sentence is judged relevant for symptom 2"),
    ],
)
def test_a_figure_that_could_mislead_comes_with_a_warning(qrels, scores, warning):
    (given,) = evaluate(qrels, [Run("x", scores)]).warnings
    assert warning in given


@pytest.mark.parametrize(
    ("qrels", "runs", "cause"),
    [
        ([], [Run("x", PERFECT)], "no judgments"),
        (QRELS, [Run("x", {})], "share no symptom"),
        (QRELS, [Run("x", PERFECT)] * 2, "Two runs are named x"),
    ],
)
def test_a_meaningless_evaluation_is_refused(qrels, runs, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(qrels, runs)


def test_leakage_is_counted_for_the_run_that_has_it():
    trained_on = {"x": {(1, "a"), (1, "b"), (1, "c")}, "y": {(2, "a"), (3, "c")}}
    (warning,) = evaluate(QRELS, [Run("x", PERFECT), Run("y", PERFECT)], trained_on).warnings
    assert "x was trained on 2 of these 3 judgments" in warning


@pytest.mark.parametrize(
    ("qrels", "run", "measure", "figure"),
    [
        ("graded", "plain", "nDCG@1000", 0.7967),
        ("comment", "plain", "AP", 1),
        ("plain", "extra-fields", "AP", 1),
    ],
)
def test_it_reads_what_trec_eval_reads(cases, qrels, run, measure, figure):
    report = evaluate(read_qrels(cases / f"scoring/{qrels}.qrels"), [read_run(cases / f"scoring/{run}.run")])
    (figures,) = report.overall.values()
    assert figures[measure] == pytest.approx(figure, abs=5e-5) and not report.warnings


def test_scores_that_tie_only_as_float32_are_called_out(cases):
    report = evaluate(
        read_qrels(cases / "scoring/plain.qrels"), [read_run(cases / "scoring/close-scores.run")]
    )
    assert "tie as float32" in report.warnings[0]


@pytest.mark.parametrize("ranked", ["bdi-ii", "adhd"])
@pytest.mark.parametrize("judged", ["bdi-ii", "adhd"])
@pytest.mark.parametrize("has_provenance", [True, False])
def test_judgments_of_another_questionnaire_are_called_out(ranked, judged, has_provenance):
    qrels = [Qrel(symptom.id, "a", True) for symptom in load_questionnaire(judged).symptoms]
    scores = {symptom.id: {"a": 1.0} for symptom in load_questionnaire(ranked).symptoms}
    run = Run("x", scores, {"questionnaire": {"name": ranked}} if has_provenance else {})
    assert ("different questionnaires" in str(evaluate(qrels, [run]).warnings)) == (ranked != judged)


def test_a_run_brings_its_own_training_judgments_and_completeness():
    incomplete, leaking = evaluate(QRELS, [Run("x", PERFECT, {}, {(1, "a")}, complete=False)]).warnings
    assert "unfinished index" in incomplete and "trained on 1 of these 3" in leaking


def test_second_judgments_are_scored_as_if_alone():
    strict = [Qrel(1, "a", False), Qrel(1, "b", True), Qrel(2, "c", False)]
    report = evaluate(QRELS, [Run("x", PERFECT)], also=strict)
    assert (report.overall["x"]["AP"], report.document()["x"]["also"]["AP"]) == (1, 0.25)
    assert report.warnings[0].startswith("With the second judgments: No sentence is judged relevant")


def test_a_symptom_is_averaged_over_the_folds_that_can_score_it():
    first = [Qrel(1, "a", True), Qrel(2, "b", False), Qrel(3, "b", False)], [Run("x", PERFECT)]
    second = [Qrel(1, "b", True), Qrel(2, "c", True)], [Run("x", {1: PERFECT[1]})]
    report = evaluate_folds([first, second, ([], [Run("x", {})])])
    assert {symptom: row["AP"] for symptom, row in report.per_symptom["x"].items()} == {1: 0.75, 2: 0}
    assert report.warnings == ["Left out, with no sentence judged relevant: symptom 3."]


def test_misses_are_what_keeps_a_run_from_being_perfect():
    assert misses(QRELS, Run("x", PERFECT)) == []
    run = Run("x", {1: {"b": 2.0, "a": 1.0}, 2: {"z": 1.0}})
    assert misses(QRELS, run, lambda ids: [Sentence("a", "I cry.")]) == [
        (1, "missed", 2, "a", "I cry."),
        (1, "wrong", 1, "b", None),
        (2, "missed", None, "c", None),
        (2, "unjudged", 1, "z", None),
    ]
