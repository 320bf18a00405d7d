from symptomrank.methods.rerankers.bm25 import mean_bm25


def test_a_word_that_most_candidates_have_still_counts_for_them():
    *on_topic, other = mean_bm25(["no sleep", "no Sleep!", "sleep well", "no bus"], ["sleep"])
    assert min(on_topic) > other == 0


def test_candidates_with_no_words_score_nothing():
    assert mean_bm25(["...", "😴"], ["sleep", "?"]).tolist() == [0, 0]
