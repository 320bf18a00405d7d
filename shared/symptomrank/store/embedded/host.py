"""The process that holds the engine of its working directory, from its first client to its last.

A request is `(collection, method, arguments)`, and its reply is the result or an `UnavailableError`.
"""

import fcntl
import os
import secrets
import socket
import sys
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from pathlib import Path
from threading import Lock, Thread, Timer
from typing import Any, get_args

from symptomrank.errors import UnavailableError
from symptomrank.store.embedded.address import (
    Address,
    new_socket_path,
    publish_address,
    read_address,
    withdraw_address,
)
from symptomrank.store.embedded.collection import EdgeCollection
from symptomrank.store.protocol import Collection

_SECONDS_FOR_FIRST_CLIENT = 10
_SECONDS_BETWEEN_CHECKS = 0.5


class Host:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._collections = {name: EdgeCollection(folder / name) for name in get_args(Collection)}
        self._clients: set[Connection] = set()
        self._door = Lock()
        self._key = secrets.token_hex()
        self._listener = self._listen(read_address(folder))

    def run(self) -> None:
        Timer(_SECONDS_FOR_FIRST_CLIENT, self._leave, [None]).start()
        while True:
            with suppress(OSError):
                Thread(target=self._serve, args=[Connection(self._listener.accept()[0].detach())]).start()
            with suppress(OSError), self._door:
                # Systems clean old files out of the temporary folder, also those of a running server.
                if not Path(self._address.socket).exists():
                    lost, self._listener = self._listener, self._listen(self._address)
                    lost.close()

    def _listen(self, earlier: Address | None) -> socket.socket:
        withdraw_address(self._folder, earlier)
        self._address = Address(new_socket_path(), self._key, os.getpid())
        listener = socket.create_server(self._address.socket, family=socket.AF_UNIX, backlog=128)
        listener.settimeout(_SECONDS_BETWEEN_CHECKS)
        publish_address(self._folder, self._address)
        return listener

    def _serve(self, client: Connection) -> None:
        try:
            deliver_challenge(client, self._key.encode())
            answer_challenge(client, self._key.encode())
        except (OSError, EOFError, AuthenticationError):
            client.close()
            return
        with self._door:
            self._clients.add(client)
        # The last client learns from the end of its connection that the folder is at rest.
        with client:
            try:
                client.send(None)
                while request := client.recv():
                    client.send(self._answer(client, *request))
            except (OSError, EOFError):
                pass
            finally:
                self._leave(client)

    def _answer(self, client: Connection, collection: str | None, method: str, arguments: Any) -> object:
        try:
            if collection is None:
                if method == "flush":
                    self._flush()
                return None
            if method == "rewrite":
                # A client that waits sends nothing, so anything to read means that it has gone.
                arguments = (*arguments, client.poll)
            return getattr(self._collections[collection], method)(*arguments)
        except UnavailableError as error:
            return error
        except BaseException as error:  # A Rust panic is not an Exception.
            return UnavailableError(
                f"The embedded store could not {method}: {error}. Check the data folder's disk and "
                "permissions; if its files are damaged, restore a backup."
            )

    def _flush(self) -> None:
        for collection in self._collections.values():
            collection.flush()

    def _leave(self, client: Connection | None) -> None:
        with self._door:
            self._clients -= {client}
            if not self._clients:
                try:
                    withdraw_address(self._folder, self._address)
                    self._flush()
                finally:
                    os._exit(0)


def main() -> None:
    os.umask(0o077)
    # Relative paths keep a host to its own files if the folder is moved, or deleted and made anew.
    folder = Path()
    with (folder / "host.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        # A rebuild's worker shares the lock, so that no new host starts while one that we left still runs.
        os.set_inheritable(lock.fileno(), True)
        host = Host(folder)
        # The client that started us reads our errors to their end: this tells it that we listen.
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
        host.run()


if __name__ == "__main__":
    main()
