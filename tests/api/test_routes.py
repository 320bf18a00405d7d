import csv
import io
import json
from http.client import HTTPConnection
from urllib.parse import quote

import pytest

from symptomrank.formats.rankings import format_rankings, ranking_document
from symptomrank.ledger.corpus import Corpus
from symptomrank.limits import QUERY_CHARACTERS
from symptomrank_indexer import forget, index
from tests.files import trec


def ids(response):
    return [hit["id"] for hit in response.raise_for_status().json()["results"]]


def test_symptoms_are_listed_with_their_number_of_examples(api):
    symptoms = api.get("/symptoms").json()
    assert [each["id"] for each in symptoms] == list(range(1, 22))
    assert set(symptoms[15]) == {"id", "slug", "name", "description", "examples"}
    assert min(each["examples"] for each in symptoms) > 0


def test_rest_gives_the_librarys_lists(client_of, workspace):
    client = client_of(workspace)
    for method in ("learned", "config1", "config5"):
        ranking, path = workspace.rank(16, method), f"/symptoms/16/ranking?method={method}"
        assert client.get(path).json() == json.loads(json.dumps(ranking_document(ranking)))
        for form in ("trec", "csv"):
            assert client.get(f"{path}&format={form}").text == format_rankings([ranking], form)
    assert ids(client.get("/search?q=tears&limit=5")) == [
        hit.sentence.id for hit in workspace.search("tears", 5)
    ]


def test_a_slug_names_a_symptom_as_its_id_does(api):
    slug = api.get("/symptoms").json()[15]["slug"]
    assert ids(api.get(f"/symptoms/{slug}/ranking")) == ids(api.get("/symptoms/16/ranking"))
    assert ids(api.get(f"/symptoms/{slug}/ranking"))[0] == "ann_1_0"


def test_a_page_of_a_ranking_keeps_its_ranks(api):
    whole = api.get("/symptoms/16/ranking").json()["results"]
    assert api.get("/symptoms/16/ranking?offset=1&limit=1").json()["results"] == whole[1:2]
    assert ids(api.get("/symptoms/16/ranking?offset=5000")) == []


def test_csv_cells_stay_text_in_a_spreadsheet(api):
    answer = api.get("/symptoms/10/ranking?format=csv")
    texts = {
        row["id"]: row["text"] for row in csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig")))
    }
    assert answer.headers["content-type"] == "text/csv; charset=utf-8"
    assert texts["bob_1_0"] == "'=1+1 I cry every day."


def test_the_next_ranking_follows_an_index_and_a_forget(client_of, workspace, tmp_path):
    client = client_of(workspace)
    before = ids(client.get("/symptoms/16/ranking"))
    index(workspace, trec(tmp_path / "new.trec", {"zed_1_0": "I have not slept for days."}))
    assert set(ids(client.get("/symptoms/16/ranking"))) == {*before, "zed_1_0"}
    forget(workspace, "zed")
    assert ids(client.get("/symptoms/16/ranking")) == before


def test_an_unfinished_index_is_marked_and_gives_a_run_only_when_asked(client_of, workspace):
    client = client_of(workspace)
    assert client.get("/symptoms/16/ranking").json()["complete"] is True
    with workspace.parts.db.write() as connection:
        Corpus.read(connection)._replace(complete=False, coverage=0.25).publish(connection)
    document = client.get("/symptoms/16/ranking").json()
    assert (document["complete"], document["coverage"]) == (False, 0.25)
    assert client.get("/symptoms/16/ranking?format=csv").headers["index-complete"] == "false"
    assert client.get("/symptoms/16/ranking?format=trec").status_code == 409
    assert client.get("/symptoms/16/ranking?format=trec&allow_incomplete=true").text.startswith("16 Q0 ")


def test_an_empty_index_says_what_to_run(client_of, empty):
    client = client_of(empty)
    for path in ("/symptoms/16/ranking", "/search?q=sleep"):
        answer = client.get(path)
        assert answer.status_code == 409
        assert "symptomrank index" in answer.json()["detail"]
    assert [client.get(path).status_code for path in ("/readyz", "/metrics", "/status")] == [200] * 3
    assert not (empty.settings.data / "qdrant").exists()


def test_methods_say_what_they_lack(api):
    methods = {each["name"]: each for each in api.get("/methods").json()}
    assert (methods["learned"]["available"], methods["learned"]["lacks"]) == (True, None)
    assert not methods["config2"]["available"]
    assert "--preprocess" in methods["config2"]["lacks"]


@pytest.mark.parametrize(
    ("request_line", "status", "says"),
    [
        ("GET /symptoms/22/ranking", 404, "No such symptom"),
        ("GET /symptoms/1/ranking?method=best", 404, "config1"),
        ("GET /symptoms/1/ranking?method=config2", 409, "--preprocess"),
        ("GET /symptoms/1/ranking?limit=10001", 422, "limit"),
        ("GET /symptoms/1/ranking?metod=config1", 422, "'metod'. This route takes method, limit"),
        ("GET /symptoms?limit=3", 422, "takes none"),
        ("GET /comparison?system=learned&rules=unanimity", 422, "'rules'"),
        ("GET /symptoms/1/ranking?offset=-1", 422, "offset"),
        ("GET /symptoms/1/ranking?format=xml", 422, "'trec'"),
        ("GET /search", 422, "q: "),
        ("GET /search?q=%20", 422, "empty"),
        ("GET /nowhere", 404, "Not Found"),
        ("POST /symptoms", 405, "Not Allowed"),
    ],
)
def test_every_error_has_one_shape(api, request_line, status, says):
    answer = api.request(*request_line.split())
    problem = answer.json()
    assert (answer.status_code, problem["status"], set(problem)) == (
        status,
        status,
        {"status", "title", "detail"},
    )
    assert says in problem["detail"]


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413)])
def test_the_longest_query_fits_in_a_url_in_any_script(api, extra, status):
    connection = HTTPConnection(api.base_url.host, api.base_url.port)  # httpx refuses so long a URL
    query = "sad ".ljust(QUERY_CHARACTERS + extra, "😴")
    connection.request("GET", f"/search?q={quote(query)}")
    assert connection.getresponse().status == status
    connection.close()


@pytest.mark.filterwarnings("ignore:The search was cut")
@pytest.mark.parametrize("route", ["/search", "/find"])
def test_a_search_that_is_cut_or_unreadable_says_so(api, route):
    assert "was cut" in api.get(route, params={"q": "so tired " * 200}).text
    assert "was cut" not in api.get(route, params={"q": "so tired"}).text
    assert "read any word" in api.get(route, params={"q": "😴"}).text


def test_rankings_and_searches_take_a_filter(client_of, empty, tmp_path):
    rows = [f"I cry {n}.,{'abc'[n % 3]},202{n % 2}-01-01,{n}" for n in range(6)]
    (tmp_path / "a.csv").write_text("\n".join(["text,group,date,score", *rows, ""]))
    index(empty, tmp_path / "a.csv", keep="score")
    client = client_of(empty)
    for path in ("/symptoms/10/ranking?method=config1", "/search?q=tears"):
        assert len(ids(client.get(path))) == 6
        hits = client.get(f"{path}&where=group=a&where=group=b&since=2021&until=2021-01").json()["results"]
        assert sorted((hit["kept_score"], hit["group"], hit["date"]) for hit in hits) == [
            ("1", "b", "2021-01-01"),
            ("3", "a", "2021-01-01"),
        ]
        refusal = client.get(f"{path}&where=group=d")
        assert (refusal.is_client_error, "a, b, c" in refusal.text) == (True, True)
