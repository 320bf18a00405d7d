"""The verbs of judging, as the page, the REST routes and a notebook call them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from symptomrank.errors import InputError, NotFoundError, NotReadyError
from symptomrank.formats.qrels import format_qrels
from symptomrank.judging import comparison
from symptomrank.judging.agreement import Agreement, Rule, measure, resolve
from symptomrank.judging.comparison import Disagreement
from symptomrank.judging.names import checked_name
from symptomrank.judging.queues import POOL_DEPTH, REFIT_EVERY, Queue, most_instructive, shuffled_pool
from symptomrank.judging.systems import Ranker, is_method, scored
from symptomrank.judging.uploads import Scored, Uploads
from symptomrank.ledger.training import unlearned
from symptomrank.ledger.verdicts import Verdict, VerdictTable
from symptomrank.limits import RANKING_DEPTH
from symptomrank.records import Purpose, Qrel

if TYPE_CHECKING:
    from symptomrank.corpus.reader import CorpusReader
    from symptomrank.evaluation import Report
    from symptomrank.ledger.database import Database
    from symptomrank.questionnaires import Questionnaire


class Judging:
    """Keeps nothing in memory, so any number of threads and processes can judge at once."""

    def __init__(
        self, db: "Database", questionnaire: "Questionnaire", corpus: "CorpusReader", ranker: Ranker
    ) -> None:
        self._db, self._questionnaire, self._corpus, self._ranker = db, questionnaire, corpus, ranker
        self._table = VerdictTable(db, questionnaire.name)
        self.uploads = Uploads(db, questionnaire)

    def judge(
        self, assessor: str, symptom: int | str, sentence_id: str, relevant: bool, purpose: Purpose = "train"
    ) -> Verdict:
        """Save a verdict, in place of the assessor's earlier one. It counts at the next refit."""
        if purpose not in get_args(Purpose):
            raise InputError("A verdict's purpose is train or evaluate.")
        assessor, symptom = self._assessor(assessor), self._id(symptom)
        found = self._corpus.sentences([sentence_id])
        if not found:
            raise NotFoundError("That sentence is not in the index. Load the queue again.")
        verdict = Verdict(assessor, symptom, found[0].id, bool(relevant), purpose)
        self._table.put(verdict, found[0])
        return verdict

    def undo(self, assessor: str, symptom: int | str, sentence_id: str | None = None) -> Verdict | None:
        """Take back the assessor's verdict on that sentence, or their latest. None if there was none."""
        for verdict in reversed(self.verdicts(symptom, assessor)):
            if sentence_id in (None, verdict.id):
                self._table.delete(verdict)
                return verdict
        return None

    def verdicts(
        self, symptom: int | str | None = None, assessor: str | None = None, purpose: Purpose | None = None
    ) -> list[Verdict]:
        """Oldest first."""
        name = None if assessor is None else self._assessor(assessor)
        verdicts = self._table.read(None if symptom is None else self._id(symptom))
        return [
            each for each in verdicts if name in (None, each.assessor) and purpose in (None, each.purpose)
        ]

    def assessors(self) -> list[str]:
        return self._table.assessors()

    def pool(
        self,
        assessor: str,
        symptom: int | str,
        systems: Sequence[str],
        depth: int = POOL_DEPTH,
        limit: int = 100,
    ) -> Queue:
        """What the assessor has yet to judge in the top `depth` of any of the systems, shuffled."""
        if not systems:
            raise InputError("A pool needs a method or an uploaded run. Choose at least one.")
        _check_depth(depth)
        assessor = self._assessor(assessor)
        judged = {verdict.id for verdict in self.verdicts(symptom, assessor)}
        pool = shuffled_pool((self._scored(system, symptom) for system in set(systems)), depth, assessor)
        ids = [id for id in pool if id not in judged]
        sentences = self._corpus.sentences(ids)
        return Queue(sentences[:limit], len(sentences), missing=len(ids) - len(sentences))

    def teaching_queue(self, symptom: int | str, limit: int = REFIT_EVERY) -> Queue:
        """What would teach `learned` most, of what nobody has judged. Refit every ten verdicts or so."""
        symptom = self._id(symptom)
        hits = self._ranker.rank(symptom, "learned", False).hits
        sentences = most_instructive(hits, self._table.judged_texts(symptom))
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
        return resolve(self.verdicts(purpose=purpose), rule)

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

    def compare(self, systems: Sequence[str], qrels: str | None = None, rule: Rule = "majority") -> "Report":
        """Score the systems against `truth`, by the code behind `evaluate`."""
        if not systems:
            raise InputError("There is nothing to compare. Choose a method or an uploaded run.")
        truth = tuple(self.truth(qrels, rule))
        if not truth:
            raise NotReadyError(
                "There is nothing to score against. Judge a pool for evaluation, or upload qrels."
            )
        symptoms = sorted({qrel.symptom for qrel in truth})
        # Scored as not relevant, these would count against the very method that learned from them.
        left_out = self._judged_for_training_only(truth) if qrels is None else set()
        lists = tuple(
            (
                system,
                tuple((id, comparison.without(self._scored(system, id), id, left_out)) for id in symptoms),
            )
            for system in dict.fromkeys(systems)
        )
        methods = filter(is_method, systems)
        trained_on = frozenset().union(
            *(self._ranker.rank(symptoms[0], each, False).trained_on for each in methods)
        )
        report = comparison.report(truth, lists, trained_on)
        if left_out:
            note = f"Sentences judged only for training ({len(left_out):,}) were left out of every list."
            return replace(report, warnings=[*report.warnings, note])
        return report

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
        one, other = self._scored(first, symptom), self._scored(second, symptom)
        rows = [(first, *row) for row in comparison.only_in_top(one, other, depth)]
        rows += [(second, *row) for row in comparison.only_in_top(other, one, depth)]
        sentences = {each.id: each for each in self._corpus.sentences([id for *_, id in rows])}
        labels = {qrel.id: qrel.relevant for qrel in self.truth(qrels, rule) if qrel.symptom == symptom}
        return [
            Disagreement(system, rank, other_rank, id, sentences.get(id), labels.get(id))
            for system, rank, other_rank, id in rows
        ]

    def _assessor(self, name: str) -> str:
        """As first spelt, since a capital must not give one person a second vote."""
        name = checked_name(name, "an assessor")
        return next((known for known in self.assessors() if known.casefold() == name.casefold()), name)

    def _id(self, symptom: int | str) -> int:
        return self._questionnaire.find(symptom).id

    def _scored(self, system: str, symptom: int | str) -> Scored:
        return scored(system, self._id(symptom), self._ranker, self.uploads)

    def _judged_for_training_only(self, truth: Sequence[Qrel]) -> set[tuple[int, str]]:
        symptoms = {qrel.symptom for qrel in truth}
        taught = {
            (each.symptom, each.id) for each in self.verdicts(purpose="train") if each.symptom in symptoms
        }
        return taught - {(qrel.symptom, qrel.id) for qrel in truth}


def _check_depth(depth: int) -> None:
    if not 1 <= depth <= RANKING_DEPTH:
        raise InputError(f"The depth must be from 1 to {RANKING_DEPTH}.")
