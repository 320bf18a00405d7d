"""The verbs of counting: draw a sample, judge it, estimate."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

from symptomrank.corpus.reader import CorpusReader
from symptomrank.errors import ConflictError, InputError, NotFoundError, NotReadyError
from symptomrank.filters import Day, Filter, Where
from symptomrank.judging.counting import design
from symptomrank.judging.counting.figures import USUAL_VERDICTS, Estimate, Figures
from symptomrank.judging.counting.frame import Frame, require_writers
from symptomrank.judging.names import assessor_name
from symptomrank.judging.queues import Queue
from symptomrank.judging.systems import Ranker
from symptomrank.ledger.corpus import Corpus
from symptomrank.ledger.database import Database
from symptomrank.ledger.samples import Sample, SampleTable
from symptomrank.ledger.verdicts import Verdict, VerdictTable
from symptomrank.pipeline.sampling import Sampler
from symptomrank.questionnaires import Questionnaire

_METHOD = "learned"


class Counter:
    """What it keeps in memory is kept under all that it depends on."""

    def __init__(
        self,
        db: Database,
        questionnaire: Questionnaire,
        corpus: CorpusReader,
        ranker: Ranker,
        sampler: Sampler,
    ) -> None:
        self._sampler = sampler
        self._db, self._questionnaire, self._corpus, self._ranker = db, questionnaire, corpus, ranker
        self._samples = SampleTable(db, questionnaire.name)
        self._verdicts = VerdictTable(db, questionnaire.name)
        self._frame = lru_cache(2)(self._read_frame)
        self._total = lru_cache(64)(self._estimate_total)

    def draw(
        self,
        symptom: int | str,
        method: str | None = None,
        *,
        where: Where = None,
        since: Day = None,
        until: Day = None,
        seed: int | None = None,
    ) -> Sample:
        """The symptom's sample for this filter. The first call draws it, from the ranking as it is now."""
        symptom, filter = self._id(symptom), Filter.of(where, since, until)
        if not (sample := self._find(symptom, filter)):
            self._draw(symptom, filter, method or _METHOD, seed)
            return self.sample(symptom, where=where, since=since, until=until)
        if (method or sample.method).lower() != sample.method or seed not in (None, sample.seed):
            raise ConflictError(
                f"This count has a sample already, by {sample.method} with seed {sample.seed}. "
                "Go on with that one, or discard it first."
            )
        return sample

    def sample(
        self, symptom: int | str, *, where: Where = None, since: Day = None, until: Day = None
    ) -> Sample:
        if sample := self._find(self._id(symptom), Filter.of(where, since, until)):
            return sample
        raise NotFoundError("No sample was drawn for this symptom and filter. Start a count first.")

    def samples(self, symptom: int | str | None = None) -> list[Sample]:
        chosen = None if symptom is None else self._id(symptom)
        return [sample for sample in self._samples.all() if chosen in (None, sample.symptom)]

    def discard(self, sample: Sample) -> None:
        """Its verdicts stay, and count again when their sentences come up in a later sample."""
        self._samples.delete(sample)

    def queue(self, assessor: str, sample: Sample, share: bool = False, limit: int = 10) -> Queue:
        """The next sentences that the assessor has not judged, or with `share`, that nobody has."""
        assessor = assessor_name(assessor, self._verdicts.assessors())
        judged = {each.id for each in self._counted(sample.symptom) if share or each.assessor == assessor}
        size, wanted = self._samples.size(sample), len(judged) + limit
        while True:
            ids = [id for id, _ in self._samples.rows(sample, wanted)]
            waiting = [id for id in ids if id not in judged]
            sentences = self._corpus.sentences(waiting)
            if len(sentences) >= limit or len(ids) < wanted:
                return Queue(sentences[:limit], size - len(ids) + len(sentences))
            wanted *= 2  # Some have left the index.

    def estimate(
        self,
        symptom: int | str,
        by: str | None = None,
        *,
        where: Where = None,
        since: Day = None,
        until: Day = None,
    ) -> Estimate:
        """From the sample that was drawn with this filter, or else from the best judged of those that take in more."""
        symptom, filter = self._id(symptom), Filter.of(where, since, until)
        Frame.check_field(by)
        samples = [sample for sample in self.samples(symptom) if sample.filter.covers(filter)]
        verdicts, corpus = self._counted(symptom), self._published()
        if not samples or not verdicts:
            raise self._unjudged(symptom, filter, bool(samples))

        def merit(sample: Sample) -> tuple[bool, int]:
            judged = self._frame(sample.number, corpus.revision).judged(verdicts)
            return bool(judged) and sample.filter == filter, judged

        sample = max(samples, key=merit)
        frame = self._frame(sample.number, corpus.revision)
        if not frame.judged(verdicts):
            raise self._unjudged(symptom, filter, True)
        estimate = frame.estimate(verdicts, filter, by)
        return replace(estimate, warnings=[*_drift(sample, corpus), *estimate.warnings])

    def total(self, sample: Sample) -> Figures | None:
        """The first row of the sample's estimate, or None if it has none."""
        return self._total(sample.number, self._published().revision, tuple(self._counted(sample.symptom)))

    def _draw(self, symptom: int, filter: Filter, method: str, seed: int | None) -> None:
        if seed is not None and not 0 <= seed < 2**63:
            raise InputError("A seed is a whole number from 0 up.")
        self._require_complete(self._published().complete)
        ranking = self._ranker.rank(symptom, method, limit=design.RANKED, where=filter)
        self._require_complete(ranking.complete)
        # A new seed each time: a ranking may have learned from the sentences that the last one drew.
        seed = self._samples.next_number() if seed is None else seed
        top = [hit.sentence for hit in ranking.hits[: design.whole_strata(len(ranking.hits))]]
        rest, size = self._sampler.rest(
            ranking.symptom, filter, {each.id for each in top}, design.SAMPLED, seed
        )
        if not (listed := top + rest):
            raise InputError("No sentence passes this filter, so there is nothing to count.")
        sizes, places, strata = design.draw(len(top) + size, seed, top=len(top), rest=len(rest))
        rows = [
            (stratum, listed[place].id, listed[place].writer)
            for stratum, place in zip(strata.tolist(), places.tolist(), strict=True)
        ]
        require_writers(len({writer for *_, writer in rows}))
        about = {
            "method": ranking.method,
            "seed": seed,
            "drawn": datetime.now(UTC).date().isoformat(),
            "sizes": sizes.tolist(),
            "kept": [int((strata == stratum).sum()) for stratum in range(len(sizes))],
        }
        self._samples.put(symptom, filter, ranking.provenance, about, rows)

    def _read_frame(self, number: int, revision: str) -> Frame:
        sample = next((each for each in self._samples.all() if each.number == number), None)
        if not sample:
            raise NotFoundError("That sample was discarded. Start a count first.")
        strata = dict(self._samples.rows(sample))
        return Frame(sample, strata, self._corpus.sentences(strata))

    def _estimate_total(self, number: int, revision: str, verdicts: Sequence[Verdict]) -> Figures | None:
        return self._frame(number, revision).total(verdicts) if verdicts else None

    def _find(self, symptom: int, filter: Filter) -> Sample | None:
        return next((sample for sample in self.samples(symptom) if sample.filter == filter), None)

    def _counted(self, symptom: int) -> list[Verdict]:
        return [verdict for verdict in self._verdicts.read(symptom) if verdict.purpose == "count"]

    def _published(self) -> Corpus:
        with self._db.read() as connection:
            return Corpus.read(connection)

    def _id(self, symptom: int | str) -> int:
        return self._questionnaire.find(symptom).id

    def _unjudged(self, symptom: int, filter: Filter, is_drawn: bool) -> NotReadyError:
        name = self._questionnaire.find(symptom).name + (f" ({filter})" if filter else "")
        return NotReadyError(
            f"The sample for {name} has no verdicts yet. Judge some in the workbench's Count queue."
            if is_drawn
            else f"There is no judged sample for {name}. In the workbench (`symptomrank serve`), choose Judge, "
            f"then Count, and judge about {USUAL_VERDICTS} sentences."
        )

    @staticmethod
    def _require_complete(complete: bool) -> None:
        if not complete:
            raise NotReadyError(
                "Indexing is unfinished, so a sample would miss sentences. Let `symptomrank index` finish."
            )


def _drift(sample: Sample, corpus: Corpus) -> list[str]:
    if sample.provenance["corpus"]["digest"] == corpus.digest:
        return []
    return [
        f"The index has changed since the sample was drawn, on {sample.drawn}. Sentences that have left it are "
        "not counted, and nor are new ones. To take those in, discard the sample and draw another."
    ]
