"""Files as one stream of even batches, whether they are a few large files or thousands of small ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences
from symptomrank.records import Columns, Sentence
from symptomrank_indexer.files import File, fingerprint

BATCH_SENTENCES = 4096
_BATCH_CHARACTERS = 4_000_000


@dataclass(slots=True)
class Batch:
    sentences: list[Sentence] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    """Where each sentence came from."""
    ended: list[File] = field(default_factory=list)
    """The files that have no sentence in a later batch."""
    empty: int = 0
    share: float = 1.0
    """How much of all the files' bytes is read."""


def batches(files: Sequence[File], columns: Columns) -> Iterator[Batch]:
    batch, characters = Batch(), 0
    total, behind, position = sum(file.size for file in files) or 1, 0, 0

    def on_bytes(reached: int) -> None:
        nonlocal position
        position = reached

    for file in files:
        before, error, position = fingerprint(file.path, columns), None, 0
        try:
            for sentence in read_sentences(file.path, columns, on_bytes):
                if not sentence.text:
                    batch.empty += 1
                    continue
                batch.sentences.append(sentence)
                batch.files.append(file)
                characters += len(sentence.text) + len(sentence.pre) + len(sentence.post)
                if len(batch.sentences) == BATCH_SENTENCES or characters > _BATCH_CHARACTERS:
                    batch.share = min(1, (behind + position) / total)
                    yield batch
                    batch, characters = Batch(), 0
        except InputError as fault:
            error = str(fault)
        file.error, file.fingerprint = error, before if before == fingerprint(file.path, columns) else None
        batch.ended.append(file)
        behind += file.size
    yield batch
