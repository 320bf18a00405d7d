"""What one run of `index` did."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from symptomrank.formats.reading import Notes
from symptomrank.records import Sentence


@dataclass(slots=True)
class Report:
    added: int = 0
    """Sentences that are new, or whose text changed."""
    removed: int = 0
    empty: int = 0
    forgotten: int = 0
    """Sentences that were skipped because their writer is forgotten."""
    files: int = 0
    """New or changed files, taken whole."""
    unchanged_files: int = 0
    skipped_files: int = 0
    """Hidden, or of an unknown suffix."""
    removed_files: int = 0
    """Left out, since `remove` dropped them and they have not changed."""
    unlisted: int = 0
    """Sentences that went from the store because the ledger does not list them."""
    put_off: list[Path] = field(default_factory=list)
    """Files that were still being written. Their whole records are taken, and the next run reads them again."""
    whole_files: int = 0
    """Those that the filter does not narrow, since all their rows were taken earlier."""
    errors: dict[Path, str] = field(default_factory=dict)
    read_anyway: set[Path] = field(default_factory=set)
    """The files in `errors` that count as read, as with a broken line."""
    notes: dict[Path, Notes] = field(default_factory=dict)
    """For each file that was read: its layouts, and what was left out."""
    samples: list[Sentence] = field(default_factory=list)
    """A few sentences, from a dry run."""
    seconds: float = 0.0

    def all_notes(self) -> Notes:
        together = Notes()
        for notes in self.notes.values():
            together.add(notes)
        return together

    def note_fault(self, path: Path, fault: str | None) -> None:
        if fault:
            self.errors[path] = fault
            self.read_anyway.add(path)

    @contextmanager
    def redoing(self, paths: Collection[Path]) -> Iterator[None]:
        """A second reading of these files replaces the first one's outcome, and counts nothing twice."""
        skipped = self.empty, self.forgotten
        files, failed = self.files, set(paths).intersection(self.errors) - self.read_anyway
        self.errors = {path: error for path, error in self.errors.items() if path not in failed}
        yield
        self.files = files + len(failed.difference(self.errors.keys() - self.read_anyway, self.put_off))
        self.empty, self.forgotten = skipped
