"""The library's verbs on one data folder. The command, REST and the page all call these."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from warnings import warn

from symptomrank.corpus.vectors import vectors_of
from symptomrank.filters import Day, Filter, Where
from symptomrank.ledger.status import Status, read_status
from symptomrank.ledger.training import resolve
from symptomrank.limits import RANKING_DEPTH
from symptomrank.methods import DEFAULT_METHOD, METHODS, MethodInfo, as_pipeline
from symptomrank.pipeline import provenance, search
from symptomrank.pipeline.request import Limit, Request, depth_of
from symptomrank.pipeline.stages import Named, Stage
from symptomrank.records import Columns, Hit, Progress, Ranking, Sentence, Vectors, silent
from symptomrank.settings import Settings
from symptomrank.workspace.parts import Parts

if TYPE_CHECKING:
    from symptomrank.evaluation import Report
    from symptomrank.judging import Judging
    from symptomrank.judging.judgment_files import JudgmentFiles, Learned, Qrels, Texts
    from symptomrank.questionnaires import Questionnaire

Pipeline = str | Stage
"""A method's name, or stages that were put together."""


class Workspace:
    """Safe to share between threads. Keywords are settings, and override `settings` and the environment."""

    def __init__(self, settings: Settings | None = None, **keywords: Any) -> None:
        self.settings = settings.changed(**keywords) if settings else Settings.read(**keywords)
        self.parts = Parts(self.settings)

    @property
    def questionnaire(self) -> "Questionnaire":
        return self.parts.questionnaire

    @cached_property
    def judging(self) -> "Judging":
        from symptomrank.judging import Judging
        from symptomrank.pipeline.sampling import Sampler

        parts = self.parts
        return Judging(parts.db, self.questionnaire, parts.corpus, self, Sampler(parts.context, parts.store))

    def methods(self) -> list[MethodInfo]:
        context = self.parts.context()
        return [
            MethodInfo(each.name, each.description, each.hosted, each.slow, provenance.lacks(each, context))
            for each in METHODS
        ]

    def rank(
        self,
        symptom: int | str,
        method: Pipeline = DEFAULT_METHOD,
        exact: bool = False,
        *,
        limit: Limit = RANKING_DEPTH,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> Ranking:
        """The symptom's top sentences. A named method's are kept for as long as nothing changes."""
        return self.rank_all(
            method, exact, symptoms=[symptom], limit=limit, where=where, since=since, until=until
        )[0]

    def rank_all(
        self,
        method: Pipeline = DEFAULT_METHOD,
        exact: bool = False,
        progress: Progress = silent,
        symptoms: Sequence[int | str] | None = None,
        *,
        limit: Limit = RANKING_DEPTH,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> list[Ranking]:
        return list(
            self.rankings(
                method, exact, progress, symptoms, limit=limit, where=where, since=since, until=until
            )
        )

    def rankings(
        self,
        method: Pipeline = DEFAULT_METHOD,
        exact: bool = False,
        progress: Progress = silent,
        symptoms: Sequence[int | str] | None = None,
        *,
        limit: Limit = RANKING_DEPTH,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> Iterator[Ranking]:
        """As `rank_all`, but it holds only one of several very deep rankings at a time."""
        request = self._request(symptoms, limit, exact, self.filter(where, since, until))
        return self.parts.ranker.rank(as_pipeline(method), request, progress)

    def cached(
        self,
        symptom: int | str,
        method: Pipeline = DEFAULT_METHOD,
        exact: bool = False,
        *,
        limit: Limit = RANKING_DEPTH,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> Ranking | None:
        """What `rank` would return, if that is at hand."""
        request = self._request([symptom], limit, exact, Filter.of(where, since, until))
        return self.parts.ranker.cached(as_pipeline(method), request)

    def search(
        self,
        text: str,
        limit: Limit = 20,
        exact: bool = False,
        *,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> Sequence[Hit]:
        request = Request((), depth_of(limit), exact, self.filter(where, since, until))
        hits = search.search(self.parts.corpus, self.parts.embedding, text, request)
        if warning := self.search_warning(text):
            warn(warning, stacklevel=2)
        return _listed(hits)

    def search_warning(self, text: str) -> str | None:
        """What to tell the user if the encoder reads only the start of this search."""
        return search.search_warning(self.parts.embedding, text)

    def similar(self, sentence_id: str, limit: Limit = 20) -> Sequence[Hit]:
        return _listed(search.similar(self.parts.corpus, sentence_id, depth_of(limit)))

    def filter(self, where: Where = None, since: Day = None, until: Day = None) -> Filter:
        """Refuses a field or a value that no sentence has."""
        if filter := Filter.of(where, since, until):
            self.parts.corpus.require_sentences()
            self.parts.fields.check(filter)
        return filter

    def fields(self) -> dict[str, list[str]]:
        """What `where` can name, each with its values, the commonest first."""
        fields = self.parts.fields
        return {name: fields.values(name) for name in fields.names() if name != "date"}

    def sentences(self, ids: Iterable[str]) -> list[Sentence]:
        """Those that the index has, in the order asked."""
        return self.parts.corpus.sentences(ids)

    def vectors(self, sentences: Sequence[Sentence | str]) -> Vectors:
        """A unit vector for each sentence or text, under the folder's encoder."""
        return vectors_of(self.parts.corpus, self.parts.embedding, sentences)

    def nearest_examples(
        self, symptom: int | str, sentences: Sequence[Sentence], count: int = 2
    ) -> list[list[tuple[str, float]]]:
        """For each sentence, the closest examples' texts and cosines."""
        examples = self.parts.snapshot().training.examples(self.questionnaire.find(symptom))
        return search.nearest_examples(self.parts.corpus, self.parts.embedding, examples, sentences, count)

    def learn(
        self,
        qrels: "Qrels",
        paths: "Texts" = (),
        fine_tune: bool = False,
        progress: Progress = silent,
        columns: Columns = None,
        *,
        unanimous: "Qrels | None" = None,
    ) -> "Learned":
        """Add judgments, with their sentences from `paths` or else from the index, and refit."""
        if fine_tune:
            self.parts.tuner()  # It says what is missing, before any work.
        learned = self._judgment_files().add(qrels, unanimous, paths, columns, progress)
        self._fit()
        if fine_tune:
            self.fine_tune(paths, progress, columns)
        return learned

    def unlearn(self, qrels: "Qrels") -> int:
        """Take back what `learn` took from that file or list, and refit. Returns how many judgments went."""
        dropped = self._judgment_files().drop(qrels)
        self._fit()
        return dropped

    def refit(self, symptom: int | str | None = None) -> None:
        """Take in the verdicts so far. With a symptom, the others are fitted when they are next ranked."""
        found = None if symptom is None else self.questionnaire.find(symptom)
        with self.parts.db.write() as connection:
            resolve(connection, self.questionnaire.name)
        if found is None:
            self._fit()
        elif (snapshot := self.parts.snapshot()).background().sentences:
            self.parts.fits.heads([found], snapshot)

    def fine_tune(self, paths: "Texts" = (), progress: Progress = silent, columns: Columns = None) -> None:
        """Train for `tuned` and `ensemble`. With nothing indexed, the negatives come from `paths`."""
        parts = self.parts
        tuner, snapshot = parts.tuner(), parts.snapshot()
        background = snapshot.background().sentences or self._judgment_files().sample(
            paths, columns, progress
        )
        model = tuner.train(snapshot.questionnaire, snapshot.training, background, progress)
        parts.tuned_models.save(self.questionnaire.name, model, parts.corpus.forgotten)
        parts.larger.tuned_encoder(parts.snapshot().tuned())  # Compiled now, so that no ranking waits for it.

    def cross_validate(
        self,
        methods: Mapping[str, Pipeline] | Sequence[Pipeline] | Pipeline = DEFAULT_METHOD,
        folds: int = 5,
        progress: Progress = silent,
    ) -> "Report":
        """Score methods on the training set, each fold of writers by fits that never saw it."""
        from symptomrank.methods.cross_validation import cross_validate

        if not isinstance(methods, Mapping):
            stages = map(as_pipeline, [methods] if isinstance(methods, str | Stage) else methods)
            methods = {each.name if isinstance(each, Named) else str(each): each for each in stages}
        pipelines, parts = {name: as_pipeline(each) for name, each in methods.items()}, self.parts
        context = replace(parts.context(), progress=progress)
        return cross_validate(pipelines, context, parts.embedding, parts.tuner, folds, self.settings.seed)

    def status(self) -> Status:
        return read_status(self.parts.db, self.questionnaire.name)

    def ping(self) -> None:
        """Raises `UnavailableError` if the store is down."""
        if self.settings.qdrant_url or self.parts.db.fact("encoder"):
            self.parts.store.ping()

    def close(self) -> None:
        self.parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(
        self, symptoms: Sequence[int | str] | None, limit: Limit, exact: bool, filter: Filter
    ) -> Request:
        chosen = tuple(dict.fromkeys(map(self.questionnaire.find, symptoms or ())))
        return Request(chosen or self.questionnaire.symptoms, depth_of(limit), exact, filter)

    def _judgment_files(self) -> "JudgmentFiles":
        from symptomrank.judging.judgment_files import JudgmentFiles

        return JudgmentFiles(self.parts.db, self.questionnaire, self.parts.corpus, self.parts.embedding)

    def _fit(self) -> None:
        snapshot, symptoms = self.parts.snapshot(), self.questionnaire.symptoms
        self.parts.fits.centroids(symptoms, snapshot)
        if snapshot.background().sentences:
            self.parts.fits.heads(symptoms, snapshot)
        self.parts.store.flush()


def _listed(hits: Sequence[Hit]) -> Sequence[Hit]:
    """A list, unless it is so long that it is streamed."""
    return list(hits) if isinstance(hits, tuple) else hits
