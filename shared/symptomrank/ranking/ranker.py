"""Runs a method, once for each state of the corpus, the judgments and the settings."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning.fits import Fits
from symptomrank.learning.heads import RECIPE
from symptomrank.learning.training import summary
from symptomrank.ledger.corpus import Corpus
from symptomrank.ledger.database import get_fact
from symptomrank.limits import RANKING_DEPTH
from symptomrank.ranking.cache import RankingCache
from symptomrank.ranking.first_stage import FirstStage
from symptomrank.ranking.methods import DEFAULT_METHOD, METHODS, Method
from symptomrank.ranking.order import numbered, reordered
from symptomrank.records import Hit, Progress, Ranking, Symptom, silent
from symptomrank.rerankers.protocol import Reranker
from symptomrank.text import digest


class _Order(NamedTuple):
    """Everything that decides a ranking but the symptom."""

    method: Method
    exact: bool
    corpus: Corpus
    provenance: dict[str, Any]

    @property
    def key(self) -> str:
        return f"{digest(repr(self.provenance)):016x}"


class Ranker:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.fits = Fits(folder)
        self._cache = RankingCache(folder)
        self._latest: dict[str, Ranking] = {}
        self._locks: defaultdict[str, Lock] = defaultdict(Lock)
        self._reranker = cache(self._make_reranker)

    def lacks(self, method: Method) -> str | None:
        if method.first_stage == "preprocessed-centroid":
            with self._folder.db.read() as connection:
                if not (get_fact(connection, "preprocess") or {}).get("filled"):
                    return "Run `symptomrank index --preprocess` first."
        return self._reranker(method).lacks() if method.reranker else None

    def cached(self, symptom: Symptom, method: Method, exact: bool) -> Ranking | None:
        """Never computes or waits."""
        return self._current(symptom, self._order(method, exact))

    def rank(
        self, symptoms: Sequence[Symptom], method: Method, exact: bool, progress: Progress = silent
    ) -> list[Ranking]:
        with ExitStack() as held:
            for name in sorted({self._name(symptom, method, exact) for symptom in symptoms}):
                held.enter_context(self._locks[name])
            while True:
                forgotten = self._folder.forgotten()
                rankings = self._rank(symptoms, self._order(method, exact), progress)
                if (
                    self._folder.forgotten() == forgotten
                ):  # or they may hold a writer who was forgotten meanwhile
                    return rankings

    def prepare(self, corpus: Corpus, default_too: bool) -> None:
        """Cache the quick rankings that are in use, for a revision that is about to be published."""
        used = self._cache.names()
        for method in METHODS:
            if method.reranker or self.lacks(method):
                continue
            always = default_too and method.name == DEFAULT_METHOD
            symptoms = self._folder.questionnaire.symptoms
            if wanted := [each for each in symptoms if always or self._name(each, method, False) in used]:
                self._rank(wanted, self._order(method, False, corpus), silent)

    def _rank(self, symptoms: Sequence[Symptom], order: _Order, progress: Progress) -> list[Ranking]:
        method, corpus, key = order.method, order.corpus, order.key
        rankings = {symptom.id: found for symptom in symptoms if (found := self._current(symptom, order))}

        def keep(symptom: Symptom, hits: tuple[Hit, ...]) -> None:
            ranking = Ranking(symptom, method.name, hits, corpus.complete, corpus.coverage, order.provenance)
            rankings[symptom.id] = self._latest[self._name(symptom, method, order.exact)] = ranking
            progress("Ranking", len(rankings), len(symptoms))

        progress("Ranking", len(rankings), len(symptoms))
        for symptom in symptoms:
            name = self._name(symptom, method, order.exact)
            if symptom.id not in rankings and (kept := self._cache.load(name, key)) is not None:
                keep(symptom, kept)
        if missing := [symptom for symptom in symptoms if symptom.id not in rankings]:
            for symptom, candidates in zip(missing, self._first_stage(missing, order), strict=True):
                hits = numbered(self._reranked(symptom, method, candidates)[:RANKING_DEPTH])
                # If a write overlapped, this is served as unfinished until the indexer retires its key.
                self._cache.save(self._name(symptom, method, order.exact), key, hits)
                keep(symptom, hits)
        return [rankings[symptom.id] for symptom in symptoms]

    def _first_stage(self, symptoms: Sequence[Symptom], order: _Order) -> list[list[Hit]]:
        method = order.method
        preprocessed = method.first_stage == "preprocessed-centroid"
        stage = FirstStage(self._folder, order.exact, "preprocessed" if preprocessed else "sentences")
        heads = stage.fed_back(self.fits.get(method.first_stage, symptoms), order.corpus.sentences)
        depth = getattr(self._reranker(method), "depth", RANKING_DEPTH) if method.reranker else RANKING_DEPTH
        return stage.top(heads, depth)

    def _reranked(self, symptom: Symptom, method: Method, hits: list[Hit]) -> list[Hit]:
        head, tail = hits[: method.frozen], hits[method.frozen :]
        if not method.reranker or not tail:
            return hits
        # Earlier symptoms may have taken minutes, and a re-ranker may send the text away.
        forgotten = self._folder.forgotten()
        tail = [hit for hit in tail if hit.sentence.writer not in forgotten]
        return reordered(head, tail, self._reranker(method).score(symptom, tail)) if tail else head

    def _order(self, method: Method, exact: bool, corpus: Corpus | None = None) -> _Order:
        folder, questionnaire = self._folder, self._folder.questionnaire
        with folder.db.read() as connection:
            corpus, judgments = corpus or Corpus.read(connection), summary(connection, questionnaire.name)
        require_sentences(folder, corpus)
        if lacks := self.lacks(method):
            raise NotReadyError(f"{method.name} can't run yet. {lacks}")
        provenance = {
            "method": method.name,
            "first_stage": f"head: {RECIPE}" if method.first_stage == "head" else method.first_stage,
            "exact": exact,
            "encoder": asdict(folder.spec),
            "reranker": self._reranker(method).provenance() if method.reranker else None,
            "questionnaire": {"name": questionnaire.name, "digest": questionnaire.digest},
            "judgments": judgments,
            "corpus": {"revision": corpus.revision, "sentences": corpus.sentences},
        }
        return _Order(method, exact, corpus, provenance)

    def _current(self, symptom: Symptom, order: _Order) -> Ranking | None:
        ranking = self._latest.get(self._name(symptom, order.method, order.exact))
        state = order.provenance, order.corpus.complete, order.corpus.coverage
        return (
            ranking if ranking and (ranking.provenance, ranking.complete, ranking.coverage) == state else None
        )

    def _name(self, symptom: Symptom, method: Method, exact: bool) -> str:
        return f"{self._folder.questionnaire.name}/{symptom.id}/{method.name}{'/exact' * exact}"

    def _make_reranker(self, method: Method) -> Reranker:
        return method.reranker_class()(self._folder)


def require_sentences(folder: Folder, corpus: Corpus) -> None:
    if not corpus.sentences:
        wait = "" if corpus.complete else ", or wait if it is running now"
        raise NotReadyError(f"The index in {folder.path} is empty. Run `symptomrank index PATH` first{wait}.")
