from hypothesis import given, settings
from hypothesis import strategies as st

from symptomrank.judging import fold
from symptomrank.records import Hit, Sentence


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "A", "b", "c"])))
def test_folding_shows_each_text_at_its_best_rank_and_loses_no_hit(texts):
    hits = [Hit(rank, -rank, Sentence(f"w_0_{rank}", text), rank) for rank, text in enumerate(texts, 1)]
    passages = fold(hits)
    assert [each.hit.sentence.text for each in passages] == list(dict.fromkeys(texts))
    for each in passages:
        assert [each.hit, *each.copies] == [
            hit for hit in hits if hit.sentence.text == each.hit.sentence.text
        ]
