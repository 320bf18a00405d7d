import logging
import re
import time

from prometheus_client.parser import text_string_to_metric_families

from symptomrank import Workspace
from symptomrank_indexer import index


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_metrics_and_status_show_the_last_run(client_of, workspace, cases):
    client, started = client_of(workspace), time.time()
    shown = metrics(client)
    assert shown["symptomrank_last_run_success",] == 1
    assert shown["symptomrank_last_run_added_sentences",] == client.get("/status").json()["sentences"]
    index(workspace, cases / "cut-short.trec")
    shown = metrics(client)
    assert (shown["symptomrank_last_run_success",], shown["symptomrank_last_run_failed_files",]) == (0, 1)
    assert shown["symptomrank_last_run_finished_timestamp_seconds",] >= started
    assert client.get("/status").json()["last_run"]["failed"] == 1


def test_logs_and_metrics_name_routes_and_never_words(api, caplog):
    caplog.set_level(logging.DEBUG)
    caplog.set_level(logging.WARNING, "httpx")
    caplog.set_level(logging.WARNING, "httpcore")
    caplog.handler.setLevel(logging.DEBUG)
    for path in (
        "/search?q=secret",
        "/find?q=secret",
        "/secret",
        "/symptoms/secret/ranking",
        "/search?limit=secret",
    ):
        api.get(path)
    api.request("SECRET", "/search")
    shown = metrics(api)
    assert shown["symptomrank_request_duration_seconds_count", "GET", "/symptoms/{id}/ranking", "404"] >= 1
    assert "GET /search 200" in caplog.text
    assert not re.search("secret|awake", caplog.text + str(shown), re.IGNORECASE)


def test_a_bug_is_logged_by_its_place_and_not_its_message(client_of, tmp_path, caplog):
    class Broken(Workspace):
        def search(self, text, *_, **__):
            raise KeyError(text)

    answer = client_of(Broken(data=tmp_path)).get("/search?q=secret")
    assert (answer.status_code, answer.json()["status"]) == (500, 500)
    assert "KeyError" in caplog.text and "test_monitoring.py" in caplog.text
    assert "secret" not in caplog.text + answer.text
