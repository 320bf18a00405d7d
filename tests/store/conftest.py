import os
from contextlib import closing

import pytest
from qdrant_client import QdrantClient

from symptomrank.store import open_store
from symptomrank.store.server.client import ServerStore
from symptomrank.store.server.layout import NAMES
from symptomrank.store.server.remote import Remote
from tests.standins.qdrant import qdrant_server
from tests.store.points import DIMENSION

FOLDER_ID = "contract-suite"


@pytest.fixture
def standin():
    with qdrant_server() as server:
        yield server


@pytest.fixture(scope="session")
def real_url():
    if not (url := os.environ.get("SYMPTOMRANK_TEST_QDRANT_URL")):
        pytest.skip("needs SYMPTOMRANK_TEST_QDRANT_URL")
    return url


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
