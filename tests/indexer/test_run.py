import os
import random
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from symptomrank import Workspace
from symptomrank.errors import InputError, NotReadyError
from symptomrank_indexer import index, optimize, reading
from tests.files import held, ids, trec

SLEEP, FOOD, BUS = "I can't sleep at night.", "I have no appetite.", "The bus was late."


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


def test_a_run_costs_only_what_is_new(empty, corpus, embedded):
    trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": SLEEP, "a_0_2": " "})
    (corpus / "notes.pdf").write_text("")
    first = index(empty, corpus)
    assert (first.added, first.empty, first.skipped_files, embedded) == (2, 1, 1, [SLEEP])

    again = index(empty, [corpus, corpus / "a.trec"])
    assert (again.added, again.files, again.unchanged_files) == (0, 0, 1)

    trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": SLEEP, "a_0_3": FOOD})
    assert index(empty, corpus).added == 1
    assert embedded == [SLEEP, FOOD]


def test_a_changed_file_replaces_its_sentences_and_a_missing_one_keeps_them(empty, corpus):
    trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": FOOD})
    trec(corpus / "b.trec", {"b_0_0": BUS})
    index(empty, corpus)
    assert ids(empty.rank(16, "config1"))[0] == "a_0_0"
    trec(corpus / "a.trec", {"a_0_1": SLEEP})
    (corpus / "b.trec").unlink()
    assert index(empty, corpus).removed == 1
    assert held(empty) == {"a_0_1": SLEEP, "b_0_0": BUS}
    assert ids(empty.rank(16, "config1")) == ["a_0_1", "b_0_0"]


def test_a_change_that_keeps_size_and_time_is_seen(empty, corpus):
    file = trec(corpus / "a.trec", {"a_0_0": "I am sad."})
    before = file.stat()
    index(empty, corpus)
    os.utime(trec(file, {"a_0_0": "I am mad."}), ns=(before.st_atime_ns, before.st_mtime_ns))
    index(empty, corpus)
    assert held(empty) == {"a_0_0": "I am mad."}


def test_new_neighbours_replace_the_old(empty, corpus):
    index(empty, trec(corpus / "a.trec", {"a_0_0": SLEEP}, pre=BUS))
    index(empty, trec(corpus / "a.trec", {"a_0_0": SLEEP}, pre=FOOD))
    assert empty.sentences(["a_0_0"])[0].pre == FOOD


def test_a_sentence_goes_with_its_last_occurrence(empty, corpus):
    for name in "ab":
        trec(corpus / f"{name}.trec", {"a_0_0": SLEEP})
    assert index(empty, corpus).added == 1
    index(empty, trec(corpus / "a.trec", {"a_0_1": FOOD}))
    assert set(held(empty)) == {"a_0_0", "a_0_1"}
    index(empty, trec(corpus / "b.trec", {}))
    assert set(held(empty)) == {"a_0_1"}


def test_a_moved_file_is_not_embedded_again_and_still_owns_its_sentences(empty, corpus, embedded):
    index(empty, trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": FOOD}))
    (corpus / "a.trec").rename(corpus / "b.trec")
    index(empty, corpus)
    assert (embedded, empty.status().files) == ([SLEEP, FOOD], 1)
    index(empty, trec(corpus / "b.trec", {"a_0_0": BUS}))
    assert held(empty) == {"a_0_0": BUS}


@pytest.mark.parametrize("second", ["a.trec", "b.trec"])
def test_one_id_with_two_texts_is_reported_on_every_run_and_never_overwritten(empty, corpus, second):
    trec(corpus / "a.trec", {"a_0_0": SLEEP})
    rows = [("a_0_0", SLEEP)] * (second == "a.trec") + [("a_0_0", FOOD), ("a_0_1", BUS)]
    trec(corpus / second, rows)
    for _ in range(2):
        (error,) = index(empty, corpus).errors.values()
        assert second in error and "a_0_0" in error and "a.trec" in error and FOOD not in error
        assert held(empty) == {"a_0_0": SLEEP, "a_0_1": BUS}


def test_a_bad_file_stops_no_other_drops_nothing_and_is_taken_once_whole(empty, corpus):
    whole = trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": FOOD}).read_text()
    index(empty, corpus)
    (corpus / "a.trec").write_text(whole[:-20])
    trec(corpus / "b.trec", {"b_0_0": BUS})
    report = index(empty, [corpus / "absent", corpus])
    assert set(report.errors) == {corpus / "absent", corpus / "a.trec"}
    assert len(held(empty)) == 3
    assert (empty.status().failed_files, empty.status().last_run["failed"]) == (1, 2)
    (corpus / "a.trec").write_text(whole)
    assert not index(empty, corpus).errors
    assert empty.status().failed_files == 0


def test_a_file_that_changes_while_it_is_read_is_put_off(empty, corpus, monkeypatch):
    file, read = trec(corpus / "a.trec", {"a_0_0": SLEEP}), reading.read_sentences

    def read_while_written(*arguments):
        yield from read(*arguments)
        trec(file, {"a_0_1": FOOD})

    with monkeypatch.context() as patched:
        patched.setattr(reading, "read_sentences", read_while_written)
        assert index(empty, corpus).put_off == [file]
    assert not empty.status().complete
    index(empty, corpus)
    assert held(empty) == {"a_0_1": FOOD}
    assert empty.status().complete


def test_a_stopped_run_serves_what_it_has_as_unfinished_and_resumes(empty, corpus, embedded, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 10)
    texts = {f"a_0_{n}": f"I slept {n} hours." for n in range(100)}
    trec(corpus / "a.trec", texts)

    def stop(step, done, total):
        if done >= 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index(empty, corpus, progress=stop)
    ranking = empty.rank(16, "config1")
    assert (len(ranking.hits), ranking.complete) == (30, False)
    assert 0 < ranking.coverage < 1
    assert empty.status().unfinished_files == [str(corpus / "a.trec")]
    assert index(empty, corpus).added == 70
    assert held(empty) == texts
    assert empty.rank(16, "config1").complete


def test_two_runs_at_once_lose_nothing(empty, corpus):
    def run(name):
        with Workspace(empty.settings) as own:
            index(own, trec(corpus / f"{name}.trec", {f"{name}_0_{n}": f"{SLEEP} {n}" for n in range(20)}))

    with ThreadPoolExecutor() as threads:
        list(threads.map(run, "ab"))
    assert len(held(empty)) == 40


@pytest.mark.parametrize("seed", range(2))
def test_any_history_of_edits_ends_in_what_the_files_hold(empty, corpus, seed, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 5)
    rng = random.Random(seed)
    for _ in range(6):
        texts = {f"w{n % 3}_0_{n}": rng.choice([SLEEP, FOOD, BUS]) for n in range(12)}
        parts = [dict(rng.sample(sorted(texts.items()), rng.randrange(8))) for _ in "abc"]
        for name, part in zip("abc", parts, strict=True):
            trec(corpus / f"{name}.trec", part)
        assert not index(empty, corpus).errors
        assert held(empty) == parts[0] | parts[1] | parts[2]


def test_a_folder_refuses_another_encoder(workspace, corpus):
    other = "fp32" if workspace.parts.embedding.spec.precision != "fp32" else "int8"
    with (
        Workspace(data=workspace.settings.data, precision=other) as mixed,
        pytest.raises(InputError, match="mixed"),
    ):
        index(mixed, trec(corpus / "a.trec", {"a_0_0": SLEEP}))


def test_a_newer_format_is_refused(sample_folder, tmp_path):
    ledger = sqlite3.connect(shutil.copy(sample_folder / "ledger.sqlite", tmp_path))
    ledger.execute("PRAGMA user_version = 99")
    ledger.close()
    with Workspace(data=tmp_path) as workspace, pytest.raises(InputError, match="Upgrade"):
        workspace.status()


def test_a_data_folder_is_private(sample_folder):
    assert sample_folder.stat().st_mode & 0o077 == 0


def test_optimize_keeps_the_ranking_and_needs_an_index(workspace, empty):
    before = ids(workspace.rank(16))
    optimize(workspace)
    assert ids(workspace.rank(16)) == before
    with pytest.raises(NotReadyError, match="symptomrank index"):
        optimize(empty)


def test_a_bad_file_that_is_retried_retires_no_ranking(empty, corpus):
    trec(corpus / "a.trec", {"a_0_0": SLEEP})
    (corpus / "bad.trec").write_text("<DOC>")
    (corpus / "loop.trec").symlink_to("loop.trec")
    assert len(index(empty, corpus).errors) == 2
    ranking = empty.rank(16, "config1")
    assert len(index(empty, corpus).errors) == 2
    assert empty.cached(16, "config1") is ranking


def test_a_removal_that_was_cut_short_reaches_the_ranking_at_the_next_run(empty, corpus, monkeypatch):
    index(empty, trec(corpus / "a.trec", {"a_0_0": SLEEP, "a_0_1": FOOD}))

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(empty.parts.store, "delete", stop)
        index(empty, trec(corpus / "a.trec", {"a_0_1": FOOD}))
    assert not empty.rank(16, "config1").complete
    index(empty, corpus)
    assert (ids(empty.rank(16, "config1")), empty.status().complete) == (["a_0_1"], True)


def test_a_dropped_file_leaves_no_neighbour_behind(empty, corpus):
    trec(corpus / "a.trec", {"a_0_0": SLEEP}, pre=BUS)
    trec(corpus / "b.trec", {"a_0_0": SLEEP}, pre=FOOD)
    index(empty, corpus)
    index(empty, trec(corpus / "b.trec", {}))
    assert empty.sentences(["a_0_0"])[0].pre == ""
    index(empty, corpus)
    assert empty.sentences(["a_0_0"])[0].pre == BUS


def test_a_file_that_vanishes_while_it_is_read_leaves_the_index_finished(empty, corpus, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 1)
    file = trec(corpus / "a.trec", {f"a_0_{n}": f"{SLEEP} {n}" for n in range(6)})
    index(empty, corpus, progress=lambda step, done, total: done and file.unlink(missing_ok=True))
    assert (len(held(empty)), empty.status().complete) == (6, True)
