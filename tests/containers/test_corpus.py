"""Practice `test` in containers, on one Qdrant server and on a cluster."""

import json
import secrets
import shutil

import pytest

from symptomrank import Workspace
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index
from tests.containers.project import until
from tests.files import trec

METHODS = ("config1", "learned")
POLLED = ("/readyz", "/search?q=sleep", "/symptoms/16/ranking?method=config1")
NODES = ("qdrant", "qdrant-2", "qdrant-3")


@pytest.fixture(scope="module")
def embedded(clone, practice, tmp_path_factory):
    data = tmp_path_factory.mktemp("embedded") / "data"
    with Workspace(data=data) as workspace:
        index(workspace, practice / "test")
    return data


def runs(compose):
    """By a scan, since no two graphs are the same."""
    return [compose.command("rank", "--method", method, "--exact") for method in METHODS]


def drop_in(compose, corpus):
    """Returns a marker that only the writer `late` has used, once it is served."""
    marker = secrets.token_hex(10)
    trec(corpus / "late.trec", {"late_0_0": f"I count sheep all night {marker}"}).chmod(0o644)
    until(lambda: marker in compose.api.get("/search", params={"q": "I count sheep all night"}).text, 180)
    return marker


def test_a_corpus_is_ranked_added_to_erased_from_and_kept_through_kills(
    project, corpus, embedded, practice, cli, tmp_path
):
    def average_precision(run):
        (tmp_path / "a.run").write_text(run)
        report = json.loads(cli("evaluate", practice / "test-qrels.csv", tmp_path / "a.run", "--json").stdout)
        return next(iter(report.values()))["AP"]

    compose = project(CORPUS=str(corpus))
    compose.start()
    compose.wait_for_index()
    compose.command("optimize")
    for method in METHODS:
        served = average_precision(compose.command("rank", "--method", method))
        expected = average_precision(cli("rank", "--method", method, data=embedded).stdout)
        print(f"{method}: AP {served:.4f} in containers, {expected:.4f} embedded")
        assert served == pytest.approx(expected, abs=0.003)
    unbroken = runs(compose)

    marker = drop_in(compose, corpus)
    assert compose.files_with(marker)
    with compose.polled(*POLLED) as answers:
        compose.command("forget", "late")
    assert set(answers) <= {200, 503}
    until(lambda: not compose.files_with(marker), 5)  # The server deletes the files just after it answers.
    assert not compose.files_with(marker, "api", "/data")
    compose("down")
    compose.start()
    assert runs(compose) == unbroken

    compose("down", "--volumes")
    (corpus / "late.trec").unlink()
    compose.start()
    until(lambda: compose.status()["sentences"])
    with compose.polled(*POLLED) as answers:
        for service in ("qdrant", "indexer"):
            assert not compose.status()["complete"]
            compose("kill", service)
            if service == "qdrant":
                until(lambda: 503 in answers)
            compose("start", service)
            until(lambda: compose.api.get("/search?q=sleep").is_success)
        compose.wait_for_index()
    assert set(answers) == {200, 503}
    assert runs(compose) == unbroken


def test_a_cluster_serves_while_any_node_is_stopped_and_erases_from_them_all(project, tmp_path):
    corpus = shutil.copytree(SAMPLE, tmp_path / "corpus")
    compose = project(".cluster", CORPUS=str(corpus))
    compose.start()
    compose.wait_for_index()

    def found():
        return [hit["id"] for hit in compose.api.get("/search?q=I+sleep+badly").json()["results"]]

    before = found()
    for node in NODES:
        compose("kill", node)
        assert found() == before
        assert compose.api.get("/readyz").is_success
        compose("up", "--wait", "--no-deps", node)
    marker = drop_in(compose, corpus)
    assert sum(bool(compose.files_with(marker, node)) for node in NODES) == 2
    compose.command("forget", "late")
    until(lambda: not any(compose.files_with(marker, node) for node in NODES), 30)
    assert found() == before
