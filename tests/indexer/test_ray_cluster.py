import socket
import sys
from importlib.util import find_spec
from tempfile import TemporaryDirectory

import pytest

from symptomrank import Workspace
from symptomrank.errors import InputError, NotReadyError, UnavailableError
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index, reading
from symptomrank_indexer.ray_cluster import RayEmbedder

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="needs symptomrank[ray]")


@pytest.fixture(scope="module")
def cluster():
    """Two nodes of one core each, on loopback."""
    # Not pytest's folder, whose path is too long for Ray's sockets.
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        patch.setenv("RAY_TMPDIR", scratch)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps Ray on loopback, on any system
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        patch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", False)
        # That process asks the cloud's metadata addresses where it runs, even with usage statistics off.
        patch.setattr(node.Node, "start_api_server", lambda *_, **__: None)
        cluster = Cluster(enable_token_auth=False)
        try:
            cluster.add_node(num_cpus=1, include_dashboard=False, no_monitor=True, include_log_monitor=False)
            cluster.add_node(num_cpus=1)
            yield cluster
        finally:
            cluster.shutdown()


def rankings(workspace):
    return [[(hit.sentence, hit.score) for hit in each.hits] for each in workspace.rank_all()]


def workers(cluster):
    import psutil

    raylets = [node.all_processes["raylet"][0].process.pid for node in cluster.list_all_nodes()]
    children = [child for pid in raylets for child in psutil.Process(pid).children()]
    return [child for child in children if "ray::_embed" in " ".join(child.cmdline())]


@needs_ray
def test_two_nodes_with_a_worker_killed_midway_rank_as_a_plain_index(cluster, empty, workspace, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 16)
    submit, submitted, killed = RayEmbedder.submit, [], []

    def submit_and_kill(self, texts):
        submitted.append(submit(self, texts))
        while len(submitted) > 5 and not killed and not submitted[-1].done():
            for worker in workers(cluster)[:1]:
                worker.kill()
                killed.append(len(submitted))
        return submitted[-1]

    monkeypatch.setattr(RayEmbedder, "submit", submit_and_kill)
    report = index(empty, SAMPLE, ray=cluster.address)
    assert killed[0] < len(submitted)
    assert report.added == workspace.status().sentences
    assert rankings(empty) == rankings(workspace)


@needs_ray
def test_a_worker_that_cannot_load_the_model_is_explained(cluster, tmp_path):
    with (
        Workspace(data=tmp_path / "data", model_folder=tmp_path, precision="fp32") as workspace,
        pytest.raises(UnavailableError, match=r"A Ray worker could not embed: .*SYMPTOMRANK_MODEL_FOLDER"),
    ):
        index(workspace, SAMPLE, ray=cluster.address)


@needs_ray
def test_an_address_where_nothing_listens_is_refused(empty):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        with pytest.raises(UnavailableError, match="No Ray cluster answers"):
            index(empty, SAMPLE, ray=f"127.0.0.1:{bound.getsockname()[1]}")


@needs_ray
@pytest.mark.parametrize("address", ["", "local", "auto", "head", "head:port", "ray://head:10001"])
def test_only_a_host_and_port_will_do_so_no_cluster_is_ever_started(empty, address):
    with pytest.raises(InputError, match="HOST:PORT"):
        index(empty, SAMPLE, ray=address)


def test_without_the_extra_it_says_what_to_install(empty, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(NotReadyError, match=r"pip install .*\[ray\]"):
        index(empty, SAMPLE, ray="head")
