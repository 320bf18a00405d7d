from symptomrank import Workspace
from symptomrank.store.embedded.address import read_address
from symptomrank_indexer import index
from tests.files import trec
from tests.standins.qdrant import qdrant_server
from tests.store.hosts import stopped


def test_a_store_that_is_down_gives_503_until_it_is_back(client_of, tmp_path):
    with qdrant_server() as qdrant:
        settings = {"data": tmp_path / "data", "qdrant_url": qdrant.url}
        with Workspace(**settings) as workspace:
            index(workspace, trec(tmp_path / "one.trec", {"ann_1_0": "I lie awake all night."}))
        client, path = client_of(**settings), "/symptoms/{}/ranking?method=config1"

        def statuses(*paths):
            return [client.get(each).status_code for each in paths]

        qdrant.down = True
        assert statuses("/healthz", "/readyz", path.format(16)) == [200, 503, 503]
        qdrant.down = False
        assert statuses("/readyz", path.format(16)) == [200, 200]
        qdrant.down = True
        assert statuses("/readyz", "/search?q=sleep", path.format(1)) == [503] * 3
        assert statuses("/healthz", "/metrics", path.format(16)) == [200] * 3
        assert qdrant.url in client.get("/search?q=sleep").json()["detail"]
        assert qdrant.url not in client.get("/readyz").json()["detail"]


def test_a_stopped_host_gives_503_until_it_goes_on(api, small_folder):
    assert api.get("/search?q=sleep").status_code == 200
    with stopped(read_address(small_folder / "qdrant").pid):
        assert [api.get(path, timeout=30).status_code for path in ("/readyz", "/search?q=sleep")] == [
            503,
            503,
        ]
    assert api.get("/readyz").status_code == 200
