"""Drop the sentences of some files, whether those still exist or not."""

import os
from pathlib import Path
from typing import NamedTuple

from symptomrank.corpus import stamp
from symptomrank.errors import InputError, NotFoundError
from symptomrank.ledger import files
from symptomrank.ledger.files import KnownFile
from symptomrank.paths import Paths, as_paths, followed
from symptomrank.records import Progress, silent
from symptomrank.workspace import Workspace
from symptomrank_indexer.clearing import clear_out, vacuum
from symptomrank_indexer.publishing import Publisher
from symptomrank_indexer.stillness import fingerprint
from symptomrank_indexer.turns import recover, require_ledger, turn


class Removal(NamedTuple):
    files: int
    sentences: int
    """Those that another file has too stay, and are not counted."""


def remove(
    workspace: Workspace, paths: Paths = (), progress: Progress = silent, *, gone: bool = False
) -> Removal:
    """A file that still exists stays out of its folder's runs, until it changes or is named.

    `gone` adds every file that the last run of `index` found to be gone.
    """
    db, store, given = workspace.parts.db, workspace.parts.store, as_paths(paths)
    if not given and not gone:
        raise InputError("Name the files or folders to remove, or pass --gone.")
    require_ledger(db, "removed")
    with turn(db, progress):
        recover(db, workspace.parts.unchecked_store, progress)
        with db.read() as connection:
            known = files.known_files(connection)
        chosen = {each.id: each for each in known if gone and each.gone and each.state != "removed"}
        chosen |= {each.id: each for each in _under(given, known)}
        if not chosen:
            return Removal(0, 0)
        progress("Removing", 0, 0)
        stamp.advance(db, store)
        publisher = Publisher(db)
        with db.write() as connection:
            for each in chosen.values():
                now = fingerprint(each.path)
                files.set_removed(connection, each.id, now if now.modified else each.fingerprint)
            publisher.begin(connection, [])
        sentences = clear_out(db, store)
        publisher.publish()
        vacuum(db, store)
    return Removal(len(chosen), sentences)


def _under(paths: list[Path], known: list[KnownFile]) -> list[KnownFile]:
    places: dict[Path, list[KnownFile]] = {}
    for file in known:
        for name in {file.path, *map(_plain, file.names)}:
            for place in (name, *name.parents):
                places.setdefault(place, []).append(file)
    found = []
    for path in paths:
        if not (under := places.get(_plain(path), []) + places.get(followed(path), [])):
            raise NotFoundError(
                f"Nothing was removed, since no indexed file is at or under {path}. "
                "`symptomrank status` names the files that are gone or have failed."
            )
        found += under
    return found


def _plain(path: Path) -> Path:
    """Absolute and without `..`, with its links left as they are."""
    return Path(os.path.abspath(path))  # noqa: PTH100
