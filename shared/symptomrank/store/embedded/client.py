"""The store protocol, spoken to the folder's host."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from threading import Lock
from typing import Any, get_args

from symptomrank.errors import UnavailableError
from symptomrank.filters import EVERYTHING, Filter
from symptomrank.records import Vectors
from symptomrank.store.batches import id_batches, in_order, point_batches, query_batches
from symptomrank.store.embedded.address import Address
from symptomrank.store.embedded.link import Link, connect
from symptomrank.store.protocol import Collection, Match, Payload, Point, Query

_STOPPED = "The embedded store stopped{}. Check the free memory and disk space, and run this again."


class EmbeddedStore:
    """Each thread borrows a connection for a call, so none waits behind another's whole job."""

    def __init__(self, folder: Path, dimension: int) -> None:
        self._folder = folder.absolute()
        self._dimension = dimension
        self._lock = Lock()
        self._idle: list[Link] = []
        self._unflushed: set[Address] = set()

    def upsert(
        self, collection: Collection, ids: Sequence[int], vectors: Vectors, payloads: Sequence[Payload]
    ) -> None:
        for batch in point_batches(ids, vectors, payloads, self._dimension):
            self._write(collection, "upsert", *batch)

    def delete(self, collection: Collection, ids: Sequence[int]) -> None:
        for batch in id_batches(ids):
            self._write(collection, "delete", batch)

    def flush(self) -> None:
        with self._lock:
            written_to, self._unflushed = self._unflushed, set()
        try:
            _, host = self._exchange(None, "flush")
        except BaseException:
            with self._lock:
                self._unflushed |= written_to
            raise
        if written_to - {host}:
            raise UnavailableError(_STOPPED.format(" before it had saved the latest changes"))

    def retrieve(self, collection: Collection, ids: Sequence[int], vectors: bool = False) -> list[Point]:
        batches = (self._call(collection, "retrieve", batch, vectors) for batch in id_batches(ids))
        rows = (row for found, matrix in batches for row in zip_longest(found, matrix))
        return in_order(ids, (Point(id, payload, vector) for (id, payload), vector in rows))

    def search(
        self, collection: Collection, queries: Sequence[Query], exact: bool = False
    ) -> list[list[Match]]:
        answers: dict[int, list[tuple[int, float]]] = {}
        for batch in query_batches(queries, self._dimension):
            found = self._call(collection, "search", list(batch.values()), exact)
            answers.update(zip(batch, found, strict=True))
        return [list(map(Match._make, answers[position])) for position in range(len(queries))]

    def scroll(
        self, collection: Collection, start: int, limit: int, filter: Filter = EVERYTHING
    ) -> list[Point]:
        rows = self._call(collection, "scroll", start, limit, filter)
        return [Point(id, payload, None) for id, payload in rows]

    def facet(self, collection: Collection, key: str, limit: int) -> list[str]:
        return list(self._call(collection, "facet", key, limit))

    def count(self, collection: Collection, expected: int | None = None) -> int:
        return int(self._call(collection, "count"))

    def matching(self, filter: Filter) -> int:
        return int(self._call("sentences", "count", filter))

    def clear(self, collection: Collection) -> None:
        self._write(collection, "clear")

    def begin_load(self) -> None:
        """Nothing to stop: only `optimize` builds a graph here."""

    def end_load(self) -> None:
        """Nothing to resume."""

    def optimize(self) -> None:
        self._call("sentences", "rewrite", self._dimension, True)

    def vacuum(self, thorough: bool = True) -> None:
        for collection in get_args(Collection):
            self._call(collection, "rewrite", self._dimension, False)

    def ping(self) -> None:
        self._call(None, "ping")

    def close(self) -> None:
        """If we were the last client, the host has gone when this returns."""
        with self._lock:
            links, self._idle = self._idle, []
        for link in links:
            with link.connection, suppress(OSError, EOFError):
                link.ask(None)

    def _write(self, collection: Collection, method: str, *arguments: object) -> None:
        _, host = self._exchange(collection, method, *arguments)
        with self._lock:
            self._unflushed.add(host)

    def _call(self, collection: Collection | None, method: str, *arguments: object) -> Any:
        return self._exchange(collection, method, *arguments)[0]

    def _exchange(
        self, collection: Collection | None, method: str, *arguments: object
    ) -> tuple[Any, Address]:
        """Any call may be repeated, so one that meets a dead host is put to a new one."""
        for _ in range(2):
            with self._lock:
                idle = self._idle.pop() if self._idle else None
            link = idle or connect(self._folder)
            try:
                reply = link.ask((collection, method, arguments))
            except BaseException as error:
                # Also at Ctrl-C: the next call on this connection would read the reply to this one.
                link.connection.close()
                if not isinstance(error, OSError | EOFError):
                    raise
                self._drop_links(link.host)
                continue
            with self._lock:
                self._idle.append(link)
            if isinstance(reply, UnavailableError):
                raise reply
            return reply, link.host
        raise UnavailableError(_STOPPED.format(""))

    def _drop_links(self, dead: Address) -> None:
        with self._lock:
            for link in self._idle:
                if link.host == dead:
                    link.connection.close()
            self._idle = [link for link in self._idle if link.host != dead]
