"""Random histories of a corpus folder, checked after each step against a plain model of what should be held.

SYMPTOMRANK_TEST_MODEL_SECONDS=600 pytest -s tests/indexer/test_model.py    # a long run, on further seeds
"""

import os
import random
import shutil
import time
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count

import pytest

from symptomrank import Workspace
from symptomrank.errors import NotFoundError
from symptomrank.ledger.database import Database
from symptomrank_indexer import forget, index, reading, remove, stillness
from tests.files import held
from tests.indexer.test_forgetting import files_with

STEPS = "add", "edit", "rename", "relink", "delete", "cut", "remove", "forget", "kill", "restore"


class Killed(BaseException):
    pass


@dataclass(frozen=True)
class Version:
    """A file on the disk. A row is a writer and a random word, which no other text has."""

    rows: tuple
    number: int
    is_cut: bool = False
    """Its last row has lost its end, and the full stop with it."""


@dataclass
class Known:
    rows: set = field(default_factory=set)
    unread: bool = False
    ends: tuple = ()
    size: int = 0
    seen: Version | None = None
    removed: bool = False
    gone: bool = False
    failed: bool = False


def content(name, version):
    form = (
        "{0},I {1}.\n"
        if name.endswith(".csv")
        else "<DOC><DOCNO>{0}_{1}_0</DOCNO><TEXT>I {1}.</TEXT></DOC>\n"
    )
    text = "writer,text\n" * name.endswith(".csv") + "".join(form.format(*row) for row in version.rows)
    return text[: text.rindex(".")] if version.is_cut else text


class Model:
    def __init__(self):
        self.known, self.forgotten = {}, set()

    def index(self, disk):
        for name, file in self.known.items():
            if name not in disk and not file.gone:
                file.rows -= {
                    row for other in disk.keys() & self.known.keys() for row in self.known[other].rows
                }
            file.gone = name not in disk
        for name, version in sorted(disk.items()):
            file = self.known.setdefault(name, Known())
            if version != file.seen or not file.removed:
                self._read(name, file, version)
        for name, file in [*self.known.items()]:
            if (
                file.gone
                and not file.rows
                and not file.removed
                and (not file.unread or (file.failed and disk))
            ):
                del self.known[name]

    def _read(self, name, file, version):
        kind, size = name.rpartition(".")[2], len(content(name, version))
        rows = [(kind, writer, f"I {word}.") for writer, word in version.rows]
        file.failed = version.is_cut and kind == "trec"
        file.unread = file.failed or (version.is_cut and size < file.size and version != file.seen)
        if version.is_cut:
            rows[-1:] = [] if file.unread else [(*rows[-1][:2], rows[-1][2][:-1])]
        file.seen, file.removed = version, False
        file.rows = {row for row in rows if row[1] not in self.forgotten} | (
            file.rows if file.unread else set()
        )
        ends = (rows[0], rows[-1]) if rows else ()
        for other, old in [*self.known.items()]:
            if old.gone:
                old.rows -= file.rows
                if not (file.unread or file.size) and any(
                    a == b for a, b in zip(ends, old.ends, strict=False)
                ):
                    del self.known[other]
        if not file.unread:
            file.ends, file.size = ends, size

    def forget(self, writer):
        self.forgotten.add(writer)
        for file in self.known.values():
            file.rows = {row for row in file.rows if row[1] != writer}

    def rows(self):
        return {row for file in self.known.values() for row in file.rows}

    def texts(self):
        return {text for *_, text in self.rows()}


class History:
    def __init__(self, home, seed):
        self.rng, self.home, self.corpus = random.Random(seed), home, home / "corpus"
        self.corpus.mkdir(parents=True)
        self.workspace, self.model = Workspace(data=home / "data"), Model()
        self.disk, self.words, self.numbers, self.backup = {}, [], count(), None

    def new_row(self):
        self.words.append(self.rng.randbytes(10).hex())
        return f"w{self.rng.randrange(len(self.model.forgotten) + 4)}", self.words[-1]

    def some_rows(self):
        others = [row for each in self.disk.values() for row in each.rows[1:-1]]
        shared = self.rng.sample(sorted(set(others)), min(len(set(others)), self.rng.randrange(3)))
        return [self.new_row(), *shared, self.new_row(), self.new_row()]

    def write(self, name, rows, is_cut=False):
        self.disk[name] = Version(tuple(rows), next(self.numbers), is_cut)
        (self.corpus / name).write_text(content(name, self.disk[name]))

    def edited(self, rows):
        kept = [row if self.rng.random() < 0.6 else self.new_row() for row in rows if self.rng.random() < 0.8]
        return kept or [self.new_row()]

    def plain_file(self):
        if not (names := sorted(self.disk.keys() - {"link.csv"})):
            self.add()
            return self.plain_file()
        return self.rng.choice(names)

    def index(self):
        index(self.workspace, self.corpus)
        self.model.index(self.disk)

    def add(self):
        self.write(f"{next(self.numbers):04}.{self.rng.choice(['csv', 'trec'])}", self.some_rows())

    def edit(self):
        self.write(name := self.plain_file(), self.edited(self.disk[name].rows))

    def rename(self):
        name = self.plain_file()
        new = f"{next(self.numbers):04}{name[4:]}"
        (self.corpus / name).rename(self.corpus / new)
        self.disk[new] = self.disk.pop(name)
        if self.rng.random() < 0.7:
            self.write(new, self.edited(self.disk[new].rows))

    def relink(self):
        (self.corpus / "link.csv").unlink(missing_ok=True)
        (self.corpus / "link.csv").symlink_to(self.home / f"{next(self.numbers)}.csv")
        self.write("link.csv", self.some_rows())

    def delete(self):
        (self.corpus / (name := self.plain_file())).unlink()
        del self.disk[name]

    def cut(self):
        rows = self.disk[name := self.plain_file()].rows
        self.write(name, rows[: self.rng.randint(1, len(rows))], is_cut=True)

    def remove(self):
        name = self.rng.choice(sorted(self.model.known))
        remove(self.workspace, self.corpus / name)
        file = self.model.known[name]
        self.model.known[name] = Known(seen=self.disk.get(name, file.seen), removed=True, gone=file.gone)

    def forget(self):
        writer = self.new_row()[0]
        with suppress(NotFoundError):
            forget(self.workspace, writer)
        self.model.forget(writer)

    def kill(self):
        """From some moment on, nothing reaches the ledger. Then a run finds the folder empty, as a lost mount is."""
        for name, version in [*self.disk.items()]:
            if version.is_cut:  # Or it would matter how many runs have seen it.
                self.write(name, version.rows)
        self.index()
        before, left, write = self.model.texts(), count(-self.rng.randrange(12)), Database.write
        self.add()
        self.edit()

        def dying(db):
            if next(left) >= 0:
                raise Killed
            return write(db)

        with pytest.MonkeyPatch.context() as patch, suppress(Killed):
            patch.setattr(Database, "write", dying)
            index(self.workspace, self.corpus)
        claims = [self.claim()]
        self.corpus.rename(self.home / "away")
        self.corpus.mkdir()
        index(self.workspace, self.corpus)
        claims.append(self.claim())
        self.corpus.rmdir()
        (self.home / "away").rename(self.corpus)
        self.index()
        assert all(claim in (None, before, self.model.texts()) for claim in claims)

    def restore(self):
        """The ledger alone, from the last time that this step ran."""
        self.workspace.close()
        ledger, now = self.home / "data/ledger.sqlite", self.model
        earlier, self.backup = self.backup, (ledger.read_bytes(), deepcopy(now))
        if earlier:
            ledger.write_bytes(earlier[0])
            self.model, stored = earlier[1], now.rows()
            for writer in now.forgotten:
                self.model.forget(writer)
            for file in self.model.known.values():
                file.unread, file.rows = file.unread or not file.rows <= stored, file.rows & stored
            self.index()

    def served(self):
        is_empty = not self.workspace.status().sentences
        return set() if is_empty else {hit.sentence.text for hit in self.workspace.rank(1, "config1").hits}

    def claim(self):
        return self.served() if self.workspace.status().complete else None

    def take(self, step):
        getattr(self, step)()
        if step not in ("remove", "forget", "kill", "restore"):
            self.index()
        texts, status = self.model.texts(), self.workspace.status()
        assert self.served() == set(held(self.workspace).values()) == texts
        assert status.complete == (not any(file.unread for file in self.model.known.values()))
        left = {text[2:].rstrip(".") for text in texts}
        assert (
            files_with(self.home / "data", [word for word in self.words if word not in left] or ["-" * 20])
            == []
        )


def run(home, seed, steps):
    history, taken = History(home, seed), []
    with history.workspace:
        for step in ["add", "relink", "restore", *history.rng.sample(STEPS * steps, len(STEPS) * steps)]:
            taken.append(step)
            try:
                history.take(step)
            except AssertionError as error:
                raise AssertionError(f"Seed {seed}, after {', '.join(taken)}") from error
    shutil.rmtree(home)
    return len(taken)


def test_any_history_serves_keeps_and_claims_what_the_model_does(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 3)
    monkeypatch.setattr(stillness, "_STILL_SECONDS", 0)
    end, steps = time.monotonic() + float(os.environ.get("SYMPTOMRANK_TEST_MODEL_SECONDS", 0)), 0
    for seed in count(int(os.environ.get("SYMPTOMRANK_TEST_MODEL_SEED", 0))):
        steps += run(tmp_path / str(seed), seed, 4 if steps else 2)
        if time.monotonic() > end:
            break
    print(f"{steps:,} steps, up to seed {seed}")
