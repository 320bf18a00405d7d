"""Reading that stores nothing: a dry run, and the checks that keep a misspelling from costing a long run."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path

from symptomrank.errors import InputError
from symptomrank.filters import listed
from symptomrank.formats.corpus import read_sentences
from symptomrank.formats.reading import Notes, Options
from symptomrank.ledger import erasure
from symptomrank.ledger.database import Database
from symptomrank.records import Progress
from symptomrank_indexer.choices import Choices
from symptomrank_indexer.reading import BATCH_SENTENCES
from symptomrank_indexer.report import Report
from symptomrank_indexer.stillness import fingerprint

_SAMPLES = 3
_MOST_SAMPLES = 15


def dry_run(
    db: Database, paths: Mapping[Path, Choices], common: Options, report: Report, progress: Progress
) -> None:
    """Reads every file to its end, so that the counts are those of a first `index`."""
    sizes = {path: fingerprint(path).size for path in paths}
    total, behind = sum(sizes.values()), 0

    def on_bytes(position: int) -> None:
        progress("Reading, in MB", (behind + position) / 1e6, total / 1e6)

    for path, choices in paths.items():
        notes, room = Notes(), _SAMPLES * (len(report.samples) < _MOST_SAMPLES)
        sentences = read_sentences(path, dict(choices.columns), on_bytes, choices.options(common), notes)
        try:
            while batch := list(islice(sentences, BATCH_SENTENCES)):
                written = [each for each in batch if each.text]
                with db.read() as connection:
                    taken = list(compress(written, erasure.allowed(connection, written)))
                report.added += len(taken)
                report.empty += len(batch) - len(written)
                report.forgotten += len(written) - len(taken)
                report.samples += taken[:room]
                room -= len(taken[:room])
        except InputError as error:
            report.errors[path] = str(error)
        else:
            report.files += 1
            report.note_fault(path, next(iter(notes.faults), None))
        report.notes[path] = notes
        behind += sizes[path]


def unfit_files(paths: Mapping[Path, Choices], keep: Iterable[str], is_all: bool) -> dict[Path, str]:
    """Those that could be read but for the filter or the kept columns, each with why. It reads their first rows.

    If these are all the files of the run, then each column to keep must be in one of them.
    """
    unfit, notes = {}, Notes()
    for path, choices in paths.items():
        if error := _first_rows(path, choices, notes):
            is_all = False
            if not _first_rows(path, Choices(choices.columns), Notes()):
                unfit[path] = error
    kept = {name for reading in notes.layouts for name in reading.kept}
    for name in keep if is_all else ():
        if name not in kept and not any(name.casefold() in dict(each.roles) for each in notes.layouts):
            unused = {each for sighting in notes.layouts.values() for each in sighting.unused}
            raise InputError(
                f"No file has a column {name} to keep. The unused columns are: {listed(unused, name)}."
            )
    return unfit


def unmatched(choices: Choices, notes: Mapping[Path, Notes]) -> str | None:
    """What to say if the filter asks for a value that no row of these files has."""
    for name, values in (pair for each in choices.filters for pair in each.where):
        seen = set().union(*(each.values[name] for each in notes.values()))
        for value in values:
            if value not in seen:
                return f"No row has {name}={value}. Among its values are: {listed(seen, value)}."
    return None


def _first_rows(path: Path, choices: Choices, notes: Notes) -> str | None:
    options = replace(choices.options(Options()), first_rows=True)
    try:
        next(read_sentences(path, dict(choices.columns), None, options, notes), None)
    except InputError as error:
        return str(error)
    return None
