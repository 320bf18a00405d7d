import csv
import json
import os
import subprocess
import sys
import time

import ir_measures
import pytest

from symptomrank.errors import NotReadyError
from symptomrank_indexer import index, reading
from tests.files import held, ids, trec


def test_index_takes_the_good_files_and_fails_for_the_bad(cli, cases, empty):
    result = cli("index", cases / "cut-short.trec", cases / "dirty.trec", data=empty.settings.data)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cut-short.trec, line 5" in result.stderr and "1 empty sentence" in result.stderr
    assert "Traceback" not in result.stderr
    expected = json.loads((cases / "dirty.expected.json").read_text())
    assert {id: each["text"] for id, each in expected.items()}.items() <= held(empty).items()
    status = json.loads(cli("status", "--json", data=empty.settings.data).stdout)
    assert (status["sentences"], status["failed_files"]) == (len(held(empty)), 1)
    assert "cut-short.trec" in cli("status", data=empty.settings.data).stdout


def test_rank_writes_the_librarys_list_in_each_form(cli, workspace, tmp_path):
    expected = ids(workspace.rank(16))
    for name in ("a.run", "a.CSV", "a.json"):
        assert cli("rank", "--symptom", 16, "--tag", "mine", "--out", tmp_path / name).returncode == 0
    run = sorted(ir_measures.read_trec_run(str(tmp_path / "a.run")), key=lambda each: -each.score)
    assert [each.doc_id for each in run] == expected
    assert (tmp_path / "a.run").read_text().endswith(" mine\n")
    with (tmp_path / "a.CSV").open(encoding="utf-8-sig") as file:
        assert [row["id"] for row in csv.DictReader(file)] == expected
    assert [hit["id"] for hit in json.loads((tmp_path / "a.json").read_text())[0]["results"]] == expected


def test_rank_overwrites_an_old_ranking_but_never_an_input(cli, workspace, tmp_path):
    inputs = {"qrels.csv": "query,doc_id,relevant\n1,a_0_0,True\n", "diary.txt": "I slept badly.\n"}
    for name, text in inputs.items():
        (tmp_path / name).write_text(text)
    index(workspace, tmp_path / "diary.txt")
    rank = "rank", "--method", "config1", "--symptom", 1, "--out"
    for name, text in inputs.items():
        assert "overwrite" in cli(*rank, tmp_path / name).stderr
        assert (tmp_path / name).read_text() == text
    assert [cli(*rank, tmp_path / name).returncode for name in ("a.csv", "a.run") * 2] == [0] * 4


def test_a_table_shows_markup_as_text(cli, workspace, tmp_path):
    index(workspace, trec(tmp_path / "a.trec", {"a_0_0": "[/bold] [red]zebra crossing :smile:"}))
    assert "[/bold] [red]zebra crossing :smile:" in cli("search", "zebra", "crossing").stdout


def test_a_run_from_an_unfinished_index_needs_a_flag(cli, workspace, tmp_path, monkeypatch):
    def stop(step, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(reading, "BATCH_SENTENCES", 1)
    with pytest.raises(KeyboardInterrupt):
        index(workspace, trec(tmp_path / "a.trec", {"a_0_0": "One.", "a_0_1": "Two."}), progress=stop)
    rank = "rank", "--method", "config1", "--out", tmp_path / "a.run"
    assert "--allow-incomplete" in cli(*rank).stderr
    assert not (tmp_path / "a.run").exists()
    assert cli(*rank, "--allow-incomplete").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["rank"], "symptomrank index PATH"),
        (["rank", "--out", "a.xlsx"], ".csv"),
        (["index", ".", "--schedule", "often"], "*/15 * * * *"),
        (["index", ".", "--precision", "int3"], "int8"),
        (["forget", "w01"], "no data folder"),
        (["learn", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gets_advice_and_no_traceback(cli, arguments, advice):
    result = cli(*arguments)
    assert result.returncode == 1
    assert advice in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize("command", ["--help", "status"])
def test_quick_commands_import_nothing_heavy(cli, command):
    imported = cli(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    modules = {line.split("|")[-1].strip() for line in imported.splitlines()}
    assert "typer" in modules
    assert not modules & {"torch", "openvino", "sklearn", "scipy", "fastapi", "qdrant_client", "matplotlib"}


def test_a_file_dropped_under_a_schedule_shows_up_in_the_ranking(empty, tmp_path):
    def wait_for(id):
        for _ in range(600):
            try:
                if id in ids(empty.rank(16, "config1")):
                    return
            except NotReadyError:
                pass
            time.sleep(0.1)
        raise AssertionError(f"{id} was never indexed")

    trec(tmp_path / "inbox" / "a.trec", {"a_0_0": "I can't sleep."})
    (tmp_path / "inbox" / "bad.trec").write_text("<DOC>")
    command = [
        sys.executable,
        "-m",
        "symptomrank_cli",
        "index",
        tmp_path / "inbox",
        "--schedule",
        "* * * * * *",
    ]
    with subprocess.Popen(
        command, env=os.environ | {"SYMPTOMRANK_DATA": str(empty.settings.data)}
    ) as indexer:
        try:
            wait_for("a_0_0")
            trec(tmp_path / "inbox" / "b.trec", {"b_0_0": "I wake at four."})
            wait_for("b_0_0")
        finally:
            indexer.terminate()
    assert indexer.returncode == 130
