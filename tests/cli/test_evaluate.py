import json
import shutil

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
        assert run in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    ("run", "cause"), [("repeated-id.run", "line 2: a_0_0"), ("other-topics.run", "share no symptom")]
)
def test_a_bad_run_is_refused(cli, cases, run, cause):
    done = cli("evaluate", cases / "qrels-trec.txt", cases / run)
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_it_loads_nothing_heavy(cli, cases):
    runs = cases / "tied.run", cases / "one-symptom.run"
    done = cli("evaluate", cases / "qrels-trec.txt", *runs, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "ir_measures" in loaded
    assert not loaded & {"matplotlib", "scipy", "pandas", "pydantic_settings", "sklearn", "openvino", "torch"}


def test_a_run_scored_on_its_own_training_judgments_is_called_out(cli, workspace, tmp_path):
    seen, unseen, run = tmp_path / "seen.txt", tmp_path / "unseen.txt", tmp_path / "sleep.run"
    seen.write_text("16 0 w01_0_1 1\n16 0 w01_0_0 0\n")
    unseen.write_text("16 0 w03_3_0 1\n")
    workspace.learn(seen)
    cli("rank", "--method", "config1", "--symptom", "16", "--out", run, data=workspace.folder.path)
    assert "trained on 2 of these 2 judgments" in cli("evaluate", seen, run).stderr
    assert cli("evaluate", unseen, run).stderr == ""

    provenance = tmp_path / "sleep.run.provenance.json"
    assert json.loads(provenance.read_text())["judgments"]["sources"] == ["seen.txt"]
    assert workspace.folder.sentences(["w01_0_1"])[0].text not in provenance.read_text()
    provenance.write_text("[]")
    assert "sleep.run.provenance.json can't be read" in cli("evaluate", seen, run).stderr
