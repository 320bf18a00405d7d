"""Learn: find the sentences that a qrels file judges, and make them part of the training set."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.folder import BACKGROUND_SIZE, Folder
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.formats.qrels import read_qrels
from symptomrank.learning.training import resolve
from symptomrank.records import Columns, Progress, Sentence
from symptomrank.text import digest, writer_of


@dataclass(frozen=True, slots=True)
class Lesson:
    judgments: int
    relevant: int
    relabelled: int
    """How many of them overrule an earlier label."""
    missing: tuple[str, ...]
    """The judged ids that have no text, and so teach nothing."""


def add_judgments(
    folder: Folder, qrels_file: Path, paths: Sequence[Path], columns: Columns, progress: Progress
) -> Lesson:
    """The file's judgments take the place of those that it gave before."""
    qrels, questionnaire = read_qrels(qrels_file), folder.questionnaire
    if unknown := {qrel.symptom for qrel in qrels} - {symptom.id for symptom in questionnaire.symptoms}:
        raise InputError(
            f"{qrels_file} judges symptom {min(unknown)}, which {questionnaire.name} does not have. "
            "Set SYMPTOMRANK_QUESTIONNAIRE to the one that it judges."
        )
    ids = {qrel.id for qrel in qrels}
    found = (
        _find(folder, ids, paths, columns, progress)
        if paths
        else {s.id: s for s in folder.sentences(sorted(ids))}
    )
    if not found:
        where = "those files" if paths else "the index"
        raise InputError(
            f"None of the {len(ids):,} sentences that {qrels_file} judges is in {where}. "
            "Name the files or folders that hold them, after the qrels file."
        )
    folder.fix_encoder()
    sentences = list(found.values())
    for start in range(0, len(sentences), 4096):
        progress("Embedding judged sentences", start, len(sentences))
        folder.embed(sentences[start : start + 4096])
    progress("Embedding judged sentences", len(sentences), len(sentences))

    source = questionnaire.name, str(qrels_file.resolve())
    taken = [qrel for qrel in qrels if qrel.id in found]
    earlier = {(j.symptom, j.sentence.id, j.sentence.text, j.relevant) for j in folder.training().judgments}
    relabelled = sum(
        (symptom, id, found[id].text, not relevant) in earlier for symptom, id, relevant in taken
    )
    with folder.db.write() as connection:
        connection.execute("DELETE FROM judgments WHERE questionnaire = ? AND source = ?", source)
        connection.executemany(
            "INSERT INTO judgments (questionnaire, source, symptom, id, relevant, writer, text, assessor, purpose)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, '', 'train')",
            [(*source, *qrel, found[qrel.id].writer, found[qrel.id].text) for qrel in taken],
        )
        resolve(connection, questionnaire.name)
    forgotten = folder.forgotten()
    missing = sorted(id for id in ids - found.keys() if writer_of(id) not in forgotten)
    return Lesson(len(taken), sum(qrel.relevant for qrel in taken), relabelled, tuple(missing))


def sample(folder: Folder, paths: Sequence[Path], columns: Columns, progress: Progress) -> list[Sentence]:
    """The background that these files would give if they were indexed."""
    sentences = (sentence for _, sentence in _read(folder, paths, columns, progress))
    return heapq.nsmallest(BACKGROUND_SIZE, sentences, key=lambda sentence: digest(sentence.id))


def _find(
    folder: Folder, ids: set[str], paths: Sequence[Path], columns: Columns, progress: Progress
) -> dict[str, Sentence]:
    found: dict[str, tuple[Path, Sentence]] = {}
    for file, sentence in _read(folder, paths, columns, progress):
        if sentence.id in ids:
            first_file, first = found.setdefault(sentence.id, (file, sentence))
            if first.text != sentence.text:
                raise InputError(
                    f"The judged id {sentence.id} has one text in {first_file} and another in {file}. "
                    "Learn each year's judgments with that year's files alone."
                )
    return {id: sentence for id, (_, sentence) in found.items()}


def _read(
    folder: Folder, paths: Sequence[Path], columns: Columns, progress: Progress
) -> Iterator[tuple[Path, Sentence]]:
    forgotten = folder.forgotten()
    files = find_files(paths).files
    for done, file in enumerate(files, 1):
        for sentence in read_sentences(file, columns):
            if sentence.text and sentence.writer not in forgotten:
                yield file, sentence
        progress("Reading files", done, len(files))
