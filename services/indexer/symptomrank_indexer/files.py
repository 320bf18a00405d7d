"""Which files are new, changed or gone, and what the end of a reading means for a file's sentences."""

import os
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.formats.corpus import find_files
from symptomrank.formats.reading import Notes
from symptomrank.ledger import files, occurrences
from symptomrank.ledger.files import Fingerprint, KnownFile
from symptomrank.paths import followed
from symptomrank_indexer.choices import Choices
from symptomrank_indexer.report import Report
from symptomrank_indexer.stillness import fingerprint


@dataclass(slots=True, eq=False)
class File:
    """One reading of a file."""

    path: Path
    size: int
    choices: Choices
    stored_choices: str
    """Those of the readings before."""
    id: int
    scan: int
    """Numbers this reading. A row that it never sees is a sentence that the file no longer has."""
    last_seen: Fingerprint
    taken_size: int
    seen: Fingerprint = field(default_factory=Fingerprint)
    is_settled: bool = False
    """Set at the end of a reading, unless the file changed meanwhile or may be cut in mid-row."""
    error: str | None = None
    notes: Notes = field(default_factory=Notes)
    conflicts: list[str] = field(default_factory=list)
    first: int | None = None
    last: int | None = None
    inherited: Counter[int] = field(default_factory=Counter)
    """How many of its sentences came to it from each gone file."""


def list_files(paths: Sequence[Path], data: Path, report: Report) -> dict[Path, Path]:
    """Each file by the path that leads to it, with the one that it has once links are followed."""
    found: dict[Path, Path] = {}
    store = followed(data / "qdrant")
    for path in paths:
        try:
            listing = find_files([path])
        except InputError as error:
            report.errors[path] = str(error)
            continue
        report.skipped_files += listing.skipped
        found.update(
            (file, real) for file in listing.files if not (real := followed(file)).is_relative_to(store)
        )
    return found


def survey(
    connection: sqlite3.Connection,
    listed: dict[Path, Path],
    named: Sequence[Path],
    choices: Choices,
    report: Report,
) -> tuple[dict[int, Path], dict[int, Path]]:
    """Bring the ledger's files up to date. Returns those to read, and those that have not changed, by id."""
    before = {each.id for each in files.known_files(connection) if each.gone}
    _follow_names(connection, listed)
    known = {each.path: each for each in files.known_files(connection)}
    gone = [each.id for each in known.values() if not is_there(each)]
    files.set_gone(connection, list(before), False)
    files.set_gone(connection, gone, True)
    for id in set(gone) - before:
        occurrences.give_up_shared(connection, id)
    changed, unchanged, asked = {}, {}, set(map(followed, named))
    for real, path in {real: path for path, real in listed.items()}.items():
        file, now = known[real], fingerprint(path)
        own = choices.after(file.options)
        report.whole_files += bool(choices.filters and not own.filters)
        if file.state == "removed" and file.fingerprint[:2] == now[:2] and real not in asked:
            report.removed_files += 1
        elif (file.state, file.fingerprint, file.options) == ("taken", now, own.stored()):
            unchanged[file.id] = path
        else:
            changed[file.id] = path
    report.unchanged_files = len(unchanged)
    return changed, unchanged


def begin(connection: sqlite3.Connection, id: int, path: Path, choices: Choices) -> File:
    size, stored = fingerprint(path).size, files.options_of(connection, id)
    return File(path, size, choices.after(stored), stored, *files.begin(connection, id, size))


def finish(connection: sqlite3.Connection, file: File, report: Report) -> None:
    """Only a file that was read to its end, and held still, may drop sentences."""
    state: files.State
    error = file.error
    if not file.is_settled:
        state, error = "unfinished", None
        report.put_off.append(file.path)
    elif error:
        state = "failed"
    else:
        _replace_earlier_versions(connection, file)
        state = "clashed" if file.conflicts else "taken"
        if file.conflicts:
            more = f" {len(file.conflicts) - 1:,} more ids clash too." if file.conflicts[1:] else ""
            error = f"{file.path}: {file.conflicts[0]}{more} Give each sentence an id of its own."
    if error:
        report.errors[file.path] = error
    is_read = state in ("taken", "clashed")
    report.notes[file.path] = file.notes
    if state == "taken":
        report.files += 1
        report.note_fault(file.path, next(iter(file.notes.faults), None))
    # A reading that took nothing must not decide which rows later ones take.
    choices = file.choices.stored() if is_read or file.first else file.stored_choices
    files.end(connection, file.id, state, file.seen, choices, error, file.notes.broken_lines * is_read)


def let_go_of_empty(connection: sqlite3.Connection) -> None:
    """Of gone files that hold nothing and owe nothing. One that was not read may be on a disk that is away."""
    for id, path, state in files.gone_and_empty(connection):
        if state in ("taken", "due", "clashed") or (state == "failed" and _has_neighbours(path)):
            files.delete(connection, id)


def is_there(file: KnownFile) -> bool:
    """As a file to read, or as something that can't be read and must still be reported."""
    path = file.path
    if os.path.isdir(path) and os.access(path, os.R_OK):  # noqa: PTH112
        return False
    return any(os.path.lexists(name) and followed(name) == path for name in file.names)


def _follow_names(connection: sqlite3.Connection, listed: dict[Path, Path]) -> None:
    """A link that leads to another file now is a file that changed, unless the old one has a name of its own."""
    known = files.known_files(connection)
    ids, by_name = (
        {each.path: each.id for each in known},
        {name: each for each in known for name in each.names},
    )
    reached, replaced = set(listed.values()), set()
    for path, real in listed.items():
        earlier = by_name.get(path.absolute())
        if earlier and earlier.path == real:
            continue
        if earlier and earlier.id not in replaced and earlier.path not in reached and not is_there(earlier):
            replaced.add(earlier.id)
            if real in ids:
                files.delete(connection, earlier.id)
            else:
                files.relocate(connection, earlier.id, real)
                ids[real] = earlier.id
        if real not in ids:
            ids[real] = files.add(connection, real)
        files.name(connection, ids[real], path.absolute())


def _replace_earlier_versions(connection: sqlite3.Connection, file: File) -> None:
    """Its own, and any gone file that it is a renamed copy of.

    A copy begins or ends with the same sentence, which an export of a later, overlapping period does not.
    """
    occurrences.sweep(connection, file.id, file.scan)
    for id, path in files.gone_with_same_end(connection, file.id, file.first, file.last):
        if path.parent == followed(file.path).parent or file.inherited[id] >= occurrences.count_in(
            connection, [id]
        ):
            files.delete(connection, id)
    files.set_whole(connection, file.id, file.seen.size, file.first, file.last)


def _has_neighbours(path: Path) -> bool:
    with suppress(OSError):
        return any(path.parent.iterdir())
    return False
