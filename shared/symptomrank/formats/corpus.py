"""Finds a corpus's files, and reads the sentences of each. A new format is a module and a line in READERS."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from symptomrank.errors import InputError, TooLargeError
from symptomrank.formats import trec
from symptomrank.formats.archives import COMPRESSIONS, Meter, decompressed, zip_members
from symptomrank.formats.cleaning import tidy
from symptomrank.formats.json_records import is_about_something_else
from symptomrank.formats.reading import Notes, Options, Origin
from symptomrank.formats.source import CHUNK_BYTES, Read, Source, opened
from symptomrank.records import Columns, Sentence

# For each suffix, the module here that has its `read(source, origin)`, or `read_file` if it is not text.
READERS = {
    ".trec": "trec",
    ".jsonl": "json_records",
    ".ndjson": "json_records",
    ".json": "json_records",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".parquet": "parquet",
    ".xlsx": "excel",
    ".xml": "erisk_xml",
    ".txt": "plain_text",
}
_KNOWN = f"The formats are {', '.join(READERS)}, each also in a {', '.join(COMPRESSIONS)} or .zip."
_DEFAULTS = Options()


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
    path: Path,
    columns: Columns = None,
    on_bytes: Callable[[int], None] | None = None,
    options: Options = _DEFAULTS,
    notes: Notes | None = None,
) -> Iterator[Sentence]:
    """Streams, empty sentences too. `on_bytes` is told the position in the file on disk.

    An error means that the file was not read to its end. Broken lines go into `notes`; without
    those, the first is raised once the other lines are read.
    """
    with opened(path) as file:
        reader = _Reader(file, Meter(file, str(path), on_bytes), columns or {}, options, notes or Notes())
        if not file.peek(1) and _is_wanted(path.name):  # Emptied, whatever its format.
            return
        if path.suffix.lower() == ".zip":
            yield from reader.archive(str(path))
        else:
            yield from reader.member(str(path), file.read, is_on_disk=True)
    if notes is None and reader.notes.faults:
        raise InputError(reader.notes.faults[0])


class _Reader(NamedTuple):
    file: io.BufferedReader
    meter: Meter
    columns: Mapping[str, str]
    options: Options
    notes: Notes

    def archive(self, name: str) -> Iterator[Sentence]:
        """A bad member is reported once the others are read."""
        first_error, members, failures = None, 0, 0
        for member, read in zip_members(self.file, name, _is_wanted):
            try:
                if member.lower().endswith(".json"):
                    head, read = _peek(self.meter.watch(read))
                    if is_about_something_else(head):
                        continue
                members += 1
                yield from self.member(f"{name}/{tidy(member)}", read, is_on_disk=False)
            except TooLargeError:
                raise
            except InputError as error:
                first_error, failures = first_error or error, failures + 1
        if first_error:
            tally = f"Files of the archive with faults: {failures:,} of {max(members, failures):,}."
            raise type(first_error)(f"{first_error} {tally}")
        if not members and any(not each.endswith("/") for each in zipfile.ZipFile(self.file).namelist()):
            raise InputError(f"{name} holds no file of a known format. {_KNOWN}")

    def member(self, name: str, read: Read, is_on_disk: bool) -> Iterator[Sentence]:
        inner, compression = _unpacked(name)
        is_plain, options = is_on_disk and not compression, self.options
        if compression:
            read = decompressed(self.meter.watch(read), compression)
        elif is_plain and options.size is not None:
            read = partial(_up_to, self.file, options.size)
        read = self.meter.watch(read)
        reader = READERS.get(inner.suffix.lower())
        if not reader and (compression or not inner.suffix):  # Reddit's dumps: RC_2020-01.zst
            head, read = _peek(read)
            is_json = head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"{", b"["))
            reader = "json_records" if is_json else None if inner.suffix else "trec"
        if not reader:
            raise InputError(f"{name} has no known suffix: unpack it, or save it in another format. {_KNOWN}")
        origin = Origin(name, tidy(inner.stem) or "unnamed", self.columns, options, self.notes)
        module = import_module(f"{__package__}.{reader}")
        if hasattr(module, "read_file"):
            file: IO[bytes] = self.file
            if not is_plain:  # These formats are read from their end.
                file = io.BytesIO(b"".join(iter(partial(read, CHUNK_BYTES), b"")))
            if file.read(1):
                yield from module.read_file(file, self.meter, origin)
        else:
            # JSON is UTF-8 by definition, so a bad byte there is damage to one line, and no other encoding.
            errors = "surrogateescape" if reader == "json_records" else "strict"
            source = Source(name, read, is_plain and options.whole_lines, errors)
            if reader in ("plain_text", "erisk_xml") and trec.recognises(source):
                module = trec
            try:
                yield from module.read(source, origin)
            finally:
                self.notes.open_end = is_plain and source.open_end
        origin.refuse_if_all_broken()


def _up_to(file: io.BufferedReader, end: int, size: int) -> bytes:
    size = max(0, min(size, end - file.tell()))
    if len(data := file.read(size)) < size:
        raise EOFError  # It shrank meanwhile, perhaps to half a row.
    return data


def _peek(read: Read) -> tuple[bytes, Read]:
    """The first chunk, and a way to read all the chunks, that one too."""
    head = read(CHUNK_BYTES)
    chunks = chain([head], iter(partial(read, CHUNK_BYTES), b""))
    return head, lambda _: next(chunks, b"")


def _belongs(entry: Path) -> bool:
    if entry.name.startswith("."):
        return False
    try:
        if entry.suffix.lower() == ".json" and entry.is_file():
            with entry.open("rb") as file:
                return not is_about_something_else(file.read(CHUNK_BYTES))
        # Reading a pipe or a device might never end. A broken link is taken, so that it is reported.
        return entry.is_dir() or (_is_wanted(entry.name) and (entry.is_file() or not entry.exists()))
    except OSError:
        return True


def _is_wanted(name: str) -> bool:
    # Excel keeps a file named ~$… beside a workbook that is open.
    hidden = any(part.startswith((".", "~$")) and part != ".." for part in PurePath(name).parts)
    inner, compression = _unpacked(name)
    return not hidden and (
        inner.suffix.lower() in (*READERS, ".zip") or bool(compression and not inner.suffix)
    )


def _unpacked(name: str) -> tuple[PurePath, str]:
    """The name inside, and the suffix of the compression around it, if any."""
    suffix = PurePath(name).suffix.lower()
    return (PurePath(name[: -len(suffix)]), suffix) if suffix in COMPRESSIONS else (PurePath(name), "")
