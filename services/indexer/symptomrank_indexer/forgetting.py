"""Erase a writer for good. The tombstone comes first, and any later run finishes what was cut short."""

import difflib
import re
import shlex
from typing import NamedTuple
from urllib.parse import unquote

from symptomrank.corpus import stamp
from symptomrank.errors import InputError, NotFoundError
from symptomrank.formats.cleaning import tidy
from symptomrank.learning.tuned_model import TunedModels
from symptomrank.ledger import erasure, occurrences
from symptomrank.ledger.database import Database
from symptomrank.ledger.files import known_files
from symptomrank.records import Progress, silent
from symptomrank.store.protocol import Store
from symptomrank.text import writer_name, writer_of
from symptomrank.workspace import Workspace
from symptomrank_indexer.clearing import clear_out, vacuum
from symptomrank_indexer.publishing import Publisher
from symptomrank_indexer.turns import recover, require_ledger, turn

_SUGGESTIONS = 5


class Erasure(NamedTuple):
    sentences: int
    judgments: int


class Eraser:
    def __init__(self, db: Database, store: Store, models: TunedModels) -> None:
        self._db, self._store, self._models = db, store, models

    def waiting(self) -> list[str]:
        with self._db.read() as connection:
            return erasure.unerased(connection)

    def finish(self) -> None:
        """For every writer who is barred and not yet erased. The caller has the turn."""
        db, store = self._db, self._store
        if not (writers := self.waiting()):
            return
        if has_store := db.fact("encoder"):
            stamp.advance(db, store)
        with db.write() as connection:
            occurrences.drop_unstored(connection)
            erasure.drop_sentences(connection)
        for writer in writers:
            self._models.drop_if_trained_on(writer)
        if has_store:
            clear_out(db, store)
            store.clear("fits")
            stamp.advance(db, store)
            vacuum(db, store, always=True)
        db.scrub()
        with db.write() as connection:
            erasure.set_erased(connection, writers)


def forget(workspace: Workspace, writer: str, progress: Progress = silent) -> Erasure:
    """The writer is never served from the first moment on, and is off the disk when this returns."""
    parts, db, writer = workspace.parts, workspace.parts.db, writer_name(tidy(writer))
    if not writer:
        raise InputError("Name the writer to forget.")
    require_ledger(db, "erased")
    with db.write() as connection:
        sentences, judgments = erasure.bar_writer(connection, writer)
    eraser = Eraser(db, parts.store, parts.tuned_models)
    # A long run of `index` does the erasure between two batches.
    with turn(db, progress, needless=lambda: writer not in eraser.waiting()) as ours:
        if ours:
            progress("Erasing", 0, 0)
            sentences += recover(db, parts.unchecked_store, progress)[writer]
            eraser.finish()
            Publisher(db).publish()
    with db.read() as connection:
        if erasure.was_found(connection, writer):
            return Erasure(sentences, judgments)
        held = erasure.held_writers(connection)
        stems = {each.path.name.partition(".")[0] for each in known_files(connection)}
    raise NotFoundError(
        f"Nothing was erased, since no writer is named {writer}. That name is now barred. "
        + _advice(writer, held, stems)
    )


def namesakes(workspace: Workspace, writer: str) -> list[str]:
    """Writers who are still indexed, and may be the same person under another form of the name."""
    with workspace.parts.db.read() as connection:
        return _other_forms(writer_name(tidy(writer)), erasure.held_writers(connection))[:_SUGGESTIONS]


def _advice(name: str, held: list[str], stems: set[str]) -> str:
    misspelt = difflib.get_close_matches(name, held, _SUGGESTIONS, 0.75)
    if likely := list(dict.fromkeys(_other_forms(name, held) + misspelt))[:_SUGGESTIONS]:
        commands = "; or ".join(f"symptomrank forget {shlex.quote(each)}" for each in likely)
        return f"If you meant a writer who is still indexed, run: {commands}"
    if by_file := sorted(stems.intersection(held))[:_SUGGESTIONS]:
        return (
            f"Rows that name no writer are indexed under their file's name, such as {', '.join(by_file)}. "
            "Index those files again with --column writer=NAME, or take them out with `symptomrank remove`."
        )
    return "A writer's name is case-sensitive. For ready-cut sentences, it is the id less its last two parts."


def _other_forms(name: str, held: list[str]) -> list[str]:
    """In another letter case, %-escaped, inside a sentence's id, or with a prefix such as `u/`."""
    forms = {
        each.casefold() for each in (name, unquote(name), writer_of(name) if name.count("_") > 1 else name)
    }
    last = _parts(name)[-1:]
    same = [each for each in held if each.casefold() in forms]
    within = [each for each in held if forms.intersection(_parts(each)) or [each.casefold()] == last]
    return list(dict.fromkeys(same + within))


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\s/@:.,]+", name.casefold())
