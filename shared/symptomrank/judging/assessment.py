"""The verbs of judging, as the page, the REST routes and a notebook call them."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, get_args

from symptomrank.corpus.reader import CorpusReader
from symptomrank.errors import ConflictError, InputError, NotFoundError, NotReadyError
from symptomrank.evaluation import Report
from symptomrank.formats.qrels import format_qrels
from symptomrank.judging import comparison
from symptomrank.judging.agreement import Agreement, Rule, measure, resolve
from symptomrank.judging.comparison import Disagreement
from symptomrank.judging.counting.counter import Counter
from symptomrank.judging.names import assessor_name
from symptomrank.judging.queues import POOL_DEPTH, REFIT_EVERY, Queue, most_instructive, shuffled
from symptomrank.judging.systems import Ranker, Systems
from symptomrank.judging.uploads import Uploads
from symptomrank.ledger.database import Database
from symptomrank.ledger.training import unlearned
from symptomrank.ledger.verdicts import Purposes, Stance, Verdict, VerdictTable
from symptomrank.limits import RANKING_DEPTH
from symptomrank.pipeline.sampling import Sampler
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Purpose, Qrel

_HELD = {
    "train": "That text was judged for evaluation, so it never trains.",
    "evaluate": "That text was judged for training, so it can't test the model.",
}
"""By the purpose of the verdict that is refused."""


class Judging:
    """Any number of threads and processes can judge at once.

    For a symptom, a text is for training or for evaluation, whichever came first. Count verdicts stand apart.
    """

    def __init__(
        self,
        db: Database,
        questionnaire: Questionnaire,
        corpus: CorpusReader,
        ranker: Ranker,
        sampler: Sampler,
    ) -> None:
        self._db, self._questionnaire, self._corpus, self._ranker = db, questionnaire, corpus, ranker
        self._table = VerdictTable(db, questionnaire.name)
        self.uploads = Uploads(db, questionnaire)
        self.counts = Counter(db, questionnaire, corpus, ranker, sampler)
        self._systems = Systems(ranker, self.uploads)

    def judge(
        self,
        assessor: str,
        symptom: int | str,
        sentence_id: str,
        relevant: bool,
        purpose: Purpose = "train",
        stance: Stance | None = None,
    ) -> Verdict:
        """Save a verdict, in place of the assessor's earlier one. One for training counts at the next refit."""
        if purpose not in get_args(Purpose):
            raise InputError("A verdict's purpose is train, evaluate or count.")
        if stance is not None and not (relevant and stance in get_args(Stance)):
            raise InputError("A stance is present or denied, and only a relevant sentence has one.")
        assessor, symptom = self.assessor(assessor), self._id(symptom)
        found = self._corpus.sentences([sentence_id])
        if not found:
            raise NotFoundError("That sentence is not in the index, so the verdict was not saved.")
        verdict = Verdict(assessor, symptom, found[0].id, bool(relevant), purpose, stance)
        if not self._table.put(verdict, found[0]):
            raise ConflictError(f"{_HELD[purpose]} The verdict was not saved.")
        return verdict

    def undo(
        self,
        assessor: str,
        symptom: int | str,
        sentence_id: str | None = None,
        purpose: Purpose | None = None,
    ) -> Verdict | None:
        """Take back the assessor's verdict on that sentence, or their latest. None if there was none.

        With no purpose, it is one for training or evaluation.
        """
        for verdict in reversed(self.verdicts(symptom, assessor, purpose)):
            if sentence_id in (None, verdict.id) and (purpose or verdict.purpose != "count"):
                self._table.delete(verdict)
                return verdict
        return None

    def verdicts(
        self, symptom: int | str | None = None, assessor: str | None = None, purpose: Purpose | None = None
    ) -> list[Verdict]:
        """Oldest first."""
        name = None if assessor is None else self.assessor(assessor)
        verdicts = self._table.read(None if symptom is None else self._id(symptom))
        if purpose == "train":  # Format 1 let a sentence have both purposes, which counts as evaluation.
            evaluated = {(each.symptom, each.id) for each in verdicts if each.purpose == "evaluate"}
            verdicts = [each for each in verdicts if (each.symptom, each.id) not in evaluated]
        return [
            each for each in verdicts if name in (None, each.assessor) and purpose in (None, each.purpose)
        ]

    def assessors(self) -> list[str]:
        return self._table.assessors()

    def assessor(self, name: str) -> str:
        """The name under which this person's verdicts are kept."""
        return assessor_name(name, self.assessors())

    def pool(
        self,
        assessor: str,
        symptom: int | str,
        systems: Sequence[str],
        depth: int = POOL_DEPTH,
        limit: int = 100,
        purpose: Purpose = "evaluate",
    ) -> Queue:
        """What the assessor has yet to judge in the top `depth` of any of the systems, shuffled.

        A sentence that has the other purpose gives its place to the next one down.
        """
        if not systems:
            raise InputError("A pool needs a method or an uploaded run. Choose at least one.")
        if purpose not in _HELD:
            raise InputError("A pool's purpose is train or evaluate.")
        _check_depth(depth)
        assessor, symptom = self.assessor(assessor), self._id(symptom)
        judged = {verdict.id for verdict in self.verdicts(symptom, assessor, purpose)}
        other: Purpose = "train" if purpose == "evaluate" else "evaluate"
        barred = partial(self._held_for, other, self._table.purposes(symptom))
        pooled = (id for system in set(systems) for id in self._systems.top(system, symptom, depth, barred))
        ids = [id for id in shuffled(pooled, assessor) if id not in judged]
        sentences = self._corpus.sentences(ids)
        return Queue(sentences[:limit], len(sentences), missing=len(ids) - len(sentences))

    def teaching_queue(self, symptom: int | str, limit: int = REFIT_EVERY) -> Queue:
        """What would teach `learned` most, of what nobody has judged. Refit every ten verdicts or so."""
        symptom = self._id(symptom)
        hits = self._ranker.rank(symptom, "learned").hits
        purposes, judged = self._table.purposes(symptom), self._table.judged_texts(symptom)
        sentences = [each for each in most_instructive(hits, judged) if purposes.of(each) != "evaluate"]
        return Queue(sentences[:limit], len(sentences))

    def unlearned(self, symptom: int | str | None = None) -> int:
        """How many sentences the next refit would add, drop or relabel."""
        symptom = None if symptom is None else self._id(symptom)
        with self._db.read() as connection:
            return unlearned(connection, self._questionnaire.name, symptom)

    def agreement(self) -> list[Agreement]:
        """For each symptom that has verdicts."""
        by_symptom = {each.id: self._table.read(each.id) for each in self._questionnaire.symptoms}
        return [measure(symptom, verdicts) for symptom, verdicts in by_symptom.items() if verdicts]

    def qrels(self, rule: Rule = "majority", purpose: Purpose | None = None) -> list[Qrel]:
        """With no purpose, those for training and for evaluation."""
        purposes: Sequence[Purpose] = [purpose] if purpose else ["train", "evaluate"]
        return resolve((verdict for each in purposes for verdict in self.verdicts(purpose=each)), rule)

    def export(
        self, rule: Rule = "majority", form: Literal["trec", "erisk"] = "trec", purpose: Purpose | None = None
    ) -> str:
        """The text of a qrels file, which `evaluate` and `learn` read."""
        if qrels := self.qrels(rule, purpose):
            return format_qrels(qrels, form)
        raise NotReadyError("There are no such verdicts to export. Judge some sentences first.")

    def truth(self, qrels: str | None = None, rule: Rule = "majority") -> list[Qrel]:
        """What systems are scored against: the uploaded qrels of that name, or else the evaluation verdicts."""
        return self.qrels(rule, "evaluate") if qrels is None else self.uploads.qrels(qrels)

    def compare(self, systems: Sequence[str], qrels: str | None = None, rule: Rule = "majority") -> Report:
        """Score the systems against `truth`, by the code behind `evaluate`."""
        if not systems:
            raise InputError("There is nothing to compare. Choose a method or an uploaded run.")
        truth = self.truth(qrels, rule)
        if not truth:
            raise NotReadyError(
                "There is nothing to score against. Judge a pool for evaluation, or upload qrels."
            )
        symptoms = sorted({qrel.symptom for qrel in truth})
        runs = [self._systems.run(system, symptoms) for system in dict.fromkeys(systems)]
        taught = {
            symptom: self._held_for(
                "train", self._table.purposes(symptom), {id for run in runs for id in run.scores[symptom]}
            )
            for symptom in symptoms
            if qrels is None
        }
        return comparison.report(truth, runs, taught)

    def disagreements(
        self,
        symptom: int | str,
        first: str,
        second: str,
        depth: int = POOL_DEPTH,
        qrels: str | None = None,
        rule: Rule = "majority",
    ) -> list[Disagreement]:
        """The hits in the top `depth` of one system alone, labelled as `compare` labels them."""
        _check_depth(depth)
        symptom = self._id(symptom)
        one, other = self._systems.ids(first, symptom), self._systems.ids(second, symptom)
        rows = [(first, *row) for row in comparison.only_in_top(one, other, depth)]
        rows += [(second, *row) for row in comparison.only_in_top(other, one, depth)]
        sentences = {each.id: each for each in self._corpus.sentences([id for *_, id in rows])}
        labels = {qrel.id: bool(qrel.relevant) for qrel in self.truth(qrels, rule) if qrel.symptom == symptom}
        taught = self._held_for("train", self._table.purposes(symptom), sentences)
        return [
            Disagreement(system, rank, other_rank, id, sentences.get(id), labels.get(id), id in taught)
            for system, rank, other_rank, id in rows
        ]

    def _id(self, symptom: int | str) -> int:
        return self._questionnaire.find(symptom).id

    def _held_for(self, purpose: Purpose, purposes: Purposes, ids: Iterable[str]) -> set[str]:
        """Those of the ids whose indexed sentences have this purpose."""
        if purpose not in purposes:
            return set()
        return {each.id for each in self._corpus.sentences(ids) if purposes.of(each) == purpose}


def _check_depth(depth: int) -> None:
    if not 1 <= depth <= RANKING_DEPTH:
        raise InputError(f"The depth must be from 1 to {RANKING_DEPTH}.")
