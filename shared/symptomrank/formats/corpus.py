"""Finds a corpus's files, and reads the sentences of each."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from symptomrank.errors import InputError
from symptomrank.formats import trec
from symptomrank.formats.source import Source, opened
from symptomrank.records import Sentence

READERS = {".trec": trec.read}


class Listing(NamedTuple):
    files: list[Path]
    skipped: int


def find_files(paths: Sequence[Path]) -> Listing:
    files, skipped = set(), 0
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if not path.is_dir():
            files.add(path)
        for folder, folders, names in os.walk(path):
            folders[:] = [name for name in folders if name[0] != "."]
            known = [name for name in names if name[0] != "." and Path(name).suffix.lower() in READERS]
            files.update(Path(folder, name) for name in known)
            skipped += len(names) - len(known)
    return Listing(sorted(files), skipped)


def read_sentences(
    path: Path, columns: Mapping[str, str] | None = None, on_bytes: Callable[[int], None] | None = None
) -> Iterator[Sentence]:
    with opened(path) as file:
        yield from trec.read(Source(str(path), file.read))
        if on_bytes:
            on_bytes(file.tell())
