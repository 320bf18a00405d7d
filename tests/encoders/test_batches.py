from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.encoders.batches import equal_length_batches, padded_batches


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 12)), st.integers(1, 40), st.sampled_from([equal_length_batches, padded_batches])
)
def test_each_text_runs_once_in_a_batch_that_fits(lengths, tokens, batched):
    batches = list(batched(lengths, tokens))
    assert sorted(row for rows in batches for row in rows) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * max(lengths[row] for row in rows) <= tokens for rows in batches)


def test_only_texts_of_one_length_share_an_unpadded_batch():
    assert list(equal_length_batches([3, 5, 3, 3, 5], 10)) == [[1, 4], [0, 2, 3]]


def test_short_texts_make_larger_padded_batches():
    assert list(padded_batches([2, 6, 2, 5, 3, 2], 12)) == [[1, 3], [4, 0, 2, 5]]
