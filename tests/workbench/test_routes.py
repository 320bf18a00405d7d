from concurrent.futures import ThreadPoolExecutor
from html import unescape

import httpx
import pytest

from symptomrank import Workspace
from tests.serving import announced_url, running, serving

SLEEP = 16
VERDICT = {"assessor": "first", "symptom": SLEEP, "id": "w01_0_1", "relevant": True}


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, timeout=60) as client:
        yield client


def test_the_landing_page_names_the_symptoms_and_shows_no_corpus_text(client, workspace):
    text = unescape(client.get("/").text)
    assert "diagnoses nobody" in text
    assert all(symptom.name in text for symptom in workspace.questionnaire.symptoms)
    assert not any(hit.sentence.text in text for hit in workspace.rank(1).hits)


def test_a_page_of_a_ranking_is_the_librarys_with_its_reasons(client, workspace):
    hits = workspace.rank(SLEEP, "config5").hits[100:125]
    found = client.get(f"/symptoms/{SLEEP}/passages?method=config5&offset=100").json()["results"]
    assert [(each["id"], each["first_stage_rank"]) for each in found] == [
        (hit.sentence.id, hit.first_stage_rank) for hit in hits
    ]
    text = unescape(client.get(f"/explore/{SLEEP}?method=config5&page=5").text)
    moved = next(hit for hit in hits if hit.first_stage_rank > hit.rank)
    assert f"up {moved.first_stage_rank - moved.rank} from rank {moved.first_stage_rank}" in text
    assert workspace.nearest_examples(SLEEP, [moved.sentence])[0][0][0] in text


def test_a_pool_shows_no_score_and_nothing_of_other_assessors(client):
    asked = {"assessor": "second", "symptom": SLEEP, "system": "learned"}
    before = client.get("/judge/queue", params=asked).text
    pool = client.get(f"/symptoms/{SLEEP}/pool", params=asked).json()["sentences"]
    assert set(pool[0]) == {"id", "text", "pre", "post"}
    client.post("/verdicts", json=VERDICT | {"id": pool[0]["id"]}).raise_for_status()
    assert client.get("/judge/queue", params=asked).text == before


def test_a_faulty_verdict_is_refused_with_its_cause(client):
    for change, status, cause in [
        ({"assessor": " "}, 422, "assessor"),
        ({"purpos": "evaluate"}, 422, "purpos"),
        ({"symptom": 99}, 404, "No such symptom"),
        ({"id": "nobody_0_0"}, 404, "not in the index"),
    ]:
        answer = client.post("/verdicts", json=VERDICT | change)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)
    assert client.get("/verdicts").json() == []
    assert client.delete("/verdicts?assessor=first&symptom=1").status_code == 404


def test_no_route_runs_a_hosted_method_that_is_turned_off(client):
    client.post("/verdicts", json=VERDICT | {"purpose": "evaluate"}).raise_for_status()
    asked = {"assessor": "first", "method": "llm", "system": "LLM", "first": "learned", "second": "llm"}
    for path in (
        *("/explore/1", "/judge/queue", "/compare", "/compare/disagreements", "/comparison"),
        *(
            "/comparison/per-symptom.svg",
            "/symptoms/1/passages",
            "/symptoms/1/pool",
            "/symptoms/1/disagreements",
        ),
    ):
        assert client.get(path, params=asked).status_code == 403, path


def test_with_nothing_indexed_each_view_says_what_to_do_next(empty):
    with serving(empty) as url:
        for path, advice in {
            "/": "symptomrank index PATH",
            "/explore/1": "symptomrank index PATH",
            "/find": "Type a few words",
            "/judge/queue?assessor=first": "Choose at least one",
            "/learn": "Judge some sentences",
            "/compare?system=learned": "Judge a pool for evaluation",
        }.items():
            answer = httpx.get(url + path, timeout=60)
            assert answer.headers["content-type"].startswith("text/html")
            assert advice in answer.text, path


def test_verdicts_from_two_clients_at_once_and_from_just_before_a_kill_are_all_kept(workspace, tmp_path):
    ids, data = [hit.sentence.id for hit in workspace.rank(SLEEP).hits[:20]], workspace.settings.data
    with running(["serve", "--port", "0"], {"SYMPTOMRANK_DATA": str(data)}, tmp_path / "log") as server:
        url = announced_url(server, tmp_path / "log")

        def judge(assessor):
            with httpx.Client(base_url=url, timeout=120) as client:
                for id in ids:
                    client.post(
                        "/verdicts", json=VERDICT | {"assessor": assessor, "id": id}
                    ).raise_for_status()

        with ThreadPoolExecutor() as threads:
            list(threads.map(judge, ["first", "second"]))
        server.kill()
    with Workspace(data=data) as reopened:
        for assessor in "first", "second":
            assert [verdict.id for verdict in reopened.judging.verdicts(assessor=assessor)] == ids
