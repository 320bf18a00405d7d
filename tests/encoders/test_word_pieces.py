import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.encoders.default_model import default_model
from symptomrank.encoders.word_pieces import WordPieces

PARTS = [
    "sleep",
    "lessness",
    " ",
    "  \n",
    "睡",
    "é",
    "\u0301",
    "😀",
    "...",
    "[SEP]",
    "qz" * 49,
    "\x00",
    "I'm ",
]


@pytest.fixture(scope="module")
def pieces():
    return WordPieces(default_model())


def test_pieces_are_those_of_sentence_transformers(pieces, reference, texts):
    assert pieces(texts) == reference.tokenizer(texts, truncation=True, max_length=256)["input_ids"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(PARTS), st.integers(1, 150)), max_size=10), st.integers(1, 2000))
def test_reading_only_the_start_of_a_text_changes_nothing(pieces, reference, runs, cut):
    text = "".join(part * times for part, times in runs)
    assert pieces([text], cut) == reference.tokenizer([text], truncation=True, max_length=256)["input_ids"]


def test_a_cut_inside_an_overlong_word_changes_nothing(pieces):
    text = "a " * 240 + "qz" * 60
    assert pieces([text], cut=570) == pieces([text])


def test_the_far_end_of_a_long_text_is_never_read(pieces):
    start = "I lie awake. " * 1000
    assert pieces([start + "\ud800"]) == pieces([start])  # The tokenizer raises on a lone surrogate.
