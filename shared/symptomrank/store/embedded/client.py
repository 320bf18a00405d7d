"""The store protocol, spoken to the folder's host."""

import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from threading import Lock, Thread

import numpy as np

from symptomrank.errors import UnavailableError
from symptomrank.store.embedded.address import read_address
from symptomrank.store.protocol import Match, Point
from symptomrank.store.vectors import checked


class EmbeddedStore:
    def __init__(self, folder: Path, dimension: int) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._folder, self._dimension = folder.resolve(), dimension
        self._lock, self._connection = Lock(), None

    def upsert(self, collection, ids, vectors, payloads):
        if len(ids):
            matrix = checked(vectors, len(ids), self._dimension)
            self._call("upsert", collection, [int(i) for i in ids], matrix.tobytes(), list(payloads))

    def delete(self, collection, ids):
        self._call("delete", collection, [int(i) for i in ids])

    def flush(self):
        self._call("flush")

    def retrieve(self, collection, ids, vectors=False):
        rows = self._call("retrieve", collection, [int(i) for i in ids], vectors)
        found = {i: Point(i, p, v and np.frombuffer(v, np.float32)) for i, p, v in rows}
        return [found[i] for i in ids if i in found]

    def search(self, collection, queries, exact=False):
        if not queries:
            return []
        rows = checked([q.vector for q in queries], len(queries), self._dimension).tolist()
        asked = [(row, q.limit, q.first_person) for row, q in zip(rows, queries)]
        return [[Match(*m) for m in found] for found in self._call("search", collection, asked, exact)]

    def count(self, collection):
        return self._call("count", collection)

    def clear(self, collection):
        self._call("clear", collection)

    def begin_load(self):
        pass

    def end_load(self):
        pass

    def optimize(self):
        self._call("optimize")

    def vacuum(self):
        self._call("vacuum")

    def ping(self):
        self._call("ping")

    def close(self):
        with self._lock:
            connection, self._connection = self._connection, None
            if connection:
                with connection, suppress(OSError, EOFError):
                    connection.send(("close", ()))
                    connection.recv()

    def _call(self, method, *arguments):
        with self._lock:
            connection, self._connection = self._connection or self._connect(), None
            try:
                connection.send((method, arguments))
                done, result = connection.recv()
            except (OSError, EOFError):
                raise UnavailableError("The embedded store stopped. Try again.") from None
            self._connection = connection
        if not done:
            raise UnavailableError(f"The embedded store failed: {result}")
        return result

    def _connect(self):
        host, deadline = None, time.monotonic() + 60
        while time.monotonic() < deadline:
            if address := read_address(self._folder):
                with suppress(OSError, EOFError, AuthenticationError):
                    connection = Client(address.socket, authkey=address.key.encode())
                    connection.recv()
                    return connection
            if host is None or host.returncode is not None:
                host = subprocess.Popen(
                    [
                        sys.executable,
                        "-P",
                        "-m",
                        "symptomrank.store.embedded.host",
                        str(self._folder),
                        str(self._dimension),
                    ],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                Thread(target=host.wait, daemon=True).start()
            time.sleep(0.01)
        raise UnavailableError("The embedded store did not start.")
