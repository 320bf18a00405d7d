"""Files as one stream of even batches, whether they are a few large files or thousands of small ones."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.reading import Notes, Options
from symptomrank.ledger.files import Fingerprint
from symptomrank.records import Sentence
from symptomrank_indexer.files import File
from symptomrank_indexer.stillness import ends_a_line, fingerprint, holds_still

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


def batches(files: Sequence[File], common: Options) -> Iterator[Batch]:
    batch, characters = Batch(), 0
    total, behind, position = sum(file.size for file in files) or 1, 0, 0

    def on_bytes(reached: int) -> None:
        nonlocal position
        position = reached

    for file in files:
        position = 0
        for sentence in _read(file, common, on_bytes):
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
        batch.ended.append(file)
        behind += file.size
    yield batch


def _read(file: File, common: Options, on_bytes: Callable[[int], None]) -> Iterator[Sentence]:
    """As far as the file went when its reading began. It leaves the outcome in `file`.

    A last row with no line end may be half of one. It is taken only from a file that holds still, and from one
    that has shrunk, as a copy over it does, only once a later run finds it unchanged.
    """
    path = file.path
    file.seen, file.error, file.notes = fingerprint(path), None, Notes()
    size = file.seen.size
    has_shrunk = size < file.taken_size and file.seen != file.last_seen
    whole_lines = has_shrunk or not (ends_a_line(path, size) or holds_still(path, file.seen))
    options = replace(file.choices.options(common), whole_lines=whole_lines, size=size)
    try:
        yield from read_sentences(path, dict(file.choices.columns), on_bytes, options, file.notes)
    except InputError as fault:
        file.error = str(fault)
    if has_shrunk:
        holds_still(path, file.seen)
    is_unchanged = fingerprint(path) in (
        file.seen,
        Fingerprint(),
    )  # A file that is deleted can be read to its end.
    file.is_settled = is_unchanged and not (whole_lines and file.notes.open_end)
