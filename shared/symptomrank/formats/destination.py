"""The two rules for writing a run or an export: the index is finished, and no work of the user's is lost."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from symptomrank.errors import InputError, NotReadyError
from symptomrank.formats.export_columns import is_export, is_export_header
from symptomrank.formats.source import opened

_HEAD_BYTES = 2**18
_RUN_LINE = re.compile(r"\d+\s+Q0\s+\S+\s+\d+\s+-?[\d.]+(?:[eE][-+]?\d+)?\s+\S+")
_JSON_EXPORT = re.compile(r'\[\s*(?:\]|\{\s*(?:"symptom": \{|"rank": \d+,\s*"id": ))')


def require_complete(complete: bool, coverage: float | None = None, flag: str = "--allow-incomplete") -> None:
    """A run file can't say that it misses sentences. `flag` is how this caller's user overrules that."""
    if not complete:
        share = "" if coverage is None else f" (about {coverage:.0%})"
        raise NotReadyError(
            f"Indexing is unfinished{share}, so a run would miss sentences. Let `symptomrank index` finish, "
            f"or run it again on the same paths, and then rank again; or pass {flag}."
        )


def check_destination(path: str | Path, kept: Iterable[str] = ()) -> None:
    """Call it before slow work. `kept` names the corpus's own columns, which an earlier export may have.

    Judgments can't be told by reading them, since they may have a fault. So it goes the other way: only what
    is plainly a run or an export may be replaced.
    """
    path = Path(path)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Can't write {path}: name a file in a folder that exists.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Can't write {path}: permission denied.")
    if path.is_file() and not _is_output(path, kept):
        raise InputError(
            f"{path} is not a run or an export as symptomrank writes them. It may hold judgments or a corpus, "
            "which this would overwrite. Name another file, or delete that one first."
        )


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The file changes only when the block ends well, and then all at once."""
    try:
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{uuid4().hex}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror or error}.") from None


def _is_output(path: Path, kept: Iterable[str]) -> bool:
    with opened(path) as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").lstrip()
    if head.startswith("PAR1"):
        from symptomrank.formats.parquet_export import exported_columns

        return is_export(exported_columns(path), kept)
    if not head or _JSON_EXPORT.match(head):
        return True
    lines = head.split("\n")
    whole = filter(None, map(str.strip, lines[:-1] or lines))
    return is_export_header(lines[0], kept) or all(map(_RUN_LINE.fullmatch, whole))
