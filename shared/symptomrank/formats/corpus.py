"""Finds a corpus's files, and reads the sentences of each. A new format is a module and a line in READERS."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import import_module
from io import BufferedReader
from pathlib import Path, PurePath
from typing import NamedTuple

from symptomrank.errors import InputError, TooLargeError
from symptomrank.formats import trec
from symptomrank.formats.archives import Meter, gunzipped, zip_members
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.source import Read, Source, opened
from symptomrank.formats.writings import Origin
from symptomrank.records import Columns, Sentence

# For each suffix, the module here that has its `read(source, origin)`.
READERS = {
    ".trec": "trec",
    ".jsonl": "json_lines",
    ".ndjson": "json_lines",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".xml": "erisk_xml",
    ".txt": "plain_text",
}
_KNOWN = f"The formats are {', '.join(READERS)}, each also in a .gz or .zip."


class Listing(NamedTuple):
    files: list[Path]
    skipped: int
    """Hidden files and folders, and files of no known suffix."""


def find_files(paths: Sequence[Path]) -> Listing:
    """A file that is named is always listed, and so is a folder that can't be opened: reading it says why."""
    files: set[Path] = set()
    skipped, visited = 0, set()
    for path in paths:
        if not os.path.lexists(path):
            raise InputError(f"{path} does not exist.")
    pending = sorted(paths, reverse=True)
    while pending:
        path = pending.pop()
        # Links can lead to one place twice, or in a circle.
        if (real := os.path.realpath(path)) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(path.iterdir(), reverse=True)
        except OSError:
            files.add(path)
            continue
        taken = [entry for entry in entries if _belongs(entry)]
        skipped += len(entries) - len(taken)
        pending += taken
    return Listing(sorted(files), skipped)


def read_sentences(
    path: Path, columns: Columns = None, on_bytes: Callable[[int], None] | None = None
) -> Iterator[Sentence]:
    """Streams, empty sentences too. `on_bytes` is told the position in the file on disk."""
    with opened(path) as file:
        meter = Meter(file, str(path), on_bytes)
        if path.suffix.lower() == ".zip":
            yield from _read_zip(file, str(path), meter, columns or {})
        else:
            yield from _read(str(path), file.read, meter, columns or {})


def _read_zip(
    file: BufferedReader, name: str, meter: Meter, columns: Mapping[str, str]
) -> Iterator[Sentence]:
    """A bad member is reported once the others are read."""
    first_error, members, failures = None, 0, 0
    for member, read in zip_members(file, name, _is_wanted):
        members += 1
        try:
            yield from _read(f"{name}/{tidy(member)}", read, meter, columns)
        except TooLargeError:
            raise
        except InputError as error:
            first_error, failures = first_error or error, failures + 1
    if not members:
        raise InputError(f"{name} holds no file of a known format. {_KNOWN}")
    if first_error:
        raise InputError(f"{first_error} Files of the archive with faults: {failures:,} of {members:,}.")


def _read(name: str, read: Read, meter: Meter, columns: Mapping[str, str]) -> Iterator[Sentence]:
    file = _unpacked(name)
    reader = READERS.get(file.suffix.lower() or ".trec")
    if not reader:
        raise InputError(f"{name} has no known suffix: unpack it, or save it in another format. {_KNOWN}")
    if name.lower().endswith(".gz"):
        read = gunzipped(meter.watch(read))
    source = Source(name, meter.watch(read))
    if reader in ("plain_text", "erisk_xml") and trec.recognises(source):
        reader = "trec"
    yield from import_module(f"{__package__}.{reader}").read(
        source, Origin(tidy(file.stem) or "unnamed", columns)
    )


def _belongs(entry: Path) -> bool:
    if entry.name.startswith("."):
        return False
    try:
        # Reading a pipe or a device might never end. A broken link is taken, so that it is reported.
        return entry.is_dir() or (_is_wanted(entry.name) and (entry.is_file() or not entry.exists()))
    except OSError:
        return True


def _is_wanted(name: str) -> bool:
    hidden = any(part.startswith(".") and part != ".." for part in PurePath(name).parts)
    return not hidden and _unpacked(name).suffix.lower() in (*READERS, ".zip")


def _unpacked(name: str) -> PurePath:
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name)
