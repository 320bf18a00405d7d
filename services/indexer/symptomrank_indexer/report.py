"""What one run of `index` did."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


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
    put_off: list[Path] = field(default_factory=list)
    """Files that changed while they were read. The next run takes them."""
    errors: dict[Path, str] = field(default_factory=dict)
    seconds: float = 0.0

    @contextmanager
    def redoing(self, paths: Collection[Path]) -> Iterator[None]:
        """A second reading of these files replaces the first one's outcome, and counts nothing twice."""
        skipped = self.empty, self.forgotten
        self.errors = {path: error for path, error in self.errors.items() if path not in paths}
        self.put_off = [path for path in self.put_off if path not in paths]
        yield
        self.empty, self.forgotten = skipped
