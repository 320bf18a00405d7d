"""Learn and unlearn: find the sentences that a qrels file judges, and keep them in the training set."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from os import PathLike
from pathlib import Path, PurePath

from symptomrank.corpus.embedding import Embedding
from symptomrank.corpus.reader import BACKGROUND_SIZE, CorpusReader
from symptomrank.errors import InputError, NotFoundError
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.formats.qrels import read_qrels
from symptomrank.formats.reading import Notes, Options
from symptomrank.ledger.database import Database
from symptomrank.ledger.erasure import allowed
from symptomrank.ledger.training import read_training, replace_source, sources
from symptomrank.ledger.verdicts import read_purposes
from symptomrank.paths import Paths, as_paths, key_of
from symptomrank.questionnaires import Questionnaire
from symptomrank.records import Columns, Judgment, Progress, Qrel, Sentence
from symptomrank.text import digest, digest_of, writer_of

Qrels = str | PathLike[str] | Sequence[Qrel]
Texts = Paths | Sequence[Sentence]
"""Where the judged sentences are: files and folders, or the sentences themselves."""


@dataclass(frozen=True, slots=True)
class Learned:
    judgments: int
    relevant: int
    relabelled: int
    """How many of them overrule an earlier label."""
    missing: tuple[str, ...]
    """The judged ids that have no text, and so teach nothing."""
    disputed: int = 0
    """How many of the relevant ones are not unanimous."""
    held_out: int = 0
    """How many were not taken, since their sentences were judged for evaluation."""


class JudgmentFiles:
    def __init__(
        self, db: Database, questionnaire: Questionnaire, corpus: CorpusReader, embedding: Embedding
    ) -> None:
        self._db, self._questionnaire, self._corpus, self._embedding = db, questionnaire, corpus, embedding

    def add(
        self, given: Qrels, unanimous: Qrels | None, texts: Texts, columns: Columns, progress: Progress
    ) -> Learned:
        """The file's judgments take the place of those that it gave before."""
        qrels, name, questionnaire = _read(given), _name(given), self._questionnaire
        if unknown := {qrel.symptom for qrel in qrels} - {symptom.id for symptom in questionnaire.symptoms}:
            raise InputError(
                f"{name} judges symptom {min(unknown)}, which {questionnaire.name} does not have. "
                "Set SYMPTOMRANK_QUESTIONNAIRE to the one that it judges."
            )
        disputed = set() if unanimous is None else _disputed(qrels, name, unanimous)
        ids = {qrel.id for qrel in qrels}
        found = self._find(ids, texts, columns, progress)
        if not found:
            raise InputError(
                f"None of the {len(ids):,} sentences that {name} judges is in "
                f"{'those files' if texts else 'the index'}. "
                "Name the files or folders that hold them, after the qrels file."
            )
        self._embed(list(found.values()), progress)
        offered = [
            Judgment(symptom, found[id], bool(relevant), (symptom, id) in disputed)
            for symptom, id, relevant in qrels
            if id in found
        ]
        with self._db.write() as connection:
            training = read_training(connection, questionnaire.name)
            earlier = set(map(_label, training.judgments))
            symptoms = {each.symptom for each in offered}
            held = {each: read_purposes(connection, questionnaire.name, each) for each in symptoms}
            taken = [
                each
                for each in offered
                if held[each.symptom].of(each.sentence) != "evaluate"
                or (each.symptom, each.sentence.id) in training.pairs
            ]
            replace_source(connection, questionnaire.name, _source(given), taken)
        forgotten = self._corpus.forgotten()
        return Learned(
            len(taken),
            sum(each.relevant for each in taken),
            sum(_label(each._replace(relevant=not each.relevant)) in earlier for each in taken),
            tuple(sorted(id for id in ids - found.keys() if writer_of(id) not in forgotten)),
            sum(each.disputed for each in taken),
            len(offered) - len(taken),
        )

    def drop(self, given: Qrels) -> int:
        """A file that has moved or gone goes by its name, if no other that was learned has it."""
        source, questionnaire = _source(given), self._questionnaire.name
        with self._db.read() as connection:
            learned = sources(connection, questionnaire)
        named = [each for each in learned if PurePath(each).name == PurePath(source).name]
        if source not in learned and len(named) != 1:
            those = f"Name one of: {', '.join(learned)}" if learned else "No file was"
            raise NotFoundError(f"{_name(given)} was not learned for {questionnaire}. {those}.")
        with self._db.write() as connection:
            return replace_source(connection, questionnaire, source if source in learned else named[0], [])

    def sample(self, texts: Texts, columns: Columns, progress: Progress) -> list[Sentence]:
        """The background that these files would give if they were indexed."""
        sentences = (sentence for _, sentence in self._sentences(texts, columns, progress))
        return heapq.nsmallest(BACKGROUND_SIZE, sentences, key=lambda sentence: digest(sentence.id))

    def _find(self, ids: set[str], texts: Texts, columns: Columns, progress: Progress) -> dict[str, Sentence]:
        if not texts:
            return {sentence.id: sentence for sentence in self._corpus.sentences(sorted(ids))}
        found: dict[str, tuple[object, Sentence]] = {}
        for file, sentence in self._sentences(texts, columns, progress):
            if sentence.id in ids:
                first_file, first = found.setdefault(sentence.id, (file, sentence))
                if first.text != sentence.text:
                    raise InputError(
                        f"The judged id {sentence.id} has one text in {first_file} and another in {file}. "
                        "Learn each year's judgments with that year's files alone."
                    )
        sentences = [sentence for _, sentence in found.values()]
        with self._db.read() as connection:
            return {each.id: each for each in compress(sentences, allowed(connection, sentences))}

    def _sentences(
        self, texts: Texts, columns: Columns, progress: Progress
    ) -> Iterator[tuple[object, Sentence]]:
        forgotten = self._corpus.forgotten()
        return (
            (place, sentence)
            for place, sentence in _located(texts, columns, self._embedding, progress)
            if sentence.text and sentence.writer not in forgotten
        )

    def _embed(self, sentences: Sequence[Sentence], progress: Progress) -> None:
        self._embedding.fix()
        for start in range(0, len(sentences), 4096):
            progress("Embedding judged sentences", start, len(sentences))
            self._embedding.embed(sentences[start : start + 4096])
        progress("Embedding judged sentences", len(sentences), len(sentences))


def _located(
    texts: Texts, columns: Columns, embedding: Embedding, progress: Progress
) -> Iterator[tuple[object, Sentence]]:
    given = [texts] if isinstance(texts, str | PathLike) else texts
    for each in given:
        if isinstance(each, Sentence):
            yield "the list", each._replace(writer=each.writer or writer_of(each.id))
    files = find_files(as_paths([each for each in given if not isinstance(each, Sentence)])).files
    # Writings are cut as `index` cuts them, for the same ids. A broken line matters only if it is judged.
    options = Options(language=embedding.language or "en", fits=embedding.length_test())
    for done, file in enumerate(files, 1):
        yield from ((file, sentence) for sentence in read_sentences(file, columns, None, options, Notes()))
        progress("Reading files", done, len(files))


def _disputed(qrels: Iterable[Qrel], name: str, unanimous: Qrels) -> set[tuple[int, str]]:
    relevant, agreed = ({(s, id) for s, id, label in each if label} for each in (qrels, _read(unanimous)))
    if extra := agreed - relevant:
        symptom, id = min(extra)
        raise InputError(
            f"{_name(unanimous)} has {id} relevant to symptom {symptom}, and {name} does not. "
            "Give the majority judgments first, and the unanimous ones of the same sentences after --unanimous."
        )
    return relevant - agreed


def _label(judgment: Judgment) -> tuple[int, str, str, bool]:
    return judgment.symptom, judgment.sentence.id, judgment.sentence.text, judgment.relevant


def _read(qrels: Qrels) -> list[Qrel]:
    if isinstance(qrels, str | PathLike):
        return read_qrels(as_paths(qrels)[0])
    return list({(symptom, id): Qrel(int(symptom), id, bool(label)) for symptom, id, label in qrels}.values())


def _name(qrels: Qrels) -> str:
    return str(Path(qrels)) if isinstance(qrels, str | PathLike) else "the list"


def _source(qrels: Qrels) -> str:
    """A file goes by its path, and a list by its content."""
    if isinstance(qrels, str | PathLike):
        return key_of(as_paths(qrels)[0]).decode(errors="backslashreplace")
    return f"list-{digest_of(sorted(_read(qrels)))}"
