"""Plays an assessor who counts, with a collection's qrels as the verdicts, and checks the intervals against the truth.

An unjudged sentence is not relevant. The uniform sample has as many verdicts, and Wilson's interval.

python -m benchmarks.counting DATA    # a folder in which the collection is indexed
python -m benchmarks.counting         # made-up rankings that can't see some relevant sentences
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from benchmarks.corpora import PRACTICE
from symptomrank import Workspace, read_qrels
from symptomrank.judging.counting.design import Counts, draw
from symptomrank.judging.counting.estimator import Estimator, Label, Mask
from symptomrank.judging.counting.figures import Interval

GROUPS = 3

Trial = tuple[Interval, int]
"""An estimate, and the truth."""
Ranked = tuple[Mask, Counts]
"""Down a ranking: whether each sentence is relevant, and its writer's group."""


def _judged(relevant: Mask, verdicts: int, seed: int) -> tuple[Estimator, Counts]:
    sizes, places, strata = draw(len(relevant), seed)
    labels = np.where(np.arange(len(places)) < verdicts, relevant[places], Label.UNJUDGED)
    return Estimator(sizes, strata, labels), places


def stratified(ranked: Ranked, verdicts: int, seed: int, by_group: bool = False) -> Iterator[Trial]:
    relevant, groups = ranked
    estimator, places = _judged(relevant, verdicts, seed)
    groups = groups * by_group
    for group, totals in enumerate(estimator.by_group(groups[places])):
        yield totals.figures().relevant, int(relevant[groups == group].sum())


def uniform(ranked: Ranked, verdicts: int, seed: int) -> Iterator[Trial]:
    relevant = ranked[0]
    found = int(np.random.default_rng(seed).choice(relevant, verdicts, replace=False).sum())
    rates = found / verdicts, *binomtest(found, verdicts).proportion_ci(method="wilson")
    yield Interval(*(rate * len(relevant) for rate in rates)), int(relevant.sum())


def summary(trials: Iterable[Trial]) -> tuple[float, float, float]:
    """The coverage, the root mean square of the relative error, and the median width."""
    estimate, low, high, truth = np.array([(i.estimate, i.low, i.high, truth) for i, truth in trials]).T
    errors = (estimate - truth) / np.maximum(truth, 1)
    return np.mean((low <= truth) & (truth <= high)), np.sqrt(np.mean(errors**2)), np.median(high - low)


def spoiled(ranked: Ranked, share: float, seed: int) -> Ranked:
    """That share of the sentences change places at random."""
    rng, order = np.random.default_rng(seed), np.arange(len(ranked[0]))
    moved = np.flatnonzero(rng.random(len(order)) < share)
    order[moved] = rng.permutation(moved)
    return ranked[0][order], ranked[1][order]


def synthetic(seed: int, unseen: float = 0) -> Ranked:
    """30,000 sentences in three groups. About 55 near the top are relevant.

    More lie anywhere, as if the ranking could not see them. `unseen` is their share of all that are relevant.
    """
    rng = np.random.default_rng(seed)
    rates = 1 / (1 + (np.arange(30_000) / 32) ** 1.8)
    rates += rates.mean() * unseen / (1 - unseen)
    return rng.random(len(rates)) < rates, rng.integers(GROUPS, size=len(rates))


def tail_table(seeds: int) -> Iterator[str]:
    yield "| Unseen | Coverage | Coverage with no model |\n|---|---|---|"
    for unseen in 0, 0.25, 0.5, 0.75:
        modelled, free = [], []
        for seed in range(seeds):
            relevant = synthetic(seeds + seed, unseen)[0]
            estimator, places = _judged(relevant, 400, seed)
            everything, truth = np.ones(len(places), bool), int(relevant.sum())
            modelled.append((estimator.totals(everything).figures().relevant, truth))
            free.append((estimator.model_free(everything), truth))
        yield f"| {unseen:.0%} | {summary(modelled)[0]:.0%} | {summary(free)[0]:.0%} |"


def read(data: Path, qrels: Path, method: str) -> list[Ranked]:
    relevant = {(qrel.symptom, qrel.id) for qrel in read_qrels(qrels) if qrel.relevant}
    lists = []
    with Workspace(data=data) as workspace:
        for ranking in workspace.rankings(method, limit="all"):
            sentences = [hit.sentence for hit in ranking.hits]
            writers = np.unique([each.writer for each in sentences], return_inverse=True)[1]
            lists.append(
                (
                    np.array([(ranking.symptom.id, each.id) in relevant for each in sentences]),
                    writers % GROUPS,
                )
            )
    return lists


def table(lists: Sequence[Ranked], seeds: int) -> Iterator[str]:
    cases = {
        "Uniform sample, 400 verdicts": lambda ranked, seed: uniform(ranked, 400, seed),
        "400 verdicts": lambda ranked, seed: stratified(ranked, 400, seed),
        "400 verdicts, each of three groups": lambda ranked, seed: stratified(ranked, 400, seed, True),
        "Stopped at 100": lambda ranked, seed: stratified(ranked, 100, seed),
        "Half of the ranking shuffled": lambda ranked, seed: stratified(
            spoiled(ranked, 0.5, seed), 400, seed
        ),
        "All of it shuffled": lambda ranked, seed: stratified(spoiled(ranked, 1, seed), 400, seed),
        "The ranking upside down": lambda ranked, seed: stratified(
            (ranked[0][::-1], ranked[1][::-1]), 400, seed
        ),
    }
    yield "| Count | Coverage | Relative error | Median width |\n|---|---|---|---|"
    for name, case in cases.items():
        trials = (trial for seed, ranked in enumerate(list(lists) * seeds) for trial in case(ranked, seed))
        yield "| {} | {:.1%} | {:.2f} | {:,.0f} |".format(name, *summary(trials))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--qrels", type=Path, default=PRACTICE / "test-qrels.csv")
    parser.add_argument("--method", default="learned")
    parser.add_argument("--seeds", type=int, default=20, help="how many samples for each symptom")
    args = parser.parse_args()
    for line in table(read(args.data, args.qrels, args.method), args.seeds) if args.data else tail_table(400):
        print(line, flush=True)


if __name__ == "__main__":
    main()
