"""Likely hits first: a cheap guess at which sentences could reach a symptom's top 1000.

A ridge regression on words imitates the learned scores, and is fitted again as its own picks are embedded.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import Ridge

from symptomrank.folder import BACKGROUND_SIZE, Folder
from symptomrank.learning import heads
from symptomrank.records import Sentence, Vectors
from symptomrank.text import digest, is_first_person
from symptomrank_indexer.word_features import word_features

_SHARE = 0.05
_MEMORY = 60_000


class Triage:
    """`pick` and `on_stored` are the ingest loop's hooks."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._lowest = np.full(BACKGROUND_SIZE, np.iinfo(np.int64).max)
        background = folder.background()
        self._sentences, self._vectors = list(background.sentences), [background.vectors]
        self._fitted_on = 0
        self._model: Ridge | None = None

    def pick(self, sentences: Sequence[Sentence]) -> list[bool]:
        points = np.array([digest(sentence.id) for sentence in sentences], np.int64)
        self._lowest = np.union1d(self._lowest, points)[:BACKGROUND_SIZE]
        if len(self._sentences) >= max(BACKGROUND_SIZE, 2 * self._fitted_on):
            self._fit()
        if self._model is None or not sentences:
            return [True] * len(sentences)
        promise = self._model.predict(word_features([sentence.text for sentence in sentences])).max(axis=1)
        return list((promise >= np.quantile(promise, 1 - _SHARE)) | (points <= self._lowest[-1]))

    def on_stored(self, sentences: Sequence[Sentence], vectors: Vectors) -> None:
        if len(self._sentences) < _MEMORY:
            self._sentences.extend(sentences)
            self._vectors.append(vectors)

    def _fit(self) -> None:
        folder, sentences, vectors = self._folder, self._sentences, np.concatenate(self._vectors)
        symptoms, sample = folder.questionnaire.symptoms, slice(BACKGROUND_SIZE)
        design = heads.design(symptoms, folder.training().judgments, sentences[sample], vectors[sample], folder.embed)
        fitted = [heads.fit_head(design, symptom) for symptom in symptoms]
        texts = [sentence.text for sentence in sentences]
        scores = vectors @ np.array([head.vector for head in fitted]).T
        scores += np.outer([is_first_person(text) for text in texts], [head.prior for head in fitted])
        scores = (scores - scores[sample].mean(axis=0)) / scores[sample].std(axis=0)
        self._model, self._fitted_on = Ridge(alpha=0.3).fit(word_features(texts), scores), len(texts)
