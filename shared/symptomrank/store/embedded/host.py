"""The process that holds a folder's engine, from its first client to its last."""

import os
import secrets
import shutil
import sys
import tempfile
import time
from multiprocessing.connection import Connection, Listener
from pathlib import Path
from threading import Lock, Thread

from filelock import Timeout

from symptomrank.store.embedded.address import Address, host_lock, remove_address, write_address
from symptomrank.store.embedded.engine import Engine


def main(folder: Path, dimension: int) -> None:
    os.umask(0o077)
    lock = host_lock(folder)
    try:
        lock.acquire()
    except Timeout:
        return
    engine, turn, clients = Engine(folder, dimension), Lock(), set()
    home = tempfile.mkdtemp(prefix="symptomrank-", dir="/tmp")
    address = Address(f"{home}/store", secrets.token_hex())
    listener = Listener(address.socket, backlog=64, authkey=address.key.encode())

    def leave(connection):
        with turn:
            clients.discard(connection)
            if not clients:
                try:
                    remove_address(folder)
                    shutil.rmtree(home)
                    engine.close()
                finally:
                    os._exit(0)

    def serve(connection):
        try:
            with turn:
                clients.add(connection)
            connection.send(address.key)
            while True:
                method, arguments = connection.recv()
                if method == "close":
                    break
                with turn:
                    try:
                        reply = True, getattr(engine, method)(*arguments)
                    except BaseException as error:
                        reply = False, str(error)
                connection.send(reply)
        except (OSError, EOFError):
            pass
        leave(connection)
        connection.close()

    def accept():
        while True:
            try:
                Thread(target=serve, args=(listener.accept(),)).start()
            except Exception:
                pass

    Thread(target=accept).start()
    write_address(folder, address)
    time.sleep(10)
    leave(None)
    time.sleep(1e9)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
