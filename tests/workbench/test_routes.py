from concurrent.futures import ThreadPoolExecutor
from html import unescape

import httpx
import pytest

from symptomrank import Workspace
from symptomrank.ledger.corpus import Corpus
from symptomrank_indexer import forget, index
from tests.files import trec
from tests.serving import announced_url, running, serving

SLEEP = 16
VERDICT = {"assessor": "first", "symptom": SLEEP, "id": "w01_0_1", "relevant": True}


@pytest.fixture
def client(url):
    with httpx.Client(base_url=url, timeout=60, cookies={"symptomrank-assessor": "second"}) as client:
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
    asked = {"symptom": SLEEP, "system": "learned"}
    before = client.get("/judge/queue", params=asked).text
    pool = client.get(f"/symptoms/{SLEEP}/pool?assessor=second&system=learned").json()["sentences"]
    assert set(pool[0]) == {"id", "text", "pre", "post"}
    client.post("/verdicts", json=VERDICT | {"id": pool[0]["id"], "purpose": "evaluate"}).raise_for_status()
    assert client.get("/judge/queue", params=asked).text == before


def test_a_faulty_verdict_is_refused_with_its_cause(client):
    for change, status, cause in [
        ({"assessor": " "}, 422, "assessor"),
        ({"purpos": "evaluate"}, 422, "purpos"),
        ({"relevant": False, "stance": "denied"}, 422, "only a relevant"),
        ({"symptom": 99}, 404, "No such symptom"),
        ({"id": "nobody_0_0"}, 404, "not in the index"),
    ]:
        answer = client.post("/verdicts", json=VERDICT | change)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)
    assert client.get("/verdicts").json() == []
    assert client.delete("/verdicts?assessor=first&symptom=1").status_code == 404


def test_no_route_runs_a_hosted_method_that_is_turned_off(client):
    client.post("/verdicts", json=VERDICT | {"purpose": "evaluate"}).raise_for_status()
    for path in (
        *("/explore/1?method=llm", "/explore/1/ranking.csv?method=llm", "/symptoms/1/passages?method=llm"),
        *("/judge/queue?system=LLM", "/symptoms/1/pool?assessor=first&system=LLM"),
        *("/compare?system=LLM", "/comparison?system=LLM", "/comparison/per-symptom.svg?system=LLM"),
        *("/compare/disagreements?second=llm", "/symptoms/1/disagreements?first=learned&second=llm"),
    ):
        assert client.get(path).status_code == 403, path
    start = {"assessor": "first", "queue": "count", "method": "llm"}
    assert client.post("/judge", data=start).status_code == 403


def test_with_nothing_indexed_each_view_says_what_to_do_next(empty):
    with serving(empty) as url:
        for path, advice in {
            "/": f"symptomrank index PATH --data {empty.settings.data}",
            "/explore/1": f"symptomrank index PATH --data {empty.settings.data}",
            "/find": "Type a few words",
            "/judge/queue": "Your name",
            "/count": "Judge a sample",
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


def test_a_verdict_of_the_other_purpose_is_a_conflict_and_undo_keeps_to_its_own(client):
    client.post("/verdicts", json=VERDICT | {"purpose": "evaluate"}).raise_for_status()
    assert client.post("/verdicts", json=VERDICT | {"assessor": "second"}).status_code == 409
    assert client.delete(f"/verdicts?assessor=first&symptom={SLEEP}&purpose=train").status_code == 404
    assert (
        "Undo"
        not in client.get(
            f"/judge/queue?symptom={SLEEP}&queue=teach", headers={"Cookie": "symptomrank-assessor=first"}
        ).text
    )
    assert client.get("/qrels?purpose=train").status_code == 409


def test_a_link_names_no_assessor_and_a_faulty_form_keeps_what_was_typed(url):
    form = {"assessor": "Zoë", "symptom": "sleep", "depth": 7}
    with httpx.Client(base_url=url, timeout=60, follow_redirects=True) as client:
        assert "Your name" in client.get("/judge/queue?assessor=first&system=learned").text
        refused = client.post("/judge", data=form)
        assert refused.status_code == 422 and "Choose at least one" in refused.text
        assert 'value="Zoë"' in refused.text and 'value="7"' in refused.text
        queue = client.post("/judge", data=form | {"system": "learned"})
        assert queue.text.count("Zoë") == 2 and "assessor" not in str(queue.url)
        refused = client.get("/explore/1?since=yesterday")
        assert refused.status_code == 422 and 'value="yesterday"' in refused.text


def test_a_text_that_many_wrote_is_one_row_with_its_true_count_among_others(client, workspace, tmp_path):
    index(workspace, trec(tmp_path / "same.trec", {f"s{n}_0_0": "I cannot sleep." for n in range(70)}))
    first = client.get("/find?q=I cannot sleep.").text
    assert (
        "69 more hits with this text" in first and first.count('class="rank"') == 25 and 'rel="next"' in first
    )
    assert "I cannot sleep.</mark>" not in client.get("/find?q=I cannot sleep.&page=2").text
    similar = client.get("/similar?id=s0_0_0&limit=3").json()
    assert [len(each["copies"]) for each in similar] == [68, 0, 0]


def test_an_upload_says_how_many_rows_were_of_forgotten_writers(client, workspace):
    forget(workspace, "w01")
    run = {"file": ("r", b"16 Q0 w01_0_1 1 3 x\n16 Q0 w02_0_0 2 2 x\n")}
    answer = client.post("/uploads", data={"kind": "run"}, files=run).json()
    assert (answer["rows"], answer["notice"]) == (1, "Left out 1 row of forgotten writers.")


def test_a_page_names_its_folder_and_the_sample_and_an_unknown_address_is_a_page(client, workspace):
    home = client.get("/").text
    assert str(workspace.settings.data) in home and "model-written" not in home
    with Workspace(workspace.settings, access="public") as demo, serving(demo) as url:
        assert "model-written sample" in httpx.get(url).text
    assert "no page at this address" in client.get("/nothing", headers={"Accept": "text/html"}).text
    assert client.get("/nothing").json()["status"] == 404
    ranking = client.get("/explore/1").text
    assert ranking.index("Not ready") < ranking.index('class="hits"')


def test_a_reranker_is_pooled_and_compared_behind_a_key_while_indexing_is_unfinished(workspace):
    with workspace.parts.db.write() as connection:
        published = Corpus.read(connection)
        published._replace(complete=False, coverage=0.25, sentences=published.sentences // 2).publish(
            connection
        )
    key, asked = "open sesame, please", {"system": ["config5", "config1"]}
    with (
        Workspace(workspace.settings, api_key=key) as locked,
        serving(locked) as url,
        httpx.Client(base_url=url, timeout=60, headers={"Authorization": f"Bearer {key}"}) as client,
    ):
        pool = client.get(f"/symptoms/{SLEEP}/pool", params=asked | {"assessor": "first", "depth": 110})
        tops = ({hit.sentence.id for hit in locked.rank(SLEEP, each).hits[:110]} for each in asked["system"])
        assert pool.json()["remaining"] == len(set.union(*tops)) > 110
        assert httpx.get(pool.url).status_code == httpx.get(f"{url}/parts/top/1").status_code == 401
        verdict = {"id": pool.json()["sentences"][0]["id"], "purpose": "evaluate"}
        client.post("/verdicts", json=VERDICT | verdict).raise_for_status()
        compared = client.get("/compare", params=asked).text
        assert "config5 is incomplete" in compared and "about 50%" in compared
        assert client.post(f"/symptoms/{SLEEP}/sample").status_code == 409


def test_a_count_goes_from_a_draw_to_an_estimate_over_rest(study):
    with serving(study) as url, httpx.Client(base_url=f"{url}/symptoms/sleep", timeout=60) as client:
        asked = {"where": "group=diaries"}
        assert client.get("/estimate").status_code == 409
        assert client.post("/sample?method=llm").status_code == 403
        assert client.post("/sample", params=asked | {"seed": 7}).json()["seed"] == 7
        for each in client.get("/count-queue", params=asked | {"assessor": "first"}).json()["sentences"]:
            assert set(each) == {"id", "text", "pre", "post"}
            client.post(
                f"{url}/verdicts", json=VERDICT | {"id": each["id"], "purpose": "count"}
            ).raise_for_status()
        estimate = study.judging.counts.estimate(SLEEP, "month", where=["group=diaries"])
        assert client.get("/estimate", params=asked | {"by": "month"}).json() == estimate.document()
        assert client.get("/estimate", params=asked | {"by": "month", "format": "csv"}).text == estimate.csv()
        assert client.get("/estimate", params=asked | {"by": "writer"}).status_code == 422
        assert client.delete("/sample", params=asked).status_code == 204
        assert client.get(f"{url}/samples").json() == []
