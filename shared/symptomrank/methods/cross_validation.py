"""Scores pipelines on a folder's own judgments, each fold by fits that never saw it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from symptomrank.corpus.embedding import Embedding
from symptomrank.errors import InputError, NotReadyError
from symptomrank.evaluation import Report, evaluate_folds
from symptomrank.formats.runs import Run
from symptomrank.ledger.corpus import Corpus
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.fits import Fits
from symptomrank.pipeline.folds import DISTRACTORS, Fold, make_folds
from symptomrank.pipeline.ranker import Job
from symptomrank.pipeline.request import Request, Snapshot
from symptomrank.pipeline.retrieve import Centroid
from symptomrank.pipeline.stages import Stage

if TYPE_CHECKING:
    from symptomrank.learning.finetune import FineTuner


def cross_validate(
    pipelines: Mapping[str, Stage],
    context: Context,
    embedding: Embedding,
    tuner: Callable[[], "FineTuner"],
    count: int,
    seed: int,
) -> Report:
    snapshot = context.snapshot
    if not pipelines:
        raise InputError("Name at least one method to cross-validate.")
    if not snapshot.training.judgments:
        raise NotReadyError("There are no judgments to cross-validate on. Run `symptomrank learn` first.")
    preprocessed = any(stage == Centroid(True) for each in pipelines.values() for stage in each.walk())
    sample, results = context.corpus.sample(DISTRACTORS), []
    context.progress("Cross-validating", 0, count * len(pipelines))
    folds = make_folds(snapshot.training, snapshot.questionnaire, sample, embedding.embed, count, seed)
    for number, fold in enumerate(folds):
        corpus = context.corpus.over(fold.store(embedding.embed, preprocessed))
        own = replace(
            context, snapshot=_snapshot(fold, context, tuner), corpus=corpus, fits=Fits(corpus, embedding)
        )
        judged = {qrel.symptom for qrel in fold.qrels if qrel.relevant}
        symptoms = tuple(each for each in fold.questionnaire.symptoms if each.id in judged)
        jobs = {
            name: Job(each, Request(symptoms, RANKING_DEPTH, True), own, embedding)
            for name, each in pipelines.items()
        }
        runs = []
        for name, job in jobs.items():
            runs.append(Run(name, Run.of(name, map(job.ranking, symptoms, job.run(symptoms))).scores))
            context.progress("Cross-validating", number * len(jobs) + len(runs), count * len(jobs))
        results.append((fold.qrels, runs))
    return evaluate_folds(results)


def _snapshot(fold: Fold, context: Context, tuner: Callable[[], "FineTuner"]) -> Snapshot:
    """The folder's fine-tuned model has seen every fold, so one that is needed is trained anew."""
    rows = fold.questionnaire, fold.training, fold.background.sentences, context.progress
    return replace(
        context.snapshot,
        corpus=Corpus(sentences=len(fold.held.sentences)),
        training=fold.training,
        questionnaire=fold.questionnaire,
        preprocessed=True,
        background=lambda: fold.background,
        tuned=cache(lambda: tuner().train(*rows)),
    )
