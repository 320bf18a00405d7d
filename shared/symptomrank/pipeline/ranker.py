"""Runs a pipeline on one snapshot, and keeps a named method's rankings until that snapshot is out of date."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from threading import Lock

from symptomrank.corpus.embedding import Embedding
from symptomrank.ledger.corpus import Corpus
from symptomrank.ledger.rankings import KeptRankings
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline import provenance
from symptomrank.pipeline.candidates import AT_ONCE, Candidates
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.request import Request, kept_depth
from symptomrank.pipeline.stages import Named, Stage
from symptomrank.records import Pairs, Progress, Ranking, Symptom, silent
from symptomrank.text import digest_of

_UNUSUAL_KEPT = 8
"""How many rankings of unusual requests stay in memory, for those who page through one."""


class _ForgottenError(Exception):
    """A writer was forgotten since the snapshot, and may be in what was made of it."""


class Job:
    """One pipeline and one request, on one snapshot."""

    def __init__(self, pipeline: Stage, request: Request, context: Context, embedding: Embedding) -> None:
        provenance.require_ready(pipeline, context)
        self.pipeline, self.request, self.context = pipeline, request, context
        self.provenance = provenance.provenance(pipeline, request, context, embedding.spec)

    @cached_property
    def key(self) -> str:
        return digest_of(self.provenance)

    def run(self, symptoms: Sequence[Symptom]) -> Iterator[Candidates]:
        lists = self.pipeline.run(replace(self.request, symptoms=tuple(symptoms)), self.context)
        return (each[: self.request.depth] for each in lists)

    def ranking(self, symptom: Symptom, candidates: Candidates) -> Ranking:
        corpus, facts = self.context.snapshot.corpus, self.provenance | dict(candidates.notes)
        hits = candidates.hits(self.context.corpus)
        return Ranking(
            symptom, facts["method"], hits, corpus.complete, corpus.coverage, facts, self._trained_on
        )

    def is_behind(self, ranking: Ranking) -> bool:
        corpus = self.context.snapshot.corpus
        same = all(ranking.provenance.get(name) == value for name, value in self.provenance.items())
        return same and (ranking.complete, ranking.coverage) == (corpus.complete, corpus.coverage)

    @cached_property
    def _trained_on(self) -> Pairs:
        return provenance.trained_on(self.pipeline, self.context)


class Ranker:
    def __init__(self, context: Callable[[], Context], embedding: Embedding, kept: KeptRankings) -> None:
        """`context` takes a new snapshot at each call."""
        self._context, self._embedding, self._kept = context, embedding, kept
        self._usual: dict[str, Ranking] = {}
        self._unusual: dict[str, Ranking] = {}
        self._locks: defaultdict[str, Lock] = defaultdict(Lock)
        self._keeping = Lock()

    def cached(self, pipeline: Stage, request: Request) -> Ranking | None:
        """Of the request's one symptom. Never computes or waits."""
        job = self._job(pipeline, request)
        ranking = self._remembered(job, request.symptoms[0])
        return ranking and _cut(ranking, request.depth)

    def rank(self, pipeline: Stage, request: Request, progress: Progress = silent) -> Iterator[Ranking]:
        """Very deep rankings are made as they are asked for, and all others before this returns."""
        if request.depth > AT_ONCE and len(request.symptoms) > 1:
            return (
                _cut(each, request.depth) for each in self._streamed(self._job(pipeline, request, progress))
            )
        with ExitStack() as held:
            if isinstance(pipeline, Named):
                for name in sorted({f"{symptom.id}/{pipeline.name}" for symptom in request.symptoms}):
                    held.enter_context(self._locks[name])
            while True:
                try:
                    rankings = self._rank(self._job(pipeline, request, progress))
                except _ForgottenError:
                    continue
                return (_cut(ranking, request.depth) for ranking in rankings)

    def prepare(self, methods: Iterable[Named], corpus: Corpus, always: Named | None = None) -> None:
        """Make those of their rankings that are in use, for a revision that is about to be published."""
        context, used = self._context(), self._kept.names()
        context = replace(context, snapshot=replace(context.snapshot, corpus=corpus))
        request = Request(context.snapshot.questionnaire.symptoms, RANKING_DEPTH)
        for method in methods:
            if provenance.lacks(method, context):
                continue
            job = Job(method, request, context, self._embedding)
            wanted = [each for each in request.symptoms if method == always or _name(job, each) in used]
            job.request = replace(request, symptoms=tuple(wanted))
            try:
                self._rank(job)
            except _ForgottenError:
                return

    def _job(self, pipeline: Stage, request: Request, progress: Progress = silent) -> Job:
        depth = kept_depth(request.depth) if isinstance(pipeline, Named) else request.depth
        context = replace(self._context(), progress=progress)
        return Job(pipeline, replace(request, depth=depth), context, self._embedding)

    def _streamed(self, job: Job) -> Iterator[Ranking]:
        symptoms = job.request.symptoms
        for done, (symptom, candidates) in enumerate(zip(symptoms, job.run(symptoms), strict=True)):
            job.context.progress("Ranking", done, len(symptoms))
            yield job.ranking(symptom, candidates)

    def _rank(self, job: Job) -> list[Ranking]:
        symptoms, context = job.request.symptoms, job.context
        rankings = {each.id: found for each in symptoms if (found := self._remembered(job, each))}

        def step() -> None:
            """Earlier symptoms may have taken minutes, and a re-ranker may send text away."""
            context.progress("Ranking", len(rankings), len(symptoms))
            if context.corpus.forgotten() != context.snapshot.forgotten:
                raise _ForgottenError

        for symptom in symptoms:
            if symptom.id not in rankings and (found := self._loaded(job, symptom)):
                rankings[symptom.id] = self._remember(job, found)
        step()
        if missing := [symptom for symptom in symptoms if symptom.id not in rankings]:
            for symptom, candidates in zip(missing, job.run(missing), strict=True):
                # If a write overlapped, this is served as unfinished until the indexer retires its key.
                rankings[symptom.id] = self._remember(job, job.ranking(symptom, candidates))
                step()
                if _is_usual(job):
                    self._kept.save(_name(job, symptom), job.key, candidates.pack(), candidates.notes)
        return [rankings[symptom.id] for symptom in symptoms]

    def _loaded(self, job: Job, symptom: Symptom) -> Ranking | None:
        if _is_usual(job) and (kept := self._kept.load(_name(job, symptom), job.key)):
            ranking = job.ranking(symptom, candidates := Candidates.unpack(*kept))
            return ranking if len(ranking.hits) == len(candidates) else None
        return None

    def _remembered(self, job: Job, symptom: Symptom) -> Ranking | None:
        if not isinstance(job.pipeline, Named):
            return None
        ranking = (self._usual if _is_usual(job) else self._unusual).get(_name(job, symptom))
        return ranking if ranking and job.is_behind(ranking) else None

    def _remember(self, job: Job, ranking: Ranking) -> Ranking:
        if isinstance(job.pipeline, Named):
            with self._keeping:
                (self._usual if _is_usual(job) else self._unusual)[_name(job, ranking.symptom)] = ranking
                room = _UNUSUAL_KEPT if job.request.depth <= AT_ONCE else 2
                for name in list(self._unusual)[:-room]:
                    del self._unusual[name]
        return ranking


def _is_usual(job: Job) -> bool:
    """Whether its rankings are kept in the ledger."""
    return isinstance(job.pipeline, Named) and job.request.depth == RANKING_DEPTH and not job.request.filter


def _name(job: Job, symptom: Symptom) -> str:
    request, questionnaire = job.request, job.context.snapshot.questionnaire
    variant = "/exact" * request.exact + (f"/{request.filter.document()}" if request.filter else "")
    return f"{questionnaire.name}/{symptom.id}/{job.provenance['method']}/{request.depth}{variant}"


def _cut(ranking: Ranking, depth: int) -> Ranking:
    return ranking if len(ranking.hits) <= depth else replace(ranking, hits=ranking.hits[:depth])
