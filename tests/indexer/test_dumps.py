"""From a researcher's own rows to an export, through the index."""

import json
from secrets import token_hex

import pandas
import pytest

from symptomrank.errors import InputError
from symptomrank.formats.rankings import save_hits, save_rankings
from symptomrank_indexer import forget, index, remove
from tests.files import held, trec
from tests.store.points import files_with

ROWS = [
    ("c1", "wren", "insomnia", "2021-01-05", 3, "I can't sleep. I count sheep."),
    ("c2", "-otto", "insomnia", "2020-12-31", -1, "I nap at noon."),
    ("c3", "pia", "tea", "2021-02-01", 0, "My kettle is broken."),
    ("c4", "sam", "knitting", "2021-03-01", 7, "I knit hats."),
    ("c5", "pia", "tea", "2021-03-02", 1, "[removed]"),
]
NAMES = ["id", "author", "subreddit", "created_utc", "score", "body"]


def dump(path, rows=ROWS):
    path.write_text("".join(json.dumps(dict(zip(NAMES, row, strict=True))) + "\n" for row in rows))
    return path


def sentences(workspace):
    return workspace.sentences(held(workspace))


def writers(workspace):
    return {each.writer for each in sentences(workspace)}


def test_filters_and_kept_columns_add_up_until_the_file_is_removed(empty, tmp_path, embedded):
    file = dump(tmp_path / "RC.jsonl")
    index(empty, file, where={"subreddit": "insomnia"}, since=2021, keep=["score"])
    assert writers(empty) == {"wren"}
    report = index(empty, file, where={"group": "tea"})
    assert (writers(empty), report.added, report.removed, len(embedded)) == ({"wren", "pia"}, 1, 0, 3)
    assert {each.kept for each in sentences(empty)} == {(("score", "3"),), (("score", "0"),)}
    assert index(empty, file, where={"group": "tea"}).unchanged_files == 1
    index(empty, file)
    assert index(empty, file, where={"group": "tea"}).whole_files == 1
    assert len(writers(empty)) == 4
    remove(empty, file)
    index(empty, file, where={"group": "tea"})
    assert [(each.writer, each.kept) for each in sentences(empty)] == [("pia", ())]


def test_a_misspelling_lists_what_there_is_and_spoils_nothing(empty, tmp_path):
    file = dump(tmp_path / "RC.jsonl")
    assert "no column named said" in index(empty, file, columns={"text": "said"}).errors[file]
    index(empty, file, where={"group": "tea"})
    assert "author, subreddit" in index(empty, file, where={"subredit": "tea"}).errors[file]
    assert "names the writer" in index(empty, file, keep="author").errors[file]
    with pytest.raises(InputError, match=r"column scroe to keep.*: score"):
        index(empty, file, keep="scroe")
    for _ in range(2):
        errors = index(empty, file, where={"group": ["tea", "Insomnia"]}).errors
        assert "No row has group=Insomnia. Among its values are: insomnia" in errors[file]
    assert (writers(empty), empty.status().complete) == ({"pia"}, True)


def test_exports_join_back_to_the_rows_and_bring_no_forgotten_writer_back(empty, tmp_path):
    report = index(empty, dump(tmp_path / "RC.jsonl"), keep="score")
    source = pandas.DataFrame(ROWS, columns=NAMES)
    for form in ("parquet", "csv"):
        save_rankings([empty.rank(16, "config1", limit="all")], file := tmp_path / f"out.{form}", form)
        table = pandas.read_parquet(file) if form == "parquet" else pandas.read_csv(file, dtype=str)
        table = table.replace(r"^'(?=[=+@-])", "", regex=True)
        assert list(table)[8:] == ["writer", "writing", "date", "group", "kept_score"]
        joined = source.merge(table, "outer", left_on=["author", "id"], right_on=["writer", "writing"])
        found = joined.dropna(subset="text")
        assert len(found) == len(table) == 5
        assert len(joined) - len(found) == report.notes[tmp_path / "RC.jsonl"].left_out["placeholder"] == 1
        assert found.date.equals(found.created_utc) and found.group.equals(found.subreddit)
        assert list(found.kept_score.astype(int)) == list(found.score_x)
    save_hits(empty.search("sleep"), tmp_path / "out.json", "json")
    before = {each[:8] for each in sentences(empty) if each.writer != "-otto"}
    forget(empty, "-otto")
    remove(empty, tmp_path / "RC.jsonl")
    for export in tmp_path.glob("out.*[vtn]"):
        if "provenance" not in export.name:
            assert "exported ranking" in index(empty, export).errors[export]
            assert index(empty, export, columns={"docno": "id"}).forgotten == 1
            assert {each[:8] for each in sentences(empty)} == before
            remove(empty, export)


def test_forget_erases_the_group_and_the_kept_cells(empty, tmp_path):
    group, cell = token_hex(12), token_hex(12)
    rows = [*ROWS, ("c6", "ann", group, "1999-01-01", cell, "I sleep badly.")]
    index(empty, dump(tmp_path / "RC.jsonl", rows), keep="score", preprocess=True)
    assert [hit.sentence.writer for hit in empty.rank(16, "config2", where={"score": cell}).hits] == ["ann"]
    forget(empty, "ann")
    assert sorted(empty.fields()["group"]) == ["insomnia", "knitting", "tea"]
    empty.close()
    assert [files_with(empty.settings.data, marker) for marker in (group, cell)] == [[], []]


def test_a_verdict_and_a_vector_follow_their_sentence_to_its_new_id(empty, tmp_path, embedded):
    file = tmp_path / "a.csv"
    file.write_text(
        "writer,date,text\nann,2024-01-01,I cry. I nap.\nann,2024-01-02,I wake.\nann,2024-01-03,I wake.\n"
    )
    index(empty, file, preprocess=True)
    ids = {(each.text, each.date[-1]): each.id for each in sentences(empty)}
    for key in ("I nap.", "1"), ("I wake.", "3"):
        empty.judging.judge("me", 16, ids[key], True)
    empty.refit(16)
    embedded.clear()
    file.write_text("writer,date,text\nann,2024-01-01,I am new. I cry. I nap.\nann,2024-01-02,I wake.\n")
    index(empty, file)
    assert embedded == ["I am new.", "i am new"]
    [moved] = [id for id, text in held(empty).items() if text == "I nap."]
    # The other day's equal text is another sentence.
    assert [each.id for each in empty.judging.verdicts()] == [moved, ids["I wake.", "3"]]
    assert moved != ids["I nap.", "1"]
    assert (16, moved) in empty.rank(16, "config2").trained_on


def test_no_sentence_that_we_cut_is_too_long_and_ready_cut_ones_are_counted(empty, tmp_path, cases):
    ready = trec(tmp_path / "a.trec", {"w_0_0": "beans and " * 200, "w_0_1": "Peas."})
    report = index(empty, [cases / "dumps/long-unpunctuated.csv", ready])
    assert report.all_notes().too_long == 1
    assert empty.search("i cannot sleep at night and lie awake for hours")[0].sentence.writer == "wren"


def test_the_command_previews_then_reports_a_broken_line_once(cli, cases, tmp_path):
    files = [cases / "dumps" / name for name in ("broken-line.ndjson", "unknown-writer-column.csv")]
    preview = cli("index", *files, "--dry-run")
    assert (preview.returncode, (tmp_path / "data").exists()) == (1, False)
    assert "I cry a lot." in preview.stdout
    done = cli("index", *files)
    assert done.returncode == 1
    for each in (preview, done):
        for said in (
            "text: Entry, date: Date",
            "unused: PID",
            "No column is the writer",
            "line 5",
            "7 sentences",
        ):
            assert each.stderr.count(said) == 1
        assert "cry" not in each.stderr
    status = json.loads(cli("status", "--json").stdout)
    assert (status["broken_lines"], status["files"], status["complete"]) == (1, 2, True)
    assert cli("index", *files).returncode == 0


def test_a_run_without_the_flags_brings_no_forgotten_writer_back(empty, tmp_path):
    table = "PID,day,text\nP1,2021-01-01,I can't sleep.\nP2,2021-01-02,I eat well.\n"
    (file := tmp_path / "wave1.csv").write_text(table)
    index(empty, file, columns={"writer": "PID", "date": "day"})
    forget(empty, "P1")
    assert [each.date for each in index(empty, file, dry_run=True).samples] == ["2021-01-02"]
    assert index(empty, file).unchanged_files == 1
    (later := tmp_path / "wave2.csv").write_text(table + "P3,2021-01-03,I nap.\n,,I knit.\n")
    report = index(empty, later)
    assert (report.forgotten, report.notes[later].unnamed_rows) == (1, 1)
    assert writers(empty) == {"P2", "P3", "wave2"}


def test_a_diary_that_opens_as_a_gone_one_did_does_not_replace_it(empty, tmp_path):
    (old := tmp_path / "jan.csv").write_text("user,date,text\na,2021-01-01,Fine.\na,2021-01-02,I cried.\n")
    index(empty, old)
    old.unlink()
    (new := tmp_path / "feb.csv").write_text("user,date,text\na,2021-02-01,Fine.\na,2021-02-02,I ran.\n")
    index(empty, new)
    assert set(held(empty).values()) == {"Fine.", "I cried.", "I ran."}


def test_a_survey_tools_second_header_and_a_failed_lookup_are_no_answers(empty, tmp_path):
    (file := tmp_path / "a.csv").write_text("Respondent ID,Mood\n,Open-Ended Response\n1,Low.\n2,#N/A\n")
    report = index(empty, file, columns={"text": "Mood"}, dry_run=True)
    assert [each.text for each in report.samples] == ["Low."]
