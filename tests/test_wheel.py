"""The wheel, away from the checkout and beside nothing but its base dependencies, does what the docs say."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import Distribution, distribution
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement

from tests.serving import announced_url

ROOT = Path(__file__).parent.parent


def needed_by(package, extras, seen):
    for needed in map(Requirement, package.requires or ()):
        wanted = not needed.marker or any(needed.marker.evaluate({"extra": each}) for each in ("", *extras))
        if wanted and (key := (needed.name, *sorted(needed.extras))) not in seen:
            seen.add(key)
            yield (found := distribution(needed.name))
            yield from needed_by(found, needed.extras, seen)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The `bin` of a new venv. The dependencies are linked in, which saves a minute of installing."""
    home = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home], cwd=ROOT, check=True
    )
    venv.create(home / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "venv/bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", *home.glob("*.whl")], check=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home / "venv"}))
    for package in needed_by(Distribution.at(next(site.glob("symptomrank-*"))), (), set()):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
    assert not list(site.glob("torch*"))
    return home / "venv/bin"


def block(page, language, holding):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(each for each in blocks if holding in each)


def run(programs, folder, *command):
    env = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def test_the_quick_start_runs_and_a_method_that_needs_torch_says_so(programs, tmp_path):
    (tmp_path / "services").symlink_to(ROOT / "services")
    result = run(programs, tmp_path, "bash", "-ec", block("README.md", "sh", "symptomrank index"))
    assert result.returncode == 0, result.stderr
    assert "sleep" in result.stdout and "256, by 12 writers" in result.stdout
    assert len((tmp_path / "learned.run").read_text().splitlines()) == 21 * 256
    assert "[torch]" in run(programs, tmp_path, "symptomrank", "rank", "--method", "cross-encoder").stderr


def test_the_library_example_runs(programs, tmp_path):
    result = run(programs, tmp_path, "python", "-c", block("docs/library.md", "python", "Workspace"))
    assert result.returncode == 0, result.stderr
    assert "The bus was late again." in result.stdout and "2 sentences are left" in result.stdout


def test_the_demo_serves_the_sample_from_a_folder_of_its_own(programs, tmp_path):
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path), "SYMPTOMRANK_DATA": str(tmp_path / "real")}
    command, log = [programs / "symptomrank", "demo", "--port", "0"], tmp_path / "log"
    with log.open("w") as errors, subprocess.Popen(command, cwd=tmp_path, env=env, stderr=errors) as demo:
        try:
            with httpx.Client(base_url=announced_url(demo, log), timeout=120, trust_env=False) as client:
                hits = client.get("/symptoms/16/ranking").json()["results"]
                pages = [client.get(path).status_code for path in ("/", "/docs", "/static/workbench.css")]
        finally:
            demo.terminate()
    assert sum("sle" in hit["text"] for hit in hits[:10]) >= 4
    assert pages == [200] * 3
    assert not (tmp_path / "real").exists()
