"""The real Qdrant server that the environment names, if any."""

import os
from contextlib import closing

import pytest

from symptomrank.store.server.layout import NAMES
from symptomrank.store.server.remote import Remote
from symptomrank.store.server.rewrite import twins


def real_server():
    """Its address and its key."""
    if not (url := os.environ.get("SYMPTOMRANK_TEST_QDRANT_URL")):
        pytest.skip("needs SYMPTOMRANK_TEST_QDRANT_URL")
    return url, os.environ.get("SYMPTOMRANK_TEST_QDRANT_API_KEY")


def drop_collections(url, key):
    """Call it only once a store has opened there: that refuses a server with a real folder's collections."""
    with closing(Remote.at(url, key)) as remote:
        for name in NAMES.values():
            for each in (name, *twins(name)):
                remote.client.delete_collection(each)
