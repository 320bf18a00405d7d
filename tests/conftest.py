import os
import subprocess
import sys
from pathlib import Path

import pytest

from symptomrank import Workspace
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index

ROOT = Path(__file__).parent.parent


def pytest_configure():
    """No test may reach the developer's own data folder, servers or keys."""
    for name in list(os.environ):
        if name.startswith(("SYMPTOMRANK_", "OPENAI_")) and not name.startswith("SYMPTOMRANK_TEST_"):
            del os.environ[name]


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "practice").is_dir():
        pytest.skip("needs the practice collection and Qdrant's schema in ../shared")
    return folder


@pytest.fixture(scope="session")
def practice(shared):
    return shared / "practice"


@pytest.fixture(scope="session")
def cases():
    return ROOT / "tests" / "cases"


@pytest.fixture(scope="session")
def sample_folder(tmp_path_factory):
    """A data folder that holds the sample. Copy it, and leave it as it is."""
    data = tmp_path_factory.mktemp("sample") / "data"
    with Workspace(data=data) as workspace:
        index(workspace, SAMPLE)
        workspace.rank_all()
    return data


@pytest.fixture
def workspace(sample_folder, tmp_path):
    subprocess.run(
        ["cp", "-R", sample_folder, tmp_path / "data"], check=True
    )  # it keeps Qdrant's files sparse
    with Workspace(data=tmp_path / "data") as workspace:
        yield workspace


@pytest.fixture
def empty(tmp_path):
    with Workspace(data=tmp_path / "empty") as workspace:
        yield workspace


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, data=None, env=None):
        return subprocess.run(
            [sys.executable, "-m", "symptomrank_cli", *map(str, arguments)],
            env=os.environ | {"SYMPTOMRANK_DATA": str(data or tmp_path / "data")} | (env or {}),
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run
