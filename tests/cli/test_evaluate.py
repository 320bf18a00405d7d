import csv
import json
import shutil
from xml.etree import ElementTree

import pytest


def test_json_holds_unrounded_figures_and_warnings_go_to_stderr(cli, cases, tmp_path):
    runs = cases / "tied.run", cases / "one-symptom.run"
    done = cli("evaluate", cases / "qrels-2025.csv", *runs, "--json", "--per-symptom")
    report = json.loads(done.stdout)
    assert report["tied"]["AP"] == pytest.approx(19 / 24, abs=1e-12)
    assert report["partial"]["per_symptom"]["2"]["nDCG@1000"] == 1
    assert 0 < report["tied"]["p_values"]["partial"]["AP"] < 1
    assert "omits" in done.stderr and not (tmp_path / "data").exists()


def test_runs_with_one_tag_go_by_their_paths_in_the_table_and_the_plot(cli, cases, tmp_path):
    runs = [shutil.copy(cases / "tied.run", tmp_path / name) for name in ("[bold]a.run", "b.run")]
    done = cli("evaluate", cases / "qrels-trec.txt", *runs, "--per-symptom", "--plot", tmp_path / "plot.svg")
    rows = [line.split()[1:3] for line in done.stdout.splitlines()]
    for run in map(str, runs):
        assert [run, "0.7917"] in rows and [run, "0.5833"] in rows
        assert run in "".join(map(str.strip, ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()))


@pytest.mark.parametrize(
    ("run", "cause"), [("repeated-id.run", "line 2: a_0_0"), ("other-topics.run", "share no symptom")]
)
def test_a_bad_run_is_refused(cli, cases, run, cause):
    done = cli("evaluate", cases / "qrels-trec.txt", cases / run)
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_it_loads_nothing_heavy(cli, cases):
    done = cli("evaluate", cases / "qrels-trec.txt", cases / "tied.run", env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ir_measures" in loaded
    assert not loaded & {"matplotlib", "scipy", "pandas", "pydantic_settings", "sklearn", "openvino", "torch"}


def test_a_run_scored_on_its_own_training_judgments_is_called_out(cli, workspace, tmp_path):
    seen, unseen, run = tmp_path / "seen.txt", tmp_path / "unseen.txt", tmp_path / "sleep.run"
    seen.write_text("16 0 w01_0_1 1\n16 0 w01_0_0 0\n")
    unseen.write_text("16 0 w03_3_0 1\n")
    workspace.learn(seen)
    cli("rank", "--method", "config1", "--symptom", "16", "--out", run, data=workspace.settings.data)
    assert "trained on 2 of these 2 judgments" in cli("evaluate", seen, run).stderr
    assert cli("evaluate", unseen, run).stderr == ""

    provenance = tmp_path / "sleep.run.provenance.json"
    assert json.loads(provenance.read_text())["judgments"]["sources"] == ["seen.txt"]
    assert workspace.sentences(["w01_0_1"])[0].text not in provenance.read_text()
    provenance.write_text("[]")
    assert "sleep.run.provenance.json can't be read" in cli("evaluate", seen, run).stderr


def test_both_sets_of_judgments_are_in_one_table(cli, cases, tmp_path):
    (tmp_path / "strict_1.txt").write_text("1 0 b_0_0 1\n2 0 c_0_0 1\n")
    command = "evaluate", cases / "qrels-trec.txt", cases / "tied.run", cases / "one-symptom.run"
    command += "--also", tmp_path / "strict_1.txt", "--format"
    rows = list(csv.DictReader(cli(*command, "csv").stdout.splitlines()))
    assert [row["judgments"] for row in rows] == ["qrels-trec.txt"] * 2 + ["strict_1.txt"] * 2
    assert float(rows[2]["AP"]) == pytest.approx(2 / 3) and 0 < float(rows[0]["p AP vs partial"]) < 1
    assert r"strict\_1.txt & 1 & tied & \textbf{0.6667} &" in cli(*command, "latex").stdout


def test_misses_have_their_text_where_a_folder_holds_it(cli, workspace, tmp_path):
    (tmp_path / "q").write_text("16 0 w01_0_1 1\n16 0 w01_0_0 0\n")
    (tmp_path / "r").write_text("16 Q0 w01_0_0 1 2 r\n")
    command = "evaluate", tmp_path / "q", tmp_path / "r", "--misses"
    bare = json.loads(cli(*command, "--json", data=tmp_path / "none").stdout)["r"]["misses"]
    assert [(miss["kind"], miss["id"]) for miss in bare] == [("missed", "w01_0_1"), ("wrong", "w01_0_0")]
    assert not (tmp_path / "none").exists()
    assert workspace.sentences(["w01_0_1"])[0].text in cli(*command).stdout


def test_a_tag_or_a_file_name_never_reaches_the_terminal_raw(cli, cases, tmp_path):
    runs = [tmp_path / name for name in ("a.csv", "b\x1b[2J\n.csv", "c.csv")]
    for run, tag in zip(runs, ("same", "same", "x\x1b]0;t\x07\ny"), strict=True):
        run.write_text(f'symptom,id,score,tag\n1,a_0_0,1,"{tag}"\n')
    done = cli("evaluate", cases / "qrels-trec.txt", *runs)
    for shown in (done.stdout, done.stderr):
        assert "\x1b" not in shown and r"x\x1b]0;t\x07\ny" in shown and r"b\x1b[2J\n.csv" in shown


def test_fuse_writes_a_run_and_spares_judgments(cli, cases, tmp_path):
    qrels, runs = (
        shutil.copy(cases / "qrels-conflict.txt", tmp_path),
        (cases / "tied.run", cases / "one-symptom.run"),
    )
    assert "overwrite" in cli("fuse", *runs, "--out", qrels).stderr
    cli("fuse", *runs, "--out", tmp_path / "f.run", "--how", "sum", "--weight", 2, "--weight", 1)
    assert (tmp_path / "f.run").read_text().splitlines()[-1] == "2 Q0 c_0_0 0001 3.0 fused"
