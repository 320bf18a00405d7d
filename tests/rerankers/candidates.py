"""A symptom and candidates, for calling a re-ranker with no index."""

from types import SimpleNamespace

from symptomrank.records import Sentence, Symptom, Training

SLEEP = Symptom(16, "sleep", "Sleep", "How the writer sleeps.", ("I can't sleep", "I sleep all day"), ())
UNTRAINED = SimpleNamespace(training=Training())


def sentences(*texts):
    return [Sentence(f"w_0_{rank}", text, "w") for rank, text in enumerate(texts, 1)]
