"""An index is complete only when every file is read to its end, and half a row is never a sentence."""

import pytest

from symptomrank import Workspace
from symptomrank_indexer import index, reading, remove, stillness
from tests.files import held, trec

ROWS = "writer,text\nann,I can't sleep.\nbob,I want to dye my hair blue.\n"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus").mkdir()
    return tmp_path / "corpus"


def texts(workspace):
    return set(held(workspace).values())


def test_a_stopped_run_stays_unfinished_while_its_folder_is_away(empty, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 2)
    for name in "ab":
        trec(corpus / f"{name}.trec", {f"{name}_0_{n}": f"I slept {n} hours." for n in range(9)})

    def stop(step, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index(empty, corpus, progress=stop)
    corpus.rename(tmp_path / "away")
    corpus.mkdir()
    index(empty, corpus)
    assert (empty.rank(16, "config1").complete, empty.status().gone_files) == (False, 2)
    remove(empty, corpus / "a.trec")
    assert not empty.status().complete
    remove(empty, corpus / "b.trec")
    assert empty.status().complete


def test_a_file_that_is_cut_short_keeps_the_index_unfinished_until_it_is_whole(empty, corpus):
    whole = trec(corpus / "a.trec", {"a_0_0": "One.", "a_0_1": "Two."}).read_text()
    (corpus / "a.trec").write_text(whole[:-9])
    index(empty, corpus)
    ranking = empty.rank(16, "config1")
    assert not ranking.complete and ranking.coverage < 0.995
    (corpus / "a.trec").write_text(whole)
    index(empty, corpus)
    assert empty.rank(16, "config1").complete


def test_deleting_a_stray_file_that_gave_nothing_is_enough(empty, corpus):
    trec(corpus / "a.trec", {"a_0_0": "One."})
    (corpus / "qrels.txt").write_text("1 0 a_0_0 1\n")
    assert index(empty, corpus).errors and not empty.status().complete
    (corpus / "qrels.txt").unlink()
    index(empty, corpus)
    assert (empty.status().complete, empty.status().gone_files) == (True, 0)


def test_a_file_that_shrank_to_half_a_row_replaces_nothing_until_a_run_finds_it_unchanged(empty, corpus):
    file = corpus / "a.csv"
    file.write_text(ROWS)
    index(empty, corpus)
    before = held(empty)
    for end in (" my hair", " blue"):
        file.write_text(ROWS[: ROWS.index(end)])
        assert index(empty, corpus).put_off == [file]
        assert (held(empty), empty.status().complete) == (before, False)
    index(empty, corpus)
    assert (texts(empty), empty.status().complete) == ({"I can't sleep.", "I want to dye my hair"}, True)


def test_a_last_row_with_no_line_end_is_taken_from_a_file_that_holds_still(empty, corpus):
    (corpus / "a.csv").write_text(ROWS.rstrip())
    assert (index(empty, corpus).added, empty.status().complete) == (2, True)


@pytest.mark.parametrize(
    ("name", "start", "record"),
    [
        ("log.csv", "writer,text\n", "ann,I slept {} whole hours.\n"),
        ("log.jsonl", "", '{{"writer": "ann", "text": "I slept {} whole hours."}}\n'),
        ("log.trec", "", "<DOC><DOCNO>ann_0_{0}</DOCNO><TEXT>I slept {0} whole hours.</TEXT></DOC>\n"),
    ],
)
def test_a_log_that_keeps_growing_gives_its_whole_records(empty, corpus, monkeypatch, name, start, record):
    log, file = start + "".join(map(record.format, range(200))), corpus / name
    file.write_text(log[: log.index("3 whole") + 5])

    def append(*_):
        with file.open("a") as stream:
            stream.write(log[file.stat().st_size])

    with monkeypatch.context() as patched:
        patched.setattr(stillness, "_wait", append)
        report = index(empty, corpus)
    assert (report.errors, report.put_off, empty.status().complete) == ({}, [file], False)
    assert texts(empty) <= {f"I slept {n} whole hours." for n in range(5)} and len(held(empty)) >= 3


def test_ten_times_the_files_that_share_a_sentence_are_ten_times_the_ledgers_work(
    empty, tmp_path, monkeypatch
):
    def steps(workspace, files):
        """Of SQLite's virtual machine, which unlike the time are the same on every run."""
        corpus, ticks = tmp_path / str(files), []
        index(workspace, ())
        for number in range(files):
            trec(corpus / f"{number}.trec", {f"a_0_{n}": "One." for n in range(100)})
        db = workspace.parts.db
        connect = db._connect

        def counted():  # Each connection, since a thread may open another and the run go on in that.
            connection = connect()
            connection.set_progress_handler(lambda: ticks.append(1), 100)
            return connection

        db.close()
        monkeypatch.setattr(db, "_connect", counted)
        index(workspace, corpus)
        return len(ticks)

    with Workspace(data=tmp_path / "other") as other:
        assert 0 < steps(other, 300) < 12 * steps(empty, 30)


def test_odd_names_reach_the_terminal_as_plain_lines_and_no_traceback(cli, workspace, corpus):
    (corpus / "a\x1b[2J\nError: b.trec").write_text("<DOC>")
    qrels = corpus.parent / "caf\udce9.qrels"
    qrels.write_text("16 0 w01_0_1 1\n")
    for command, status in [
        (["index", corpus], 1),
        (["status"], 0),
        (["learn", qrels], 0),
        (["unlearn", qrels], 0),
        (["index", "~nobody-at-all/a"], 1),
        (["status", "--questionnaire", "~nobody-at-all/a"], 1),
    ]:
        done = cli(*command)
        said = done.stdout + done.stderr
        assert done.returncode == status and not any(
            each in said for each in ("\x1b", "\nError: b", "Traceback")
        )
