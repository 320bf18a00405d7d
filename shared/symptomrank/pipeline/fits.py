"""Centroids and heads as named points. Each is kept under a hash of what it came from, and made when missing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from threading import Lock

import numpy as np

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import CorpusReader
from symptomrank.corpus.vectors import vectors_of
from symptomrank.errors import NotReadyError
from symptomrank.language.first_person import preprocess
from symptomrank.learning import heads
from symptomrank.learning.heads import Design
from symptomrank.learning.recipe import RECIPE, RIVALS_JUDGED, RIVALS_WRITTEN, Weights
from symptomrank.learning.scoring import Learned, Panel
from symptomrank.pipeline.highest import fed_back, shortlisted
from symptomrank.pipeline.request import Snapshot
from symptomrank.records import Head, Sentence, Symptom, Training, Vectors
from symptomrank.store.memory import MemoryStore
from symptomrank.store.protocol import Payload, Point
from symptomrank.text import digest, digest_of

_SHORTLISTED_FROM = 500_000
"""From this many sentences on, a scan with every head takes too long to follow each refit."""


class Fits:
    def __init__(self, corpus: CorpusReader, embedding: Embedding) -> None:
        self._corpus = corpus
        self._embedding = embedding
        self._designs: dict[str, tuple[str, Design]] = {}
        self._shortlist: tuple[str, CorpusReader] | None = None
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
        """Before feedback."""
        kind, key = _state(snapshot), self._heads_key(snapshot)

        def fit(symptom: Symptom) -> Head:
            with self._designing:
                if kind not in self._designs or self._designs[kind][0] != key:
                    labelled = snapshot.questionnaire.symptoms, snapshot.training.judgments
                    sample, embed = snapshot.background()[:2], self._embedding.embed
                    self._designs[kind] = key, heads.design(*labelled, *sample, embed, self.is_english)
                design = self._designs[kind][1]
            return heads.fit_head(design, symptom)

        return self._kept(kind, key, symptoms, snapshot, fit)

    def unmoved(self, snapshot: Snapshot, weights: Weights) -> Learned:
        """The learned score, before feedback."""
        symptoms = snapshot.questionnaire.symptoms

        def panel(training: Training, rivals: float) -> Panel:
            fitted = self.heads(symptoms, replace(snapshot, training=training))
            return Panel(heads.weighted(fitted, weights), weights.rivals * rivals)

        ids = {each.symptom for each in snapshot.training.judgments}
        written = panel(Training(), RIVALS_WRITTEN)
        judged = panel(snapshot.training, RIVALS_JUDGED) if ids else written
        return Learned(written, judged, np.array([each.id in ids for each in symptoms]), weights)

    def learned(self, snapshot: Snapshot, weights: Weights, exact: bool) -> Learned:
        """Every head takes part in each symptom's score, as a rival."""
        learned, size = self.unmoved(snapshot, weights), snapshot.corpus.sentences
        if not weights.feedback or not heads.feedback_depth(size):
            return learned

        def moved(panel: Panel, training: Training) -> Panel:
            def fit() -> list[Head]:
                return fed_back(self.for_feedback(snapshot, weights, exact), panel, size, exact)

            return replace(
                panel, heads=self.moved("own", replace(snapshot, training=training), weights, exact, fit)
            )

        written = moved(learned.written, Training())
        judged = moved(learned.judged, snapshot.training) if snapshot.training.judgments else written
        return replace(learned, written=written, judged=judged)

    def for_feedback(self, snapshot: Snapshot, weights: Weights, exact: bool) -> CorpusReader:
        """Where feedback looks: a large corpus's shortlist, which no judgment changes, or all of a smaller one."""
        corpus, untaught = self._corpus, replace(snapshot, training=Training())
        if snapshot.corpus.sentences < _SHORTLISTED_FROM:
            return corpus
        facts = snapshot.corpus.revision, weights.prior, weights.rivals, exact
        key, kept = f"{self._heads_key(untaught)} {digest_of(facts)}", self._shortlist
        if kept is None or kept[0] != key:
            name = f"{snapshot.questionnaire.name}/shortlist"
            found = [each.payload for each in corpus.store.retrieve("fits", [digest(name)])]
            if found and found[0]["key"] == key:
                ids = found[0]["points"]
            else:
                ids = shortlisted(corpus, self.unmoved(untaught, weights).written, exact)
                blank = np.zeros((1, self._embedding.spec.dimension), np.float32)
                if corpus.forgotten() == snapshot.forgotten:
                    corpus.store.upsert(
                        "fits", [digest(name)], blank, [{"name": name, "key": key, "points": ids}]
                    )
            self._shortlist = kept = key, corpus.over(MemoryStore(corpus.points(ids, vectors=True)))
        return kept[1]

    def moved(
        self, encoder: str, snapshot: Snapshot, weights: Weights, exact: bool, fit: Callable[[], list[Head]]
    ) -> list[Head]:
        """Keeps all the symptoms' heads after feedback, which depends on the whole corpus."""
        corpus, symptoms = snapshot.corpus, snapshot.questionnaire.symptoms
        facts = corpus.digest, corpus.revision, weights.prior, weights.feedback, weights.rivals
        kind = f"{_state(snapshot)} {encoder}{' exact' * exact}{' ablated' * (weights != Weights())}"
        fitted, key = cache(fit), f"{self._heads_key(snapshot)} {digest_of(facts)}"
        return self._kept(kind, key, symptoms, snapshot, lambda symptom: fitted()[symptoms.index(symptom)])

    def vectors(self, sentences: Sequence[Sentence]) -> Vectors:
        return vectors_of(self._corpus, self._embedding, sentences)

    @property
    def is_english(self) -> bool:
        return self._embedding.spec.is_english

    def _heads_key(self, snapshot: Snapshot) -> str:
        return f"{self._key(snapshot)} {snapshot.background().digest} {RECIPE} {self.is_english}"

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
            point.payload["name"]: _head(point)
            for point in store.retrieve("fits", [digest(name) for name in names], vectors=True)
            if point.payload["key"] == key
        }
        made = {name: fit(symptom) for name, symptom in zip(names, symptoms, strict=True) if name not in kept}
        if made and self._corpus.forgotten() == snapshot.forgotten:  # or they would outlast an erasure
            width = self._embedding.spec.dimension
            vectors, payloads = zip(*(_point(head, width) for head in made.values()), strict=True)
            named = [each | {"name": name, "key": key} for name, each in zip(made, payloads, strict=True)]
            store.upsert("fits", [digest(name) for name in made], np.stack(vectors), named)
        return [(kept | made)[name] for name in names]


def _state(snapshot: Snapshot) -> str:
    return "head" if snapshot.training.judgments else "written-head"


def _point(head: Head, width: int) -> tuple[Vectors, Payload]:
    """The head of another encoder has another width than the collection, so it goes into the payload."""
    payload: Payload = {"terms": list(map(float, head[1:]))}
    if len(head.vector) == width:
        return head.vector, payload
    return np.ones(width, np.float32), payload | {"vector": head.vector.tolist()}


def _head(point: Point) -> Head:
    return Head(np.asarray(point.payload.get("vector", point.vector), np.float32), *point.payload["terms"])
