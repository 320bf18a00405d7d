import csv
import io
import subprocess
from contextlib import ExitStack

import pytest

from symptomrank import Run, Workspace, fuse, method, read_run, rerank
from symptomrank.errors import InputError
from symptomrank.filters import Filter
from symptomrank.formats.corpus import read_sentences
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index
from tests.standins.qdrant import qdrant_server

FILTERS = [
    {"where": {"group": "rare"}},
    {"where": {"group": "insomnia"}},
    {"where": {"group": ["tea", "rare"]}},
    {"where": {"group": "tea", "wave": 1}, "since": "2021-01", "until": "2021-06-15"},
    {"since": 2030},
]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("filters") / "posts.csv"
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["docno", "text", "group", "wave", "date"])
        for n, each in enumerate(read_sentences(SAMPLE / "sample.trec")):
            group = "rare" if n == 7 else "tea" if n % 10 else "insomnia"
            rows.writerow([each.id, each.text, group, n % 2, f"{2020 + n % 3}-{n % 11 + 1:02}-15"])
    return path


@pytest.fixture(scope="module", params=["embedded", "server"])
def filled(request, table):
    with ExitStack() as stack:
        url = stack.enter_context(qdrant_server()).url if request.param == "server" else None
        workspace = stack.enter_context(Workspace(data=table.parent / request.param, qdrant_url=url))
        index(workspace, table, keep="wave")
        yield workspace


embedded_only = pytest.mark.parametrize("filled", ["embedded"], indirect=True)


@pytest.mark.parametrize("name", ["learned", "config1"])
def test_a_filtered_ranking_is_the_whole_order_with_the_others_taken_out(filled, name):
    whole = filled.rank("sleep", name, exact=True, limit="all").hits
    for filter in FILTERS:
        expected = [hit for hit in whole if Filter.of(**filter).admits(hit.sentence)][:40]
        hits = filled.rank("sleep", name, exact=True, limit=40, **filter).hits
        assert [hit.sentence for hit in hits] == [hit.sentence for hit in expected]
        assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=1e-4)
    assert filled.rank("sleep", name, exact=True).hits == whole


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ({"where": {"grop": "tea"}}, "no sentence has a field named grop. The fields are: group, wave"),
        ({"where": {"group": ["tea", "Insomnia"]}}, "group=Insomnia. Its values are: insomnia, rare, tea"),
        ({"where": {"Writer": "ann"}}, "can't name the writer"),
        ({"where": ["group"]}, "a field and a value"),
        ({"since": "1/2/2021"}, "a year, a month or a day"),
        ({"since": "2021-02", "until": "2021-01"}, "No day is both"),
    ],
)
def test_a_filter_that_can_match_nothing_says_what_there_is(filled, filter, message):
    with pytest.raises(InputError, match=f"(?i){message}"):
        filled.search("sleep", **filter)


def test_a_corpus_with_no_dates_refuses_a_period(workspace):
    with pytest.raises(InputError, match="No sentence in the index has a date"):
        workspace.rank("sleep", since=2021)


@embedded_only
def test_the_command_filters_and_exports(filled, cli, tmp_path):
    flags = "--where", "group=rare", "--where", "group=insomnia", "--until", "2020"
    ranked = cli("rank", "--symptom", 16, "--format", "csv", *flags, data=filled.settings.data).stdout
    cli("search", "sleep", "--limit", "all", "--out", tmp_path / "a.csv", *flags, data=filled.settings.data)
    found = [
        {(row["id"], row["group"], row["date"][:4], row["wave"]) for row in csv.DictReader(io.StringIO(each))}
        for each in (ranked, (tmp_path / "a.csv").read_text())
    ]
    assert found[0] == found[1]
    assert {row[1:] for row in found[0]} == {("insomnia", "2020", "0")}


@embedded_only
def test_a_researchers_script_runs_as_it_stands(filled, tmp_path, monkeypatch, capsys):
    subprocess.run(["cp", "-R", filled.settings.data, tmp_path / "symptomrank-data"], check=True)
    monkeypatch.chdir(tmp_path)
    with Workspace() as workspace:
        hits = workspace.rank("sleep").hits
        for hit in (*hits[:15], *hits[-15:]):
            workspace.judging.judge("me", 16, hit.sentence.id, hit.rank <= 15)
        workspace.refit()
        Run.of("theirs", workspace.rank_all("config1")).save("theirs.run")

    def shorter_first(symptom, sentences):
        return [-len(sentence.text) for sentence in sentences]

    mine = method("learned") % 2000 >> rerank(shorter_first)
    with Workspace() as workspace:
        ranking = workspace.rank("sleep", mine, limit=50, where={"group": "insomnia"}, since="2021-01")
        print(workspace.cross_validate({"mine": mine, "default": "learned"}))
        run = fuse([Run.of("mine", workspace.rank_all(mine)), read_run("theirs.run")])
        run.save("fused.run")
    assert {(hit.sentence.group, hit.sentence.date >= "2021") for hit in ranking.hits} == {("insomnia", True)}
    assert ranking.provenance["filter"]["since"] == "2021-01-01"
    assert "default" in capsys.readouterr().out
    assert len(read_run("fused.run").scores) == 21
