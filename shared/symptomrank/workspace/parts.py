"""The wiring: the one place that reads settings and opens things."""

import inspect
from functools import cache, cached_property, partial
from pkgutil import resolve_name
from threading import Lock
from typing import TYPE_CHECKING, cast

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.fields import Fields
from symptomrank.corpus.reader import CorpusReader
from symptomrank.learning.larger import LargerEncoders
from symptomrank.learning.tuned_model import TunedModels
from symptomrank.ledger.corpus import Corpus, forgotten_writers, is_preprocessed
from symptomrank.ledger.database import Database
from symptomrank.ledger.embeddings import ModelCache
from symptomrank.ledger.rankings import KeptRankings
from symptomrank.ledger.training import read_training
from symptomrank.pipeline.context import Context
from symptomrank.pipeline.fits import Fits
from symptomrank.pipeline.ranker import Ranker
from symptomrank.pipeline.request import Snapshot
from symptomrank.pipeline.reranker import Reranker
from symptomrank.records import Training
from symptomrank.settings import Settings
from symptomrank.store.protocol import Store
from symptomrank.workspace.stores import LazyStore

if TYPE_CHECKING:
    from symptomrank.learning.finetune import FineTuner
    from symptomrank.questionnaires import Questionnaire


class Parts:
    """Each is opened at its first use, and is safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.db = Database(settings.data)
        self.embedding = Embedding(
            self.db, settings.model, settings.precision, settings.model_folder, settings.language
        )
        store = LazyStore(settings, self.db, self.embedding)
        self.store, self.unchecked_store = cast(Store, store), store.unchecked
        self.corpus = CorpusReader(self.db, self.store)
        self.fields = Fields(self.db, self.store)
        self.fits = Fits(self.corpus, self.embedding)
        self.larger = LargerEncoders(settings.ensemble_model, self.embedding, ModelCache(self.db))
        self.tuned_models = TunedModels(settings.data)
        self.ranker = Ranker(self.context, self.embedding, KeptRankings(self.db))
        self._training = Training()
        self._rerankers: dict[str, Reranker] = {}
        self._making = Lock()

    @cached_property
    def questionnaire(self) -> "Questionnaire":
        from symptomrank.questionnaires import load_questionnaire

        return load_questionnaire(self.settings.questionnaire)

    def snapshot(self) -> Snapshot:
        questionnaire = self.questionnaire
        with self.db.read() as connection:
            self._training = training = read_training(connection, questionnaire.name, self._training)
            return Snapshot(
                Corpus.read(connection),
                training,
                questionnaire,
                forgotten_writers(connection),
                is_preprocessed(connection),
                cache(self.corpus.background),
                cache(partial(self.tuned_models.load, questionnaire)),
                cache(partial(self.tuned_models.lacks, questionnaire)),
            )

    def context(self) -> Context:
        return Context(self.snapshot(), self.corpus, self.fits, self.larger, self.reranker)

    def reranker(self, name: str) -> Reranker:
        with self._making:
            if name not in self._rerankers:
                kind, given = (
                    resolve_name(name),
                    dict(self.settings, cache=ModelCache(self.db), larger=self.larger),
                )
                self._rerankers[name] = kind(
                    **{each: given[each] for each in inspect.signature(kind).parameters}
                )
            return self._rerankers[name]

    def tuner(self) -> "FineTuner":
        from symptomrank.learning.finetune import FineTuner

        return FineTuner(self.settings.tune_model, self.settings.seed, self.embedding, self.larger)

    def close(self) -> None:
        self.store.close()
        self.db.close()
