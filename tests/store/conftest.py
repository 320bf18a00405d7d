import os
from contextlib import closing

import pytest
from qdrant_client import QdrantClient
from tenacity import Retrying, stop_after_delay, wait_fixed

from symptomrank.store import open_store
from symptomrank.store.server.client import ServerStore
from symptomrank.store.server.layout import NAMES
from symptomrank.store.server.remote import Remote
from tests.standins.qdrant import qdrant_server
from tests.store.points import DIMENSION

IMAGE = "qdrant/qdrant:v1.20.3"
FOLDER_ID = "contract-suite"


@pytest.fixture
def standin():
    with qdrant_server() as server:
        yield server


@pytest.fixture(scope="session")
def real_url():
    """SYMPTOMRANK_TEST_QDRANT_URL, or else a container, if there is an engine to start one."""
    if url := os.environ.get("SYMPTOMRANK_TEST_QDRANT_URL"):
        yield url
        return
    import docker

    try:
        engine = docker.from_env()
    except docker.errors.DockerException:
        pytest.skip("needs SYMPTOMRANK_TEST_QDRANT_URL or a Docker engine")
    container = engine.containers.run(
        IMAGE,
        detach=True,
        ports={"6333/tcp": ("127.0.0.1", None)},
        environment={"QDRANT__TELEMETRY_DISABLED": "true"},
    )
    try:
        container.reload()
        url = f"http://127.0.0.1:{container.ports['6333/tcp'][0]['HostPort']}"
        with closing(QdrantClient(url, check_compatibility=False)) as client:
            Retrying(stop=stop_after_delay(60), wait=wait_fixed(0.2))(client.get_collections)
        yield url
    finally:
        container.remove(force=True, v=True)


@pytest.fixture(scope="module", params=["embedded", "local mode", "stand-in", "server"])
def shared_store(request, tmp_path_factory):
    if request.param == "embedded":
        with closing(open_store(tmp_path_factory.mktemp("data"), FOLDER_ID, DIMENSION)) as store:
            yield store
    elif request.param == "local mode":
        client = QdrantClient(":memory:")
        with closing(ServerStore(Remote("Local mode", client, client), FOLDER_ID, DIMENSION, 1)) as store:
            yield store
    elif request.param == "stand-in":
        with qdrant_server() as server, closing(open_store(None, FOLDER_ID, DIMENSION, server.url)) as store:
            yield store
    else:
        # Opening refuses a server that holds a real folder's collections, so only ours are deleted.
        url, key = request.getfixturevalue("real_url"), os.environ.get("SYMPTOMRANK_TEST_QDRANT_API_KEY")
        with closing(open_store(None, FOLDER_ID, DIMENSION, url, key, shards=2)) as store:
            yield store
        with closing(Remote.at(url, key)) as remote:
            for name in NAMES.values():
                remote.client.delete_collection(name)


@pytest.fixture
def store(shared_store):
    for collection in NAMES:
        shared_store.clear(collection)
    return shared_store
