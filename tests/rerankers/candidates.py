"""A symptom and first-stage hits, for calling a re-ranker with no index."""

from symptomrank.records import Hit, Sentence, Symptom

SLEEP = Symptom(16, "sleep", "Sleep", "How the writer sleeps.", ("I can't sleep", "I sleep all day"), ())


def hits(*texts):
    return [Hit(rank, -rank, Sentence(f"w_0_{rank}", text, "w"), rank) for rank, text in enumerate(texts, 1)]
