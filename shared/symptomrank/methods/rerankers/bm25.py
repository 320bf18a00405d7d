"""config5: BM25 among the candidates. The paper names no query, so each of the symptom's examples is one."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from rank_bm25 import BM25Plus

from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Scores, Sentence, Symptom


class BM25Reranker(Reranker):
    def provenance(self, snapshot: Snapshot) -> dict[str, str | None]:
        return {"model": "BM25, k1 1.5, b 0.75, IDF log((N + 1) / n)", "query": "the symptom's examples"}

    def score(self, symptom: Symptom, sentences: Sequence[Sentence], snapshot: Snapshot) -> Scores:
        examples = [example.text for example in snapshot.training.examples(symptom)]
        return mean_bm25([sentence.text for sentence in sentences], examples)


def mean_bm25(texts: Sequence[str], queries: Sequence[str]) -> Scores:
    # With delta 0 this is plain BM25 under an IDF that stays positive. BM25Okapi's is zero or less for a word
    # in half of the texts, and among candidates on one topic that is the topic's own word.
    index = BM25Plus([_words(text) for text in texts], delta=0)
    scores = np.zeros(len(texts))
    for word, count in Counter(word for query in queries for word in _words(query)).items():
        if word in index.idf:
            scores += count * index.get_scores([word])
    return scores / len(queries)


def _words(text: str) -> list[str]:
    """No stop list: "I", "no" and "not" matter here."""
    return re.findall(r"\w+", text.lower())
