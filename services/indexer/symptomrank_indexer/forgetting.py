"""Erase a writer for good. The tombstone comes first, and any later run finishes what was cut short."""

import shlex
from typing import NamedTuple
from urllib.parse import unquote

from symptomrank.errors import InputError, NotFoundError
from symptomrank.formats.cleaning import tidy
from symptomrank.ledger.corpus import revise
from symptomrank.ledger.training import drop_writer
from symptomrank.records import Progress, silent
from symptomrank.text import writer_name, writer_of
from symptomrank.workspace import Workspace
from symptomrank.workspace.parts import Parts
from symptomrank_indexer.occurrences import delete_orphans, drop_unstored
from symptomrank_indexer.turns import turn


class Erasure(NamedTuple):
    sentences: int
    judgments: int


def forget(workspace: Workspace, writer: str, progress: Progress = silent) -> Erasure:
    """The writer is never served from the first moment on, and is off the disk when this returns."""
    folder, writer = workspace.parts, writer_name(tidy(writer))
    if not writer:
        raise InputError("Name the writer to forget.")
    if not folder.db.folder.is_dir():
        raise InputError(f"There is no data folder at {folder.db.folder}, so nothing was erased. Set --data.")
    is_repeat = writer in folder.corpus.forgotten()
    with folder.db.write() as connection:
        connection.execute("INSERT OR REPLACE INTO forgotten VALUES (?, 0)", (writer,))
        (sentences,) = connection.execute(
            "SELECT total(sentences) FROM writers WHERE name = ?", (writer,)
        ).fetchone()
        judgments = drop_writer(connection, writer)
        for table in ("uploads", "embeddings"):
            connection.execute(f"DELETE FROM {table} WHERE writer = ?", (writer,))
        revise(connection)
    # A long run of `index` does the erasure between two batches.
    with turn(folder, progress, needless=lambda: writer not in _unerased(folder)) as ours:
        if ours:
            progress("Erasing", 0, 0)
            finish_erasures(folder)
    if not (is_repeat or sentences or judgments) and (meant := _named_alike(folder, writer)):
        raise NotFoundError(
            f"Nothing was erased, since no writer is named {writer}. That name is now barred. "
            f"If you meant {meant}, who is still held, run: symptomrank forget {shlex.quote(meant)}"
        )
    return Erasure(int(sentences), judgments)


def finish_erasures(folder: Parts) -> None:
    if not (writers := _unerased(folder)):
        return
    with folder.db.write() as connection:
        drop_unstored(connection)
        named = "FROM writers WHERE name IN (SELECT writer FROM forgotten)"
        connection.execute(f"DELETE FROM occurrences WHERE writer IN (SELECT id {named})")
        connection.execute(f"DELETE {named}")
        connection.execute("DELETE FROM rankings")
        revise(connection)
    for writer in writers:
        folder.tuned_models.drop_if_trained_on(writer)
    if folder.db.fact("encoder"):
        delete_orphans(folder)
        folder.store.clear("fits")
        folder.store.flush()
        folder.store.vacuum()
    folder.db.scrub()
    with folder.db.write() as connection:
        connection.executemany(
            "UPDATE forgotten SET erased = 1 WHERE writer = ?", [(each,) for each in writers]
        )
        revise(connection)


def _named_alike(folder: Parts, name: str) -> str | None:
    """A writer whom the name means if it is in the wrong letter case, %-escaped, or a sentence's id."""
    forms = {each.casefold() for each in (name, writer_of(name) if name.count("_") > 1 else unquote(name))}
    held = folder.db.rows("SELECT name FROM writers WHERE sentences UNION SELECT writer FROM judgments")
    return next((writer for (writer,) in held if writer.casefold() in forms), None)


def _unerased(folder: Parts) -> list[str]:
    return [writer for (writer,) in folder.db.rows("SELECT writer FROM forgotten WHERE NOT erased")]
