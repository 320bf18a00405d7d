from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.encoders.batches import equal_length_batches, padded_batches, rounded_length
from symptomrank.encoders.bert import BATCH_PIECES


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.integers(1, 12)), st.integers(1, 40), st.sampled_from([equal_length_batches, padded_batches])
)
def test_each_text_runs_once_in_a_batch_that_fits(lengths, tokens, batched):
    batches = list(batched(lengths, tokens))
    assert sorted(row for rows in batches for row in rows) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * max(lengths[row] for row in rows) <= tokens for rows in batches)


def test_only_texts_of_one_rounded_length_share_a_batch():
    assert list(equal_length_batches([3, 33, 3, 3, 36, 4], 100)) == [[1, 4], [5], [0], [2], [3]]


def test_shapes_are_few_so_that_compiled_kernels_stay_small():
    lengths = [length for length in range(2, 257) for _ in range(511)]
    shapes = {
        (len(rows), rounded_length(lengths[rows[0]])) for rows in equal_length_batches(lengths, BATCH_PIECES)
    }
    assert len(shapes) <= 220
    assert max(length for _, length in shapes) == 256
    assert all(length <= rounded_length(length) <= 1.125 * length for length in range(2, 257))


def test_short_texts_make_larger_padded_batches():
    assert list(padded_batches([2, 6, 2, 5, 3, 2], 12)) == [[1, 3], [4, 0, 2, 5]]
