import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from symptomrank.judging.agreement import measure, resolve
from symptomrank.ledger.verdicts import Verdict


def verdicts(*labels):
    """One string for each assessor, with a 1, a 0 or a dot for each sentence."""
    return [
        Verdict(f"assessor {who}", 1, f"w_0_{place}", label == "1", "evaluate")
        for who, row in enumerate(labels)
        for place, label in enumerate(row)
        if label != "."
    ]


def test_a_tie_is_no_majority_and_unanimity_is_among_those_who_judged():
    given = verdicts("11110", "1100.", "10.0.")
    assert [qrel.relevant for qrel in resolve(given, "majority")] == [True, True, False, False, False]
    assert [qrel.relevant for qrel in resolve(given, "unanimity")] == [True, False, False, False, False]
    assert resolve(verdicts("1", "."), "unanimity")[0].relevant


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text("01", min_size=12, max_size=12), st.text("01", min_size=12, max_size=12))
def test_kappa_is_scikit_learns(one, other):
    one, other = f"{one}01", f"{other}01"
    assert measure(1, verdicts(one, other)).kappa == pytest.approx(cohen_kappa_score(list(one), list(other)))


def test_alpha_follows_from_the_coincidence_matrix():
    # 20 values, 6 of them ones, and 4 disagreeing pairs: 1 - 19 * 4 / (6 * 14).
    found = measure(1, verdicts("0100000010", "1110010000"))
    assert (found.alpha, found.unanimous) == (pytest.approx(2 / 21), 0.6)


def test_sentences_with_one_assessor_do_not_count_toward_agreement():
    found = measure(1, verdicts("101.", "10.0", "1..."))
    assert (found.assessors, found.evaluate, found.shared, found.kappa, found.alpha) == (3, 7, 2, 1, 1)


@pytest.mark.parametrize("labels", [("10",), ("11", "11"), ("1.", ".0")])
def test_agreement_is_none_where_it_is_undefined(labels):
    found = measure(1, verdicts(*labels))
    assert (found.kappa, found.alpha) == (None, None)
