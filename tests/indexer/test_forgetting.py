import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from symptomrank import Workspace
from symptomrank.errors import InputError, NotFoundError
from symptomrank.formats.rankings import format_hits, format_rankings
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import forget, forgetting, index, reading
from tests.files import held, ids, trec

MARKERS = [random.Random(seed).randbytes(12).hex() for seed in range(6)]
THEIRS = {f"gone_0_{n}": f"I can't sleep {marker}" for n, marker in enumerate(MARKERS)}


def files_with(folder, markers):
    patterns = [f"--regexp={marker}" for marker in markers]
    found = subprocess.run(["grep", "-rlaF", *patterns, folder], capture_output=True, text=True)
    return found.stdout.splitlines()


def test_a_forgotten_writer_is_in_no_file_and_never_comes_back(workspace, tmp_path):
    before = [ids(workspace.rank(16, method)) for method in ("learned", "config1")]
    first, *rest = THEIRS.items()
    file = trec(tmp_path / "theirs.trec", [first])
    index(workspace, file, preprocess=True)
    index(workspace, trec(file, rest))  # what a file once held goes too
    (tmp_path / "qrels").write_text("16 0 gone_0_1 1\n")
    workspace.learn(tmp_path / "qrels")
    assert "gone_0_1" in ids(workspace.rank(16))
    assert len(files_with(workspace.settings.data, MARKERS)) >= 2  # the ledger and Qdrant

    assert forget(workspace, "gone") == (5, 1)
    assert files_with(workspace.settings.data, [*MARKERS, "gone_0_1"]) == []
    assert [ids(workspace.rank(16, method)) for method in ("learned", "config1")] == before
    assert not set(ids(workspace.rank(16, "config2"))) & set(THEIRS)

    report = index(workspace, trec(file, THEIRS))
    assert (report.added, report.forgotten, report.errors) == (0, 6, {})
    assert files_with(workspace.settings.data, MARKERS) == []


def test_an_erasure_that_was_cut_short_is_honoured_at_once_and_finished_next(
    workspace, tmp_path, monkeypatch
):
    index(workspace, trec(tmp_path / "theirs.trec", THEIRS))
    assert set(THEIRS) <= set(ids(workspace.rank(16)))

    def cut(eraser):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(forgetting.Eraser, "finish", cut)
        forget(workspace, "gone")
    assert not set(THEIRS) & {
        *ids(workspace.rank(16)),
        *(hit.sentence.id for hit in workspace.search("sleep")),
    }
    assert workspace.status().unerased == 1
    index(workspace, SAMPLE)
    assert workspace.status().unerased == 0
    assert files_with(workspace.settings.data, MARKERS) == []


def test_forget_need_not_wait_for_a_long_run_to_end(empty, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 3)
    others = {f"kept_0_{n}": f"Bus number {n} was late." for n in range(12)}
    file, begun, forgotten = trec(tmp_path / "a.trec", [*THEIRS.items(), *others.items()]), Event(), Event()
    waiting = Event()

    def pace(step, done, total):
        if done == 3:
            begun.set()
            assert waiting.wait(60)
        if done == 12:
            assert forgotten.wait(60)

    with ThreadPoolExecutor() as threads, Workspace(empty.settings) as other:
        run = threads.submit(index, empty, file, progress=pace)
        assert begun.wait(60)
        forget(other, "gone", lambda *_: waiting.set())
        forgotten.set()
        run.result()
    assert held(empty) == others
    assert files_with(empty.settings.data, MARKERS) == []


def test_a_ranking_under_way_does_not_return_a_writer_who_is_forgotten_meanwhile(workspace):
    def meanwhile(step, done, total):
        if done == 1 and not workspace.status().forgotten:
            forget(workspace, "w01")

    rankings = workspace.rank_all("config5", progress=meanwhile, symptoms=[1, 16])
    assert {hit.sentence.writer for each in rankings for hit in each.hits} == {
        f"w{n:02}" for n in range(2, 13)
    }


def test_a_name_matches_however_its_accents_are_spelt(empty, tmp_path):
    index(empty, trec(tmp_path / "a.trec", {"Zoe\u0308_0_0": "One.", "Zo\u00eb_1_0": "Two."}))
    assert forget(empty, " Zoe\u0308 ").sentences == 2


def test_a_name_that_narrowly_misses_a_writer_is_an_error_and_erases_nobody(empty, tmp_path):
    index(empty, trec(tmp_path / "a.trec", {"Ann%20Lee_0_0": "One.", "s_0_0": "Two."}))
    for name in ("ann lee", "Ann%20Lee", "Ann%20Lee_0_0"):
        with pytest.raises(NotFoundError, match="forget 'Ann Lee'"):
            forget(empty, name)
    assert len(held(empty)) == 2


def test_a_name_that_matches_nobody_fails_every_time_is_barred_and_points_to_likely_writers(empty, tmp_path):
    (tmp_path / "diary.csv").write_text("text\nI am sad.\n")
    (tmp_path / "posts.csv").write_text("docno,writer,text\n1,u/wren,One.\n2,ottoline,Two.\n")
    index(empty, [tmp_path / "diary.csv", tmp_path / "posts.csv"])
    for name, says in [
        ("wren", "forget u/wren"),
        ("otoline", "forget ottoline"),
        ("P3", "such as diary"),
    ] * 2:
        with pytest.raises(NotFoundError, match=f"Nothing was erased.*{says}"):
            forget(empty, name)
    assert index(empty, trec(tmp_path / "later.trec", {"P3_0_0": "Three."})).forgotten == 1
    assert len(held(empty)) == 3


def test_an_erasure_names_other_forms_of_the_name_that_are_still_indexed(cli, empty, tmp_path):
    (tmp_path / "a.csv").write_text("writer,text\nwren,One.\nu/wren,Two.\nWren,Three.\nwrens,Four.\n")
    index(empty, tmp_path / "a.csv")
    done = cli("forget", "wren", data=empty.settings.data)
    assert (done.returncode, "like name: Wren, u/wren." in done.stderr) == (0, True)


@pytest.mark.parametrize("command", ["forget", "remove"])
def test_taking_away_makes_no_ledger(cli, tmp_path, command):
    done = cli(command, "ann", data=tmp_path)
    assert (done.returncode, "no data folder" in done.stderr, [*tmp_path.iterdir()]) == (1, True, [])


def test_ids_that_do_not_name_the_writer_go_too(empty, tmp_path):
    (tmp_path / "a.csv").write_text("docno,writer,text\nrow-one,ann,I can't sleep.\nrow-two,bob,A bus.\n")
    run = b"16 Q0 row-one 1 2 theirs\n16 Q0 row-two 2 1 theirs\n"
    index(empty, tmp_path / "a.csv")
    empty.judging.uploads.add("run", "before", run)
    empty.judging.uploads.add("qrels", "labels", b"16 0 row-one 1\n16 0 row-two 0\n")
    forget(empty, "ann")
    empty.judging.uploads.add("run", "after", run)
    assert [each.rows for each in empty.judging.uploads.all()] == [1, 1, 1]

    (tmp_path / "nameless.csv").write_text("docno,text\nrow-one,I can't sleep.\n")
    (tmp_path / "qrels").write_text("16 0 row-one 1\n")
    assert index(empty, tmp_path / "nameless.csv").forgotten == 1
    with pytest.raises(InputError, match="None of the 1 sentences"):
        empty.learn(tmp_path / "qrels", tmp_path / "nameless.csv")
    assert files_with(empty.settings.data, ["row-one"]) == []
    # The id itself is not barred: rows that are numbered anew give it to someone else.
    (tmp_path / "a.csv").write_text("docno,writer,text\nrow-one,bob,A bus.\n")
    index(empty, tmp_path / "a.csv")
    assert held(empty) == {"row-one": "A bus."}


def test_forgetting_again_points_at_nobody_else(empty, tmp_path):
    index(empty, trec(tmp_path / "a.trec", {"bob_0_0": "One.", "Bob_0_0": "Two."}))
    assert [forget(empty, "bob").sentences for _ in range(2)] == [1, 0]
    assert held(empty) == {"Bob_0_0": "Two."}


@pytest.mark.parametrize("of_a_search", [False, True])
def test_an_exported_ranking_brings_no_forgotten_writer_back(empty, tmp_path, of_a_search):
    index(empty, trec(tmp_path / "a.trec", {"gone_0_0": "I can't sleep.", "kept_0_0": "The bus was late."}))
    ranking, export = empty.rank(16, "config1"), tmp_path / "export.csv"
    export.write_text(format_hits(ranking.hits, "csv") if of_a_search else format_rankings([ranking], "csv"))
    forget(empty, "gone")
    assert "exported ranking" in index(empty, export).errors[export]
    report = index(empty, export, columns={"docno": "id"})
    assert (report.errors, report.forgotten, held(empty)) == ({}, 1, {"kept_0_0": "The bus was late."})
