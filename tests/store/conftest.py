from contextlib import closing

import pytest
from qdrant_client import QdrantClient

from symptomrank.store import open_store
from symptomrank.store.server.client import ServerStore
from symptomrank.store.server.layout import NAMES, Layout
from symptomrank.store.server.remote import Remote
from tests.standins.qdrant import qdrant_server
from tests.store.points import DIMENSION
from tests.store.servers import drop_collections, real_server

FOLDER_ID = "contract-suite"


@pytest.fixture
def standin():
    with qdrant_server() as server:
        yield server


@pytest.fixture(scope="module", params=["embedded", "local mode", "stand-in", "server"])
def shared_store(request, tmp_path_factory):
    if request.param == "embedded":
        with closing(open_store(tmp_path_factory.mktemp("data"), FOLDER_ID, DIMENSION)) as store:
            yield store
    elif request.param == "local mode":
        client = QdrantClient(":memory:")
        with closing(
            ServerStore(Remote("Local mode", client, client), Layout(FOLDER_ID, DIMENSION))
        ) as store:
            yield store
    elif request.param == "stand-in":
        with qdrant_server() as server, closing(open_store(None, FOLDER_ID, DIMENSION, server.url)) as store:
            yield store
    else:
        url, key = real_server()
        with closing(open_store(None, FOLDER_ID, DIMENSION, url, key, shards=2)) as store:
            yield store
        drop_collections(url, key)


@pytest.fixture
def store(shared_store):
    for collection in NAMES:
        shared_store.clear(collection)
    return shared_store
