"""What a batch of sentences changes in the ledger, and so must change in Qdrant."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from symptomrank.ledger import files, occurrences
from symptomrank.ledger.corpus import mark_unpublished
from symptomrank.ledger.occurrences import PICKED, Row
from symptomrank.records import Sentence
from symptomrank.text import digest
from symptomrank_indexer.files import File


def context_of(sentence: Sentence) -> int:
    """A hash of all that the store holds beside the id and the text."""
    context = f"{sentence.writer}\n{sentence.pre}\n{sentence.post}"
    details = [sentence.writing, sentence.date, sentence.group, *map("=".join, sentence.kept)]
    return digest("\n".join([context, *details]) if any(details) else context)


class Entry(NamedTuple):
    sentence: Sentence
    file: File
    point: int
    text: int
    context: int

    @classmethod
    def of(cls, sentence: Sentence, file: File) -> "Entry":
        return cls(sentence, file, digest(sentence.id), digest(sentence.text), context_of(sentence))

    @property
    def mark(self) -> int:
        """What a renamed file is known by. With the date, since a diary may say the same on another day."""
        return self.point ^ digest(self.sentence.date) if self.sentence.date else self.point


@dataclass(slots=True)
class Plan:
    upserts: dict[int, Sentence] = field(default_factory=dict)
    rewritten: list[int] = field(default_factory=list)
    """Those of them to delete first, since only a deletion makes a vacuum clear the old text off the disk."""
    added: int = 0


def unstored(connection: sqlite3.Connection, entries: Sequence[Entry]) -> list[Entry]:
    """A forecast of what will need a vector, made while earlier batches are still on their way."""
    held = occurrences.newest(connection, [entry.point for entry in entries])
    return [entry for entry in entries if entry.point not in held or held[entry.point].text != entry.text]


def record(connection: sqlite3.Connection, entries: Sequence[Entry], picked: bool) -> Plan:
    """Insert the entries' rows, and say what Qdrant must be given before they are marked."""
    planner = _Planner(connection, entries)
    for entry in entries:
        planner.take(entry, picked)
    planner.write()
    if planner.plan.upserts:
        mark_unpublished(connection)
    return planner.plan


class _Planner:
    def __init__(self, connection: sqlite3.Connection, entries: Sequence[Entry]) -> None:
        self.plan, self._connection = Plan(), connection
        self._writer_id = cache(partial(occurrences.writer_id, connection))
        self._is_gone = cache(partial(files.is_gone, connection))
        self._newest = occurrences.newest(connection, [entry.point for entry in entries])
        held = defaultdict(list)
        for entry in entries:
            if entry.point in self._newest:
                held[entry.file.id].append(entry.point)
        self._own = {row[:2]: row for id in held for row in occurrences.rows_in(connection, id, held[id])}
        self._inserted: list[Row] = []
        self._seen: list[Row] = []

    def take(self, entry: Entry, picked: bool) -> None:
        sentence, file, point, text, context = entry
        row = Row(
            file.id, point, self._writer_id(sentence.writer), text, context, PICKED if picked else file.scan
        )
        newest, own = self._newest.get(point), self._own.get((file.id, point))
        if newest is None:
            self.plan.added += 1
        elif picked or not self._make_room(entry, row, newest, own):
            return
        if newest is None or (newest.text, newest.context) != (text, context):
            self.plan.upserts[point] = sentence
        self._newest[point] = self._own[row[:2]] = row
        self._inserted.append(row)

    def write(self) -> None:
        occurrences.see_again(self._connection, self._seen)
        if self._inserted:
            occurrences.insert(self._connection, self._inserted)
        self._inserted, self._seen = [], []

    def _make_room(self, entry: Entry, row: Row, newest: Row, own: Row | None) -> bool:
        """Drops the rows that give way to this one. Returns whether it is to be inserted."""
        file, is_same = entry.file, (newest.text, newest.writer) == (row.text, row.writer)
        if is_same and own and (own.scan == file.scan or own.context == row.context):
            self._own[own[:2]] = seen = own._replace(scan=file.scan)
            self._seen.append(seen)
            return False
        if is_same and not own and not self._gives_way(newest, file):
            return True
        self.write()
        rows = [own] if is_same and own else occurrences.rows_of(self._connection, row.point)
        leaving = [each for each in rows if self._gives_way(each, file)]
        if not is_same and (conflicting := next((each for each in rows if each not in leaving), None)):
            file.conflicts.append(self._conflict(entry, conflicting))
            return False
        occurrences.drop(self._connection, leaving)
        for each in leaving:
            self._own.pop(each[:2], None)
        # Should such a file come back, or its disk, it is read again.
        moved = [each.file for each in leaving if self._is_gone(each.file)]
        file.inherited.update(moved)
        if moved:
            files.read_again(self._connection, moved)
        self.plan.added += newest.text != row.text and newest.scan != PICKED
        is_rewritten = (newest.text, newest.context) != (row.text, row.context)
        if is_rewritten and not occurrences.newest(self._connection, [row.point]):
            self.plan.rewritten.append(row.point)
        return True

    def _gives_way(self, row: Row, file: File) -> bool:
        """An earlier reading of this file does, and so do a gone file and a pick, which was taken out of turn."""
        if row.file == file.id:
            return row.scan != file.scan
        return row.scan == PICKED or self._is_gone(row.file)

    def _conflict(self, entry: Entry, kept: Row) -> str:
        is_own = kept.file == entry.file.id
        where = "earlier in this file" if is_own else f"in {files.path_of(self._connection, kept.file)}"
        what = "text" if kept.text != entry.text else "writer"
        return f"the id {entry.sentence.id} has another {what} {where}, which is kept."
