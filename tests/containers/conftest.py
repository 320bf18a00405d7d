"""These tests build the images and run them, so only `make test-compose` takes them."""

import os
import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from tests.compose_tool import compose_command
from tests.containers.project import ROOT, Project


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The files that git would have, so that a test may edit them."""
    if not os.environ.get("SYMPTOMRANK_TEST_COMPOSE"):
        pytest.skip("run by `make test-compose`")
    compose_command()
    if subprocess.run(["docker", "info"], capture_output=True).returncode:
        pytest.skip("needs a Docker engine")
    folder = tmp_path_factory.mktemp("clone")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture
def project(clone):
    with ExitStack() as projects:
        yield lambda *files, **variables: projects.enter_context(closing(Project(clone, files, variables)))


@pytest.fixture
def corpus(clone, practice, tmp_path):
    """Practice `test`, in a folder that the containers' user can read."""
    folder = shutil.copytree(practice / "test", tmp_path / "corpus", copy_function=shutil.copyfile)
    for path in (folder, *folder.iterdir()):
        path.chmod(0o755)
    return folder
