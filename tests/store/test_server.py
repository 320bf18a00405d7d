"""What the server adapter adds to the contract."""

from contextlib import closing

import pytest

from symptomrank.errors import InputError, UnavailableError
from symptomrank.store import graph, open_store
from symptomrank.store.protocol import Query
from symptomrank.store.server import remote
from tests.standins.qdrant import COLLECTION, qdrant_server
from tests.store.points import DIMENSION, fill, unit_vectors

SENTENCES = "symptomrank_sentences"


def connect(url, folder_id="ours", **options):
    return closing(open_store(None, folder_id, DIMENSION, url, **options))


@pytest.fixture
def store(standin):
    with connect(standin.url) as store:
        yield store


def bodies(standin, method, route=""):
    wanted = method, COLLECTION + route, SENTENCES
    return [request.body for request in standin.requests if request[:3] == wanted]


def test_a_server_belongs_to_one_data_folder(store, standin):
    fill(store, range(3))
    with pytest.raises(InputError, match="another data folder"):
        connect(standin.url, "theirs")
    with connect(standin.url) as again:
        assert again.count("sentences") == 3
    assert [body["field_name"] for body in bodies(standin, "PUT", "/index")] == ["first_person", "writer"]


def test_shards_are_asked_for_more_than_their_share(standin):
    with connect(standin.url, shards=3) as store:
        vectors = fill(store, range(400))
        assert len(store.search("sentences", [Query(vectors[0], 150)])[0]) == 150
    (created,), (batch,) = bodies(standin, "PUT"), bodies(standin, "POST", "/points/query/batch")
    assert (created["shard_number"], created["vectors"]["datatype"]) == (3, "float16")
    assert batch["searches"][0]["limit"] == 300
    assert batch["searches"][0]["params"]["hnsw_ef"] == graph.search_breadth(150)


def test_requests_stay_under_the_servers_size_limit(store, standin):
    store.upsert("sentences", range(6), unit_vectors(6), [{"text": "\x01" * 1_000_000}] * 6)
    fill(store, range(6, 1106))
    assert [len(body["batch"]["ids"]) for body in bodies(standin, "PUT", "/points")] == [3, 3, 1000, 100]


@pytest.mark.parametrize("fault", [503, 429, "drop", "lose", "slow"])
def test_a_write_outlasts_a_passing_fault(store, standin, fault):
    standin.faults.extend([fault, None])
    fill(store, range(5))
    assert not standin.faults
    assert store.count("sentences") == 5


def test_a_server_that_is_down_is_unavailable_until_it_is_back(store, standin, monkeypatch):
    monkeypatch.setattr(remote, "_WRITE_PATIENCE_SECONDS", 0)
    standin.down = True
    for call in (
        store.ping,
        lambda: store.count("fits"),
        lambda: fill(store, [1]),
        lambda: connect(standin.url),
    ):
        with pytest.raises(UnavailableError, match=standin.url):
            call()
    standin.down = False
    assert store.count("sentences") == 0


def test_a_server_that_lost_its_collections_is_not_ready(store, standin):
    standin.local.delete_collection(SENTENCES)
    with pytest.raises(UnavailableError, match="lacks our collections"):
        store.ping()


def test_a_refusal_quotes_no_text(store, standin):
    standin.faults.append(400)
    with pytest.raises(UnavailableError, match="status 400") as raised:
        fill(store, [1])
    assert "sentence" not in str(raised.value)
    assert raised.value.__suppress_context__


def test_the_key_is_sent_and_a_wrong_one_is_named_but_not_shown():
    with qdrant_server(api_key="right") as server:
        with pytest.raises(UnavailableError, match="SYMPTOMRANK_QDRANT_API_KEY") as raised:
            connect(server.url, api_key="mistaken")
        assert "mistaken" not in str(raised.value)
        with connect(server.url, api_key="right") as store:
            assert store.count("sentences") == 0


def test_sentences_do_not_go_through_a_web_proxy(standin, monkeypatch):
    with qdrant_server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with connect(standin.url) as store:
            fill(store, [1])
    assert (proxy.requests, standin.local.count(SENTENCES).count) == ([], 1)


@pytest.mark.parametrize(
    "url", ["{host}", "ftp://{host}", "http://", "http://me:secret@{host}", "http://{host}x"]
)
def test_an_address_that_cant_work_is_refused(standin, url):
    with pytest.raises(InputError, match="must look like") as raised:
        connect(url.format(host=standin.url.removeprefix("http://")))
    assert "secret" not in str(raised.value)


def test_the_graph_is_off_for_a_load_and_any_later_client_turns_it_on_once(store, standin):
    store.begin_load()
    assert standin.links[SENTENCES] == 0
    with connect(standin.url) as later:
        later.end_load()
        later.end_load()
    assert [body["hnsw_config"]["m"] for body in bodies(standin, "PATCH")] == [0, graph.LINKS]


def test_a_load_keeps_a_graph_that_is_in_use(store, standin):
    standin.indexed = 1_000_000
    store.begin_load()
    assert standin.links[SENTENCES] == graph.LINKS


def test_optimize_waits_for_the_graph_and_reports_a_failure(store, standin):
    standin.states.extend(["green", "green", "grey", "green", "yellow"])
    store.optimize()
    assert not standin.states
    assert bodies(standin, "PATCH") == [{"optimizers_config": {}}]
    standin.states.extend(["green", "green", "red"])
    with pytest.raises(UnavailableError, match="failed to optimize"):
        store.optimize()


def test_a_vacuum_is_eager_only_while_it_lasts(store, standin):
    store.vacuum()
    assert [body["optimizers_config"]["deleted_threshold"] for body in bodies(standin, "PATCH")] == [
        1e-9,
        0.2,
    ]


def test_the_standin_refuses_what_qdrants_schema_does(store, standin, shared):
    with pytest.raises(UnavailableError, match="status 400"):
        store.search("sentences", [Query(unit_vectors(1)[0], 0)])
    assert "limit" in standin.invalid.pop()
