from types import SimpleNamespace

import numpy as np

from symptomrank.methods.rerankers.ensemble import EnsembleReranker


def test_the_second_encoder_reorders_only_the_best_of_tuned_and_the_rest_keep_their_order():
    random = np.random.default_rng(0)
    tuned, second = random.normal(size=2000), random.normal(-50, 1, 2000)
    scorer = SimpleNamespace(tuned=lambda _, rows: tuned[rows], second=lambda _, rows: second[rows])
    order = np.argsort(-EnsembleReranker.score_with(scorer, None, list(range(2000)))).tolist()
    before = np.argsort(-tuned).tolist()
    assert order[:500] == sorted(before[:500], key=lambda row: -tuned[row] - second[row])
    assert order[500:] == before[500:]
