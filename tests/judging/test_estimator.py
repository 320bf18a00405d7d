import numpy as np
import pytest

from benchmarks.counting import spoiled, stratified, summary, synthetic, uniform
from symptomrank.judging.counting.design import draw
from symptomrank.judging.counting.estimator import Estimator, Label

SENTENCES = 30_000


def trials(count, case):
    return summary(trial for seed in range(count) for trial in case(synthetic(seed), seed))


@pytest.mark.parametrize("sentences", [1, 26, 33, 1000, 17_000_000])
def test_a_design_draws_each_place_once_and_from_its_own_stratum(sentences):
    sizes, places, strata = draw(sentences, 0)
    assert sizes.sum() == sentences and len(set(places)) == len(places) == min(sentences, 40_000)
    assert (np.searchsorted(np.cumsum(sizes), places, side="right") == strata).all()
    assert len(set(strata[:400])) == len(sizes)


@pytest.mark.parametrize("top", [0, 25, 12_800])
def test_a_sample_of_the_rest_is_cut_where_the_ranking_would_be(top):
    sizes, places, strata = draw(17_000_000, 0, top=top, rest=50_000)
    assert sizes.sum() == 17_000_000 and len(set(places)) == len(places)
    assert set(strata) == set(range(len(sizes)))
    ranks = np.where(places < top, places, top + (places - top) * (17_000_000 - top) // 50_000)
    deep = ranks >= max(top, 12_800)
    assert (np.searchsorted(np.cumsum(sizes), ranks, side="right") == strata)[deep].all()


def test_intervals_still_cover_when_the_lower_strata_are_cut_from_a_sample():
    def case(ranked, seed):
        relevant, rng = ranked[0], np.random.default_rng(seed)
        listed = np.r_[:100, np.sort(rng.choice(np.arange(100, SENTENCES), 6000, replace=False))]
        sizes, places, strata = draw(SENTENCES, seed, top=100, rest=6000)
        labels = np.where(np.arange(len(places)) < 400, relevant[listed[places]], Label.UNJUDGED)
        yield Estimator(sizes, strata, labels).totals(strata >= 0).figures().relevant, relevant.sum()

    assert trials(40, case)[0] >= 0.93


def test_intervals_cover_the_truth_at_a_third_of_a_uniform_samples_error_and_width():
    coverage, error, width = trials(60, lambda each, seed: stratified(each, 400, seed))
    _, uniform_error, uniform_width = trials(500, lambda each, seed: uniform(each, 400, seed))
    assert coverage >= 0.93 and error < uniform_error / 3 and width < uniform_width / 3


@pytest.mark.parametrize(
    "case",
    [
        lambda each, seed: stratified(each, 400, seed, by_group=True),
        lambda each, seed: stratified(each, 100, seed),
        lambda each, seed: stratified(spoiled(each, 1, seed), 400, seed),
    ],
    ids=["by group", "stopped early", "shuffled ranking"],
)
def test_coverage_holds_in_harder_cases(case):
    assert trials(30, case)[0] >= 0.93


def test_coverage_holds_for_groups_that_differ_greatly():
    def unequal(seed):
        rng = np.random.default_rng(seed)
        groups = rng.integers(3, size=SENTENCES)
        odds = (40 / np.arange(1, SENTENCES + 1)) ** 1.5 * np.array([3, 0.5, 0.05])[groups]
        return rng.random(SENTENCES) < odds / (1 + odds), groups

    assert (
        summary(each for seed in range(30) for each in stratified(unequal(seed), 400, seed, True))[0] >= 0.93
    )


def test_a_sample_that_is_all_judged_gives_the_truth():
    sizes, places, strata = draw(200, 0)
    labels = np.select([places < 10, places < 14], [Label.PRESENT, Label.DENIED], Label.NOT_RELEVANT)
    estimator, even = Estimator(sizes, strata, labels), places % 2 == 0
    figures = estimator.totals(even).figures()
    assert (figures.sentences, figures.relevant.low, figures.relevant.high) == (100, 7, 7)
    assert (figures.present.low, figures.present_rate.high) == (5, 0.05)
    assert estimator.model_free(even) == figures.relevant and estimator.narrowing(even) is None


def test_more_verdicts_are_forecast_to_narrow_the_interval_about_as_they_do():
    def estimator(seed, verdicts):
        sizes, places, strata = draw(SENTENCES, seed, kept=2000)
        return Estimator(sizes, strata, np.where(np.arange(2000) < verdicts, synthetic(seed)[0][places], -1))

    everything, errors = np.ones(2000, bool), []
    for seed in range(4):
        now, later = (estimator(seed, n).totals(everything).figures().relevant.width for n in (100, 200))
        errors.append(estimator(seed, 100).narrowing(everything) - later / now)
    assert abs(np.median(errors)) < 0.2
