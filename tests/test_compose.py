"""No Docker engine is needed: the file's own commands run here, against a stand-in for Qdrant."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import httpx
import pytest
import yaml

from tests.compose_tool import compose_command
from tests.serving import announced_url, running
from tests.standins.qdrant import qdrant_server

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def services():
    """As compose reads them with no variable set."""
    text = (ROOT / "docker-compose.yml").read_text()
    return yaml.safe_load(re.sub(r"\${\w+(?::-([^}]*)|:\+[^}]*)}", r"\1", text))["services"]


def dockerfile(service):
    text = (ROOT / service["build"]["dockerfile"]).read_text()
    return dict(re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE))


def test_only_the_api_is_published_and_only_on_loopback(services):
    assert {name: each["ports"] for name, each in services.items() if "ports" in each} == {
        "api": ["127.0.0.1:8000:8000"]
    }
    assert services["qdrant"]["environment"]["QDRANT__TELEMETRY_DISABLED"] == "true"


def test_each_service_has_a_health_check_and_is_not_root(services):
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert (service.get("user") or dockerfile(service)["USER"]).split(":")[0] not in ("0", "root")


def configured(*files, **variables):
    """As Compose itself reads the files."""
    command = [*compose_command(), *(f"--file=docker-compose{each}.yml" for each in ("", *files))]
    config = subprocess.check_output(
        [*command, "config", "--format=json"], cwd=ROOT, env=os.environ | variables
    )
    return json.loads(config)["services"]


def test_compose_mounts_a_corpus_read_only_and_apart_from_the_sample(tmp_path):
    def mounts(**variables):
        services = configured(**variables).values()
        return {mount["target"]: mount for service in services for mount in service["volumes"]}

    sample, own = mounts(CORPUS=""), mounts(CORPUS=str(tmp_path))
    assert (own["/corpus"]["source"], own["/corpus"]["read_only"]) == (str(tmp_path), True)
    assert [target for target in own if own[target] == sample[target]] == ["/home/app/.cache"]


def test_only_the_sample_is_served_with_no_key(tmp_path):
    def access(corpus):
        return configured(CORPUS=corpus)["api"]["environment"]["SYMPTOMRANK_ACCESS"]

    assert (access(""), access(str(tmp_path))) == ("public", "non-public")


def test_a_clusters_nodes_are_confined_as_one_is_and_each_has_its_own_volume():
    nodes = [service for name, service in configured(".cluster").items() if name.startswith("qdrant")]
    assert len({mount["source"] for node in nodes for mount in node["volumes"]}) == len(nodes) == 3
    for node in nodes:
        assert node["environment"]["QDRANT__TELEMETRY_DISABLED"] == "true"
        assert list(node["networks"]) == ["store"] and "ports" not in node
        assert node["ulimits"]["nofile"] >= 10_000


def test_index_gets_its_flags():
    command = configured(INDEX_FLAGS="--column 'text=my answer' --preprocess")["indexer"]["command"]
    assert command[2:] == ["--schedule", "*/15 * * * *", "--column", "text=my answer", "--preprocess"]


def test_an_image_has_torch_only_when_asked():
    def installed(service):
        command = [sys.executable, "services/requirements.py", service["build"]["args"]["EXTRAS"]]
        return set(
            re.findall(r"^[\w-]+", subprocess.check_output(command, cwd=ROOT, text=True), re.MULTILINE)
        )

    base, on_a_gpu = (
        installed(configured(EXTRAS="")["api"]),
        installed(configured(".gpu", EXTRAS="ray")["api"]),
    )
    assert "openvino" in base and not base & {"torch", "ray"}
    assert on_a_gpu > base | {"torch", "ray"}
    assert installed(configured(EXTRAS="all")["api"]) == on_a_gpu


def test_each_package_is_let_into_the_image_by_its_whole_path():
    packages = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    assert {f"!{each}" for each in packages["packages"]} < set((ROOT / ".dockerignore").read_text().split())


def test_the_files_own_commands_serve_the_sample(services, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    with qdrant_server() as qdrant:
        here = {
            "/data": str(tmp_path / "data"),
            "/corpus": str(ROOT / services["indexer"]["volumes"][-1]["source"]),
            "http://qdrant:6333": qdrant.url,
            "8000": port,
        }

        def environment(name):
            return {key: here.get(value, value or "") for key, value in services[name]["environment"].items()}

        def start(name):
            assert dockerfile(services[name])["ENTRYPOINT"] == '["symptomrank"]'
            command = services[name]["command"]
            arguments = [here.get(word, word) for word in shlex.split(command)]
            return running(arguments, environment(name), tmp_path / name)

        def is_healthy(name):
            probe = services[name]["healthcheck"]["test"][1:]
            words = [word.replace("8000", port).replace("6333", str(qdrant.server_port)) for word in probe]
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            return not subprocess.run(words, env=os.environ | environment(name) | {"PATH": path}).returncode

        assert is_healthy("qdrant")
        with start("indexer") as indexer, start("api") as api:
            url = announced_url(api, tmp_path / "api").replace("localhost", "127.0.0.1")
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                while not (status := client.get("/status").json())["last_run"]:
                    assert indexer.poll() is None, (tmp_path / "indexer").read_text()
                    time.sleep(0.2)
                ranking = client.get("/symptoms/16/ranking").json()
                assert client.get("/symptoms", headers={"Host": "rebound.example"}).status_code == 403
            assert ranking["complete"] and len(ranking["results"]) == status["sentences"]
            assert re.search("sleep|slept|awake", ranking["results"][0]["text"])
            assert is_healthy("api") and is_healthy("indexer")
            assert indexer.poll() is None
        assert any(request.route.endswith("/query/batch") for request in qdrant.requests)
