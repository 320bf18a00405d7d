"""A folder that the first release made opens whole."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from symptomrank import Workspace
from symptomrank.ledger.database import Database
from symptomrank.ledger.migrations import FORMAT_VERSION, STEPS
from symptomrank_indexer import index
from tests.crashes.course import copy_folder
from tests.files import held, trec
from tests.migrations import format_1

pytest.importorskip("sentence_transformers")

RELEASE = "e1eeae0"
JUDGED_POSTS = """
import json, sys
from pathlib import Path
from symptomrank import Workspace
from symptomrank_indexer import index

with Workspace(data=Path(sys.argv[1]).with_name("data")) as workspace:
    index(workspace, sys.argv[1])
    ids = {hit.sentence.text: hit.sentence.id for hit in workspace.search("sleep")}
    for id in ids.values():
        workspace.judging.judge("first", 16, id, True)
print(json.dumps(ids))
"""
KILLED = """
import os, sqlite3, sys
from pathlib import Path
from symptomrank.ledger.database import Database

connect, left = sqlite3.connect, [int(sys.argv[2])]

def watch(statement):  # A step sets the version last, before it commits.
    left[0] -= "PRAGMA user_version =" in statement
    if left[0] < 0:
        os.kill(os.getpid(), 9)

def watched(*arguments, **keywords):
    connection = connect(*arguments, **keywords)
    connection.set_trace_callback(watch)
    return connection

sqlite3.connect = watched
Database(Path(sys.argv[1])).fact("id")
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The environment in which Python runs that release."""
    code = tmp_path_factory.mktemp("release")
    archive = shutil.which("git") and subprocess.run(
        ["git", "archive", RELEASE, "shared", "services"], cwd=Path(__file__).parents[2], capture_output=True
    )
    if not archive or archive.returncode:
        pytest.skip(f"needs a clone that has the commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    return os.environ | {"PYTHONPATH": f"{code}/shared{os.pathsep}{code}/services/indexer"}


@pytest.fixture(scope="module")
def released(release, tmp_path_factory):
    """Its files and its data folder, and what that release found there."""
    root = tmp_path_factory.mktemp("format-1")
    found = subprocess.check_output([sys.executable, format_1.__file__, root], env=release)
    assert version(root / "data") == 1
    return root, json.loads(found)


def version(data):
    with closing(sqlite3.connect(data / "ledger.sqlite")) as ledger:
        return ledger.execute("PRAGMA user_version").fetchone()[0]


def migrated(data):
    with closing(Database(data)) as db, db.read() as connection:
        return list(connection.iterdump())


def ledger_of(root, folder):
    folder.mkdir()
    shutil.copy(root / "data" / "ledger.sqlite", folder)
    return folder


def test_it_opens_whole_and_embeds_nothing_again(released, tmp_path, monkeypatch):
    root = copy_folder(released[0], tmp_path / "copy")
    with format_1.opened(root) as workspace:
        with monkeypatch.context() as patched:
            patched.setattr(workspace.parts.embedding.encoder, "encode", None)
            assert json.loads(json.dumps(format_1.contents(workspace))) == released[1]
            assert workspace.rank(1).complete
            report = index(workspace, released[0] / "corpus.csv")
        assert (report.added, report.removed, report.errors) == (0, 0, {})
        assert version(root / "data") == workspace.status().format == FORMAT_VERSION == 2
        index(workspace, trec(tmp_path / "more.trec", {"gone_1_0": "I am back.", "new_0_0": "I nap."}))
        assert set(held(workspace)) == {"ann_0_0", "ann_0_1", "bob_0_0", "bob_0_1", "bob_0_2", "new_0_0"}
        assert "new_0_0" in [hit.sentence.id for hit in workspace.rank(1, "tuned").hits]
        assert workspace.unlearn(released[0] / "qrels.txt") == 3


def test_writings_gain_their_details_and_verdicts_follow_a_new_cut(release, tmp_path, monkeypatch):
    (posts := tmp_path / "posts.csv").write_text(
        "author,subreddit,date,body\n"
        "ann,tea,2021-01-01,Nobody rang me. I made toast. I can't sleep.\n"
        "[deleted],tea,2021-01-02,I never sleep.\n"
        "bob,sleep,2021-01-03,I nap.\n"
    )
    before = json.loads(subprocess.check_output([sys.executable, "-c", JUDGED_POSTS, posts], env=release))
    with Workspace(data=tmp_path / "data") as workspace:
        texts, encode = [], workspace.parts.embedding.encoder.encode
        monkeypatch.setattr(
            workspace.parts.embedding.encoder, "encode", lambda b: texts.extend(b) or encode(b)
        )
        assert index(workspace, posts).errors == {}
        assert texts == ["Nobody rang me.", "I made toast."]
        ids = {text: id for id, text in held(workspace).items()}
        assert ids["I nap."] == before["I nap."]
        assert [each.id for each in workspace.judging.verdicts()] == [
            ids.get(text, id) for text, id in before.items()
        ]
        hits = workspace.search("sleep", where={"group": "tea"}, since="2021-01-02")
        assert [(hit.sentence.writer, hit.sentence.text) for hit in hits] == [("posts", "I never sleep.")]


def test_its_digests_are_those_of_a_new_folder(released, tmp_path):
    root = copy_folder(released[0], tmp_path / "copy")
    with format_1.opened(root) as old, Workspace(old.settings, data=tmp_path / "new") as new:
        index(new, trec(tmp_path / "same.trec", held(old)))
        new.judging.judge("first", 1, "ann_0_0", True)
        new.learn(root / "qrels.txt", root / "judged.csv")
        before, after = (each.rank(1, "config1").provenance for each in (old, new))
    for part in ("corpus", "judgments"):
        assert before[part]["digest"] == after[part]["digest"]


@pytest.mark.parametrize("done", range(len(STEPS) - 1), ids=[step.stem for step in STEPS[1:]])
def test_a_kill_in_any_step_ends_in_the_same_ledger(released, tmp_path, done):
    killed, unbroken = (ledger_of(released[0], tmp_path / name) for name in ("killed", "unbroken"))
    assert subprocess.run([sys.executable, "-c", KILLED, killed, str(done)]).returncode == -signal.SIGKILL
    assert version(killed) == (2 if done else 1)
    assert migrated(killed) == migrated(unbroken)


def test_several_may_open_it_at_once(released, tmp_path):
    data = ledger_of(released[0], tmp_path / "data")
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(migrated, [data] * 4)
    assert others == [first] * 3
