"""What the server adapter adds to the contract."""

from contextlib import closing, suppress
from itertools import count

import pytest
from qdrant_client import QdrantClient, models

from symptomrank.errors import InputError, UnavailableError
from symptomrank.store import graph, open_store
from symptomrank.store.protocol import Query
from symptomrank.store.server import client, remote
from symptomrank.store.server.layout import Layout, claim
from symptomrank.store.server.rewrite import rewrite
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
    assert [body["field_name"] for body in bodies(standin, "PUT", "/index")] == ["first_person"]


def test_the_index_of_writers_that_format_1_made_is_dropped(store, standin):
    with closing(remote.Remote.at(standin.url, None)) as server:
        server.client.create_payload_index(SENTENCES, "writer", "keyword")
        with connect(standin.url):
            assert "writer" not in server.client.get_collection(SENTENCES).payload_schema


def test_a_count_lists_the_points_only_when_a_busy_servers_estimate_is_a_surprise(store, standin):
    fill(store, range(3))
    standin.states.extend(["green", "yellow"])
    assert (store.count("sentences"), store.count("sentences", expected=4)) == (3, 4)
    assert not bodies(standin, "POST", "/points/count")
    standin.states.append("yellow")
    assert store.count("sentences", expected=3) == 3


def test_replicas_need_as_many_nodes(standin):
    with pytest.raises(UnavailableError, match="REPLICAS is 2"):
        connect(standin.url, replicas=2)
    standin.nodes = ["Active"] * 3
    with connect(standin.url, replicas=2):
        assert [body["replication_factor"] for body in bodies(standin, "PUT")] == [2]


def test_a_reader_waits_for_a_slow_server_but_not_for_a_paused_one(standin, monkeypatch):
    monkeypatch.setattr(remote, "_SECONDS_BETWEEN_PINGS", 0.001)
    monkeypatch.setattr(remote, "_PING_TIMEOUT_SECONDS", 1)
    with connect(standin.url) as store:
        vectors = fill(store, range(3))
        assert store.search("sentences", [Query(vectors[0], 1)])[0][0].id == 0
        assert any(request.route == "/" for request in standin.requests)
        standin.awake.clear()
        with pytest.raises(UnavailableError, match="ReadTimeout"):
            store.search("sentences", [Query(vectors[0], 1)])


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


def test_a_vacuum_takes_text_out_of_the_log_and_keeps_the_settings(standin):
    standin.nodes = ["Active"] * 3
    with (
        connect(standin.url, shards=3, replicas=2) as store,
        closing(remote.Remote.at(standin.url, None)) as server,
    ):
        fill(store, range(1100))
        server.client.create_payload_index(SENTENCES, "own_field", "integer")
        before = server.client.get_collection(SENTENCES)
        for id in (7, 8):
            store.delete("sentences", [id])
            assert f"'sentence {id}'" in str(standin.logs)
            store.vacuum()
            assert f"'sentence {id}'" not in str(standin.logs)
        after = server.client.get_collection(SENTENCES)
    assert (after.points_count, after.config, after.payload_schema) == (
        1098,
        before.config,
        before.payload_schema,
    )
    assert len(standin.logs) == 3


@pytest.mark.parametrize("earlier_vacuums", [0, 1])
def test_a_vacuum_that_stops_at_any_request_loses_nothing(standin, earlier_vacuums, monkeypatch):
    monkeypatch.setattr(remote, "_WRITE_PATIENCE_SECONDS", 0)
    with closing(remote.Remote.at(standin.url, None)) as server:
        for served in count():
            standin.local, standin.logs = QdrantClient(":memory:"), {}
            claim(server, "sentences", Layout("ours", DIMENSION))
            vectors = unit_vectors(2).tolist()
            server.client.upsert(
                SENTENCES, models.Batch(ids=[0, 1], vectors=vectors, payloads=[{"gone": 1}, {}])
            )
            for _ in range(earlier_vacuums):
                rewrite(server, SENTENCES, DIMENSION)
            server.client.delete(SENTENCES, [0])
            standin.faults.extend([*[None] * served, "lose"])
            with suppress(UnavailableError):
                rewrite(server, SENTENCES, DIMENSION)
                break
            claim(server, "sentences", Layout("ours", DIMENSION))
            assert server.client.count(SENTENCES).count == 1
            rewrite(server, SENTENCES, DIMENSION)
            assert list(standin.logs.values()) == [[{}]]
    assert served > 8


def test_a_routine_vacuum_copies_only_small_collections_and_is_eager_only_while_it_lasts(
    store, standin, monkeypatch
):
    monkeypatch.setattr(client, "_QUICK_TO_COPY", 2)
    fill(store, range(3))
    store.vacuum(thorough=False)
    thresholds = [body["optimizers_config"]["deleted_threshold"] for body in bodies(standin, "PATCH")]
    assert thresholds == [1e-9, 0.2]
    assert sorted(standin.logs) == ["symptomrank_centroids_a", "symptomrank_preprocessed_a", SENTENCES]


def test_a_vacuum_is_refused_while_a_node_would_keep_its_copy(standin):
    standin.nodes = ["Active", "Dead"]
    with connect(standin.url, replicas=2) as store, pytest.raises(UnavailableError, match="every node is up"):
        store.vacuum()


def test_the_standin_refuses_what_qdrants_schema_does(store, standin, shared):
    with pytest.raises(UnavailableError, match="status 400"):
        store.search("sentences", [Query(unit_vectors(1)[0], 0)])
    assert "limit" in standin.invalid.pop()
