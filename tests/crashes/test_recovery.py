"""A few of the faults. `python -m benchmarks.kills` runs each on each step, on a larger corpus."""

import subprocess

import pytest

from symptomrank import Workspace
from symptomrank.errors import UnavailableError
from symptomrank.store.server import remote
from symptomrank_indexer import index
from tests.crashes.course import State, copy_folder, perform, run_course
from tests.crashes.trials import FULL_DISK, can_fill_a_disk, trial
from tests.files import held, trec
from tests.standins.qdrant import qdrant_server


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return run_course(tmp_path_factory.mktemp("course"), size=300)


@pytest.mark.parametrize(
    ("step", "fault", "statuses"),
    [
        ("index", "Ctrl-C", {130}),
        ("update", "kill -9 of the host", {0, 1}),
        ("learn", "kill -9 of the command", {-9}),
        ("forget", "kill -9 of both", {-9}),
    ],
)
def test_the_next_run_ends_as_an_unbroken_one(course, step, fault, statuses):
    assert trial(course[step], fault, seed=1) in statuses


def test_a_full_disk_is_an_error_and_loses_nothing(course):
    if not can_fill_a_disk():
        pytest.skip("needs leave to mount a small file system")
    assert trial(course["update"], FULL_DISK, seed=1) == 1


def test_a_server_that_drops_out_loses_nothing(course, tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "_WRITE_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(remote, "_READ_PATIENCE_SECONDS", 0)
    with qdrant_server() as server, Workspace(data=tmp_path / "data", qdrant_url=server.url) as workspace:
        workspace.ping()
        for step in (course["index"], course["learn"], course["forget"]):
            # The second request is applied, but its answer is lost.
            server.faults.extend([None, "lose"])
            with pytest.raises(UnavailableError):
                perform(workspace, step.arguments)
            perform(workspace, step.arguments)
            state = State.of(workspace)
            assert state.sentences == step.after.sentences
            # Local mode adds in float32 and the engine in its own order, so near ties may swap.
            for name, hits in step.after.rankings.items():
                assert dict(state.rankings[name]) == pytest.approx(dict(hits), abs=0.02)


def test_a_backup_restored_elsewhere_ranks_the_same_and_can_be_added_to(course, tmp_path):
    step, archive = course["forget"], tmp_path / "backup.tar.gz"
    subprocess.run(["tar", "-cSzf", archive, "-C", step.start, "."], check=True)
    (restored := tmp_path / "restored").mkdir(0o700)
    subprocess.run(["tar", "-xzf", archive, "-C", restored], check=True)
    with Workspace(data=restored) as workspace:
        assert State.of(workspace) == step.before
        index(workspace, trec(tmp_path / "new.trec", {"new_0_0": "I sleep badly."}))
        assert held(workspace) == step.before.sentences | {"new_0_0": "I sleep badly."}


def test_a_ledger_that_is_newer_than_its_store_is_refused(course, tmp_path):
    data = copy_folder(course["learn"].start, tmp_path / "data")
    (data / "qdrant").rename(tmp_path / "aside")
    copy_folder(course["update"].start / "qdrant", data / "qdrant")
    with Workspace(data=data) as workspace, pytest.raises(UnavailableError, match="restore a backup"):
        workspace.search("sleep")
