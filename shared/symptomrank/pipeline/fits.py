"""Centroids and heads as named points. Each is kept under a hash of what it came from, and made when missing."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import CorpusReader
from symptomrank.errors import NotReadyError
from symptomrank.language.first_person import preprocess
from symptomrank.learning import heads
from symptomrank.learning.heads import Design
from symptomrank.pipeline.request import Snapshot
from symptomrank.records import Head, Symptom
from symptomrank.text import digest


class Fits:
    def __init__(self, corpus: CorpusReader, embedding: Embedding) -> None:
        self._corpus = corpus
        self._embedding = embedding
        self._design: tuple[str, Design] | None = None
        self._designing = Lock()

    def centroids(
        self, symptoms: Sequence[Symptom], snapshot: Snapshot, preprocessed: bool = False
    ) -> list[Head]:
        """A centroid is a head with no bias, prior or feedback."""

        def fit(symptom: Symptom) -> Head:
            examples = snapshot.training.examples(symptom)
            if preprocessed:
                examples = [each._replace(text=text) for each in examples if (text := preprocess(each.text))]
            if not examples:
                raise NotReadyError(
                    f"Preprocessing keeps only first-person examples, and symptom {symptom.id} has none. "
                    "Add or judge some."
                )
            mean = self._embedding.embed(examples).mean(axis=0)
            return Head(mean / np.linalg.norm(mean))

        kind = "preprocessed-centroid" if preprocessed else "centroid"
        return self._kept(kind, self._key(snapshot), symptoms, snapshot, fit)

    def heads(self, symptoms: Sequence[Symptom], snapshot: Snapshot) -> list[Head]:
        sentences, vectors, sample = snapshot.background()
        key = f"{self._key(snapshot)} {sample} {heads.RECIPE}"

        def fit(symptom: Symptom) -> Head:
            with self._designing:
                if self._design is None or self._design[0] != key:
                    labelled = snapshot.questionnaire.symptoms, snapshot.training.judgments
                    self._design = key, heads.design(*labelled, sentences, vectors, self._embedding.embed)
                design = self._design[1]
            return heads.fit_head(design, symptom)

        return self._kept("head", key, symptoms, snapshot, fit)

    def _key(self, snapshot: Snapshot) -> str:
        return f"{snapshot.questionnaire.digest} {snapshot.training.digest} {self._embedding.spec}"

    def _kept(
        self,
        kind: str,
        key: str,
        symptoms: Sequence[Symptom],
        snapshot: Snapshot,
        fit: Callable[[Symptom], Head],
    ) -> list[Head]:
        store = self._corpus.store
        names = [f"{snapshot.questionnaire.name}/{symptom.id}/{kind}" for symptom in symptoms]
        kept = {
            point.payload["name"]: Head(np.asarray(point.vector), *point.payload["terms"])
            for point in store.retrieve("fits", [digest(name) for name in names], vectors=True)
            if point.payload["key"] == key
        }
        made = {name: fit(symptom) for name, symptom in zip(names, symptoms, strict=True) if name not in kept}
        if made and self._corpus.forgotten() == snapshot.forgotten:  # or they would outlast an erasure
            store.upsert(
                "fits",
                [digest(name) for name in made],
                np.stack([head.vector for head in made.values()]),
                [
                    {"name": name, "key": key, "terms": list(map(float, head[1:]))}
                    for name, head in made.items()
                ],
            )
        return [(kept | made)[name] for name in names]
