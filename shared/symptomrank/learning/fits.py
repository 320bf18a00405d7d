"""Centroids and heads as named points. Each is kept under a hash of what it came from, and made when missing."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Literal

import numpy as np

from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning import heads
from symptomrank.learning.heads import Design, Head
from symptomrank.records import Symptom
from symptomrank.text import digest, preprocess

Kind = Literal["centroid", "preprocessed-centroid", "head"]


class Fits:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._design: tuple[str, Design] | None = None
        self._designing = Lock()

    def get(self, kind: Kind, symptoms: Sequence[Symptom]) -> list[Head]:
        """A centroid is a head with no bias, prior or feedback."""
        folder, questionnaire = self._folder, self._folder.questionnaire
        key, fit = self._recipe(kind)
        names = [f"{questionnaire.name}/{symptom.id}/{kind}" for symptom in symptoms]
        kept = {
            point.payload["name"]: Head(np.asarray(point.vector), *point.payload["terms"])
            for point in folder.store.retrieve("fits", [digest(name) for name in names], vectors=True)
            if point.payload["key"] == key
        }
        made = {name: fit(symptom) for name, symptom in zip(names, symptoms, strict=True) if name not in kept}
        if made and self._recipe(kind)[0] == key:  # or a Learn or an erasure came in between
            folder.store.upsert(
                "fits",
                [digest(name) for name in made],
                np.stack([head.vector for head in made.values()]),
                [
                    {"name": name, "key": key, "terms": list(map(float, head[1:]))}
                    for name, head in made.items()
                ],
            )
        return [(kept | made)[name] for name in names]

    def _recipe(self, kind: Kind) -> tuple[str, Callable[[Symptom], Head]]:
        folder = self._folder
        training = folder.training()
        key = f"{folder.questionnaire.digest} {training.digest} {folder.spec}"
        if kind != "head":
            return key, lambda symptom: self._centroid(symptom, kind == "preprocessed-centroid")
        background = folder.background()
        key = f"{key} {background.digest} {heads.RECIPE}"

        def fit(symptom: Symptom) -> Head:
            with self._designing:
                if self._design is None or self._design[0] != key:
                    symptoms = folder.questionnaire.symptoms
                    sample = background.sentences, background.vectors
                    self._design = key, heads.design(symptoms, training.judgments, *sample, folder.embed)
                design = self._design[1]
            return heads.fit_head(design, symptom)

        return key, fit

    def _centroid(self, symptom: Symptom, preprocessed: bool) -> Head:
        examples = self._folder.examples(symptom)
        if preprocessed:
            examples = [each._replace(text=text) for each in examples if (text := preprocess(each.text))]
        if not examples:
            raise NotReadyError(
                f"config2 keeps only first-person examples, and symptom {symptom.id} has none. Add or judge some."
            )
        mean = self._folder.embed(examples).mean(axis=0)
        return Head(mean / np.linalg.norm(mean), 0.0, 0.0, 0.0)
