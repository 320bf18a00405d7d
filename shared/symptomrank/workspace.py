"""The library's verbs on one data folder. The command, REST and the page all call these."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from symptomrank.errors import NotReadyError
from symptomrank.folder import Folder
from symptomrank.learning import lessons
from symptomrank.learning.lessons import Lesson
from symptomrank.learning.training import resolve
from symptomrank.ranking import search
from symptomrank.ranking.methods import DEFAULT_METHOD, METHODS, MethodInfo, find_method
from symptomrank.ranking.ranker import Ranker
from symptomrank.records import Columns, Hit, Progress, Ranking, Sentence, silent
from symptomrank.settings import Settings
from symptomrank.status import Status, read_status

if TYPE_CHECKING:
    from symptomrank.judging import Judging
    from symptomrank.questionnaires import Questionnaire

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


class Workspace:
    """Safe to share between threads. Keywords are settings, and override `SYMPTOMRANK_*` variables."""

    def __init__(self, settings: Settings | None = None, **keywords: Any) -> None:
        self.settings = settings or Settings.read(**keywords)
        self.folder = Folder(self.settings)
        self.ranker = Ranker(self.folder)

    @property
    def questionnaire(self) -> "Questionnaire":
        return self.folder.questionnaire

    @cached_property
    def judging(self) -> "Judging":
        from symptomrank.judging import Judging

        return Judging(self.folder, self)

    def methods(self) -> list[MethodInfo]:
        return [
            MethodInfo(each.name, each.description, each.hosted, bool(each.reranker), self.ranker.lacks(each))
            for each in METHODS
        ]

    def rank(self, symptom: int | str, method: str = DEFAULT_METHOD, exact: bool = False) -> Ranking:
        """The symptom's top 1000. It is the same object for as long as nothing changes."""
        return self.ranker.rank([self.questionnaire.find(symptom)], find_method(method), exact)[0]

    def rank_all(
        self,
        method: str = DEFAULT_METHOD,
        exact: bool = False,
        progress: Progress = silent,
        symptoms: Sequence[int | str] | None = None,
    ) -> list[Ranking]:
        chosen = (
            list(dict.fromkeys(map(self.questionnaire.find, symptoms or ()))) or self.questionnaire.symptoms
        )
        return self.ranker.rank(chosen, find_method(method), exact, progress)

    def cached(self, symptom: int | str, method: str = DEFAULT_METHOD, exact: bool = False) -> Ranking | None:
        """What `rank` would return, if that is at hand."""
        return self.ranker.cached(self.questionnaire.find(symptom), find_method(method), exact)

    def search(self, text: str, limit: int = 20, exact: bool = False) -> list[Hit]:
        return search.search(self.folder, text, limit, exact)

    def similar(self, sentence_id: str, limit: int = 20) -> list[Hit]:
        return search.similar(self.folder, sentence_id, limit)

    def nearest_examples(
        self, symptom: int | str, sentences: Sequence[Sentence], count: int = 2
    ) -> list[list[tuple[str, float]]]:
        """For each indexed sentence, the closest examples' texts and cosines."""
        return search.nearest_examples(self.folder, self.questionnaire.find(symptom), sentences, count)

    def learn(
        self,
        qrels: str | PathLike[str],
        paths: Paths = (),
        fine_tune: bool = False,
        progress: Progress = silent,
        columns: Columns = None,
    ) -> Lesson:
        """Add a file's judgments, with their sentences from `paths` or else from the index, and refit."""
        if fine_tune:
            _require_torch()
        lesson = lessons.add_judgments(self.folder, as_paths(qrels)[0], as_paths(paths), columns, progress)
        self._fit()
        if fine_tune:
            self.fine_tune(paths, progress, columns)
        return lesson

    def refit(self, symptom: int | str | None = None) -> None:
        """Take in the verdicts so far. With a symptom, the others are fitted when they are next ranked."""
        found = None if symptom is None else self.questionnaire.find(symptom)
        with self.folder.db.write() as connection:
            resolve(connection, self.questionnaire.name)
        if found is None:
            self._fit()
        elif self.folder.background().sentences:
            self.ranker.fits.get("head", [found])

    def fine_tune(self, paths: Paths = (), progress: Progress = silent, columns: Columns = None) -> None:
        """Train `tuned` and `ensemble`. With nothing indexed, the negatives come from `paths`."""
        _require_torch()
        from symptomrank.learning.finetune import fine_tune

        background = self.folder.background().sentences or lessons.sample(
            self.folder, as_paths(paths), columns, progress
        )
        fine_tune(self.folder, background, progress)

    def status(self) -> Status:
        return read_status(self.folder.db, self.questionnaire.name)

    def ping(self) -> None:
        """Raises `UnavailableError` if the store is down."""
        if self.settings.qdrant_url or self.folder.db.fact("encoder"):
            self.folder.store.ping()

    def close(self) -> None:
        self.folder.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fit(self) -> None:
        symptoms = self.questionnaire.symptoms
        self.ranker.fits.get("centroid", symptoms)
        if self.folder.background().sentences:
            self.ranker.fits.get("head", symptoms)
        self.folder.store.flush()


def _require_torch() -> None:
    from symptomrank.encoders.sentence_transformer import torch_missing

    if missing := torch_missing():
        raise NotReadyError(f"Fine-tuning can't run yet. {missing}")
