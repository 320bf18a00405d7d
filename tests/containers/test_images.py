import re
import subprocess
from pathlib import Path

import pytest

from tests.containers.project import NAME, until

BUILDERS = {"default": {}, "classic": {"DOCKER_BUILDKIT": "0", "COMPOSE_BAKE": "false"}}


def inspected(image, field):
    return subprocess.check_output(
        ["docker", "image", "inspect", f"--format={{{{{field}}}}}", image], text=True
    )


@pytest.mark.parametrize("builder", BUILDERS)
def test_small_images_serve_the_sample_and_an_edit_installs_no_dependency(project, clone, builder):
    compose = project(BUILDKIT_PROGRESS="plain", **BUILDERS[builder])
    compose("build", "api")  # The classic builder would make the shared layers twice, side by side.
    compose("up", "--build", "--wait")
    compose.wait_for_index()
    ranking = until(lambda: compose.api.get("/symptoms/16/ranking")).json()
    assert re.search("sleep|slept|awake", ranking["results"][0]["text"])
    assert "Changes in sleeping pattern" in compose.api.get("/").text
    assert compose("ps", "--format", "{{.Health}}").split() == ["healthy"] * 3
    store = subprocess.check_output(
        ["docker", "network", "inspect", "--format={{.Id}}", f"{NAME}_store"], text=True
    )
    assert f"br-{store[:12]}" not in Path("/proc/net/route").read_text(), "the host has a route to Qdrant"

    base = subprocess.check_output(["docker", "images", "--quiet", "python:3.11-slim"], text=True).strip()
    for service in ("api", "indexer"):
        # BuildKit may keep the base to itself. Then it is counted too.
        added = int(inspected(f"{NAME}-{service}", ".Size")) - (int(inspected(base, ".Size")) if base else 0)
        print(f"{service}: {added / 1e6:.0f} MB beyond its base")
        assert added < 1e9

    for name in ("shared/symptomrank/errors.py", "pyproject.toml"):
        (clone / name).write_text(f"{(clone / name).read_text()}# {clone}\n# {builder}\n")
    installed = re.findall(r"Successfully installed (.*)", compose("build", "api"))
    assert {re.sub(r"-[\d.]+$", "", each.strip()) for each in installed} == {"symptomrank"}
