"""Cross-validation's folds. Each is a small corpus of its own, and a training set that has seen none of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from symptomrank.corpus.payloads import payload_of
from symptomrank.corpus.reader import BACKGROUND_SIZE, Sample
from symptomrank.errors import InputError, NotReadyError
from symptomrank.language.first_person import preprocess
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Judgment, Qrel, Sentence, Symptom, Training, Vectors
from symptomrank.store.memory import MemoryStore
from symptomrank.text import digest, digest_of, plain

DISTRACTORS = 50_000
"""How many of the corpus's sentences the folds share out, at most."""

Embed = Callable[[Sequence[Sentence]], Vectors]


@dataclass(frozen=True, slots=True, eq=False)
class Fold:
    held: Sample
    """The sentences to rank: its writers' judged ones, and their others as distractors."""
    qrels: list[Qrel]
    training: Training
    questionnaire: Questionnaire
    background: Sample

    def store(self, embed: Embed, preprocessed: bool) -> MemoryStore:
        store, sentences = MemoryStore(), self.held.sentences
        points = [digest(each.id) for each in sentences]
        store.upsert("sentences", points, self.held.vectors, list(map(payload_of, sentences)))
        if preprocessed:
            forms = [each._replace(text=form) for each in sentences if (form := preprocess(each.text))]
            store.upsert("preprocessed", [digest(each.id) for each in forms], embed(forms), [{}] * len(forms))
        return store


def make_folds(
    training: Training, questionnaire: Questionnaire, corpus: Sample, embed: Embed, count: int, seed: int
) -> Iterator[Fold]:
    judgments = _with_unique_ids(training.judgments)
    fold_of = _deal(judgments, count, seed)
    judged = list({each.sentence.id: each.sentence for each in judgments}.values())
    ids, texts = {each.id for each in judged}, {plain(each.text) for each in judged}
    # An unjudged copy of a judged text would count as not relevant, whatever its judgment.
    rows = [
        n for n, each in enumerate(corpus.sentences) if each.id not in ids and plain(each.text) not in texts
    ]
    sentences = judged + [corpus.sentences[row] for row in rows]
    vectors = np.vstack([embed(judged), *([corpus.vectors[rows]] if rows else [])])
    folds = np.array([fold_of(each.writer) for each in sentences])

    for fold in range(count):
        held = _part(sentences, vectors, np.flatnonzero(folds == fold).tolist())
        hidden = {plain(each.text) for each in held.sentences}

        def is_unseen(sentence: Sentence, fold: int = fold, hidden: set[str] = hidden) -> bool:
            return fold_of(sentence.writer) != fold and plain(sentence.text) not in hidden

        known = tuple(each for each in judgments if is_unseen(each.sentence))
        symptoms = tuple(_without(symptom, hidden) for symptom in questionnaire.symptoms)
        others = [row for row, each in enumerate(corpus.sentences) if is_unseen(each)][:BACKGROUND_SIZE]
        yield Fold(
            held,
            [
                Qrel(each.symptom, each.sentence.id, each.relevant)
                for each in judgments
                if fold_of(each.sentence.writer) == fold
            ],
            Training(known, digest_of([training.digest, count, seed, fold]), training.sources),
            replace(questionnaire, symptoms=symptoms),
            _part(corpus.sentences, corpus.vectors, others),
        )


def _deal(judgments: Sequence[Judgment], count: int, seed: int) -> Callable[[str], int]:
    """Each writer's fold. Those with relevant sentences are dealt in turn, so that every fold has some."""

    def shuffled(writer: str) -> int:
        return digest(f"{seed} {writer}")

    writers = sorted({each.sentence.writer for each in judgments if each.relevant}, key=shuffled)
    if count < 2:
        raise InputError("Cross-validation needs 2 folds or more.")
    if len(writers) < count:
        raise NotReadyError(
            f"{count} folds need relevant sentences by {count} writers, and the training set has them by "
            f"{len(writers)}. Learn from more judgments, or ask for fewer folds."
        )
    dealt = {writer: place % count for place, writer in enumerate(writers)}
    return lambda writer: dealt[writer] if writer in dealt else shuffled(writer) % count


def _with_unique_ids(judgments: Sequence[Judgment]) -> list[Judgment]:
    """Ids of different years can collide."""
    first: dict[str, str] = {}
    return [
        each
        if first.setdefault(each.sentence.id, each.sentence.text) == each.sentence.text
        else each._replace(
            sentence=each.sentence._replace(id=f"{each.sentence.id}~{digest(each.sentence.text):x}")
        )
        for each in judgments
    ]


def _without(symptom: Symptom, hidden: set[str]) -> Symptom:
    return replace(
        symptom,
        examples=tuple(text for text in symptom.examples if plain(text) not in hidden) or (symptom.name,),
        near_misses=tuple(text for text in symptom.near_misses if plain(text) not in hidden),
    )


def _part(sentences: Sequence[Sentence], vectors: Vectors, rows: list[int]) -> Sample:
    chosen = [sentences[row] for row in rows]
    return Sample(chosen, vectors[rows], digest_of([each.id for each in chosen]))
