"""The embedded store's host: one for a folder, from its first client to its last."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from symptomrank.errors import UnavailableError
from symptomrank.store import open_store
from symptomrank.store.embedded.address import read_address
from tests.store.hosts import kill_host, stopped, wait_for_rest
from tests.store.points import DIMENSION, fill


@pytest.fixture
def opened():
    with ExitStack() as stores:
        yield lambda data: stores.enter_context(closing(open_store(data, "id", DIMENSION)))


def test_clients_that_start_together_share_one_host_which_leaves_with_the_last(opened, tmp_path):
    stores = [opened(tmp_path) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda n: fill(stores[n], range(10 * n, 10 * n + 10)), range(3)))
    address = read_address(tmp_path / "qdrant")
    stores[0].close()
    stores[1].close()
    assert stores[2].count("sentences") == 30
    assert read_address(tmp_path / "qdrant") == address
    stores[2].close()
    wait_for_rest(tmp_path)
    assert not Path(address.socket).parent.exists()
    assert opened(tmp_path).count("sentences") == 30


def test_only_the_owner_with_the_key_can_connect(opened, tmp_path):
    store = opened(tmp_path)
    fill(store, range(3))
    address = read_address(tmp_path / "qdrant")
    with pytest.raises(AuthenticationError):
        Client(address.socket, authkey=b"another key")
    paths = [Path(address.socket).parent, *tmp_path.rglob("*")]
    assert [path for path in paths if path.stat().st_mode & 0o077] == []
    assert store.count("sentences") == 3


def test_a_copy_of_a_folder_in_use_gets_its_own_host_however_long_its_path(opened, tmp_path, monkeypatch):
    original, deep = opened(tmp_path / "data"), tmp_path / ("é " * 60)
    fill(original, range(5))
    original.flush()
    deep.mkdir()
    monkeypatch.setenv("TMPDIR", str(deep))
    subprocess.run(["cp", "-R", tmp_path / "data", deep / "copy"], check=True)
    copy = opened(deep / "copy")
    fill(copy, range(5, 8))
    assert (opened(tmp_path / "data").count("sentences"), copy.count("sentences")) == (5, 8)


def test_ctrl_c_in_the_terminal_that_started_the_host_spares_other_clients(opened, tmp_path):
    script = (
        "import pathlib, sys; from symptomrank.store import open_store\n"
        "store = open_store(pathlib.Path(sys.argv[1]), 'id', 32); store.ping(); print(flush=True); input()"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], start_new_session=True, **pipes) as first:
        first.stdout.readline()
        store = opened(tmp_path)
        fill(store, range(3))
        os.killpg(first.pid, signal.SIGINT)
        first.communicate()
    store.flush()
    assert store.count("sentences") == 3


def test_after_the_host_dies_reads_go_on_and_a_flush_reports_lost_writes_once(opened, tmp_path):
    writer, reader = opened(tmp_path), opened(tmp_path)
    fill(writer, range(5))
    writer.flush()
    fill(writer, range(5, 10))
    reader.ping()
    dead = read_address(tmp_path / "qdrant")
    assert kill_host(tmp_path)
    assert len(reader.retrieve("sentences", range(5))) == 5
    reader.flush()
    fill(writer, range(10, 15))
    with pytest.raises(UnavailableError, match="before it had saved"):
        writer.flush()
    fill(writer, range(5, 10))
    writer.flush()
    assert reader.count("sentences") == 15
    assert not Path(dead.socket).parent.exists()


def test_a_stopped_host_is_an_error_and_never_a_hang(opened, tmp_path):
    reader, writer, leaving = (opened(tmp_path) for _ in range(3))
    for store in (reader, writer, leaving):
        fill(store, range(3))
    pid = read_address(tmp_path / "qdrant").pid
    # The write is too large for the socket to take it in.
    calls = [reader.ping, lambda: fill(writer, range(3, 9000)), opened(tmp_path).ping]
    with ThreadPoolExecutor(4) as pool, stopped(pid):
        closed, futures = pool.submit(leaving.close), [pool.submit(call) for call in calls]
        for future in futures:
            with pytest.raises(UnavailableError, match=f"kill -CONT {pid}"):
                future.result(20)
        closed.result(20)
    assert len(reader.retrieve("sentences", range(3))) == 3


@pytest.mark.parametrize("all_of_it", [False, True])
def test_a_host_outlives_a_cleaning_of_the_temporary_folder(opened, tmp_path, monkeypatch, all_of_it):
    with TemporaryDirectory() as temporary:
        monkeypatch.setenv("TMPDIR", temporary)
        serving = opened(tmp_path)
        fill(serving, range(3))
        before = read_address(tmp_path / "qdrant")
        shutil.rmtree(temporary if all_of_it else Path(before.socket).parent)
        later = opened(tmp_path)
        later.delete("sentences", [0])
        later.flush()
        assert read_address(tmp_path / "qdrant").pid == before.pid
        serving.flush()
        assert serving.count("sentences") == 2


def test_damaged_files_are_an_error_that_says_what_to_do(opened, tmp_path):
    store = opened(tmp_path)
    fill(store, range(3))
    store.close()
    for file in tmp_path.rglob("segment.json"):
        file.write_text("{")
    with pytest.raises(UnavailableError, match="restore a backup"):
        store.count("sentences")


def test_a_host_that_cant_start_says_why(opened, tmp_path):
    (tmp_path / "qdrant" / "host.lock").mkdir(parents=True)
    with pytest.raises(UnavailableError, match=r"can't start.*host\.lock"):
        opened(tmp_path).ping()
