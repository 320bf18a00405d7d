import csv
import io
import json
from dataclasses import replace

import ir_measures
import numpy as np
import pytest

from symptomrank.errors import InputError
from symptomrank.formats.rankings import (
    format_hits,
    format_rankings,
    hit_document,
    ranking_document,
    save_hits,
    save_rankings,
)
from symptomrank.formats.runs import Run, parse_run
from symptomrank.records import Hit, Ranking, Sentence, Symptom

FORMULAS = ["=SUM(1,2)", "+1", "-1+A1", "@A1", "\t=A1"]
PLAIN = 'I said "no", twice; café'


@pytest.fixture
def ranking():
    """Its scores are negative, and one float32 apart."""
    hits, score = [], np.float32(-0.1)
    for rank, text in enumerate([*FORMULAS, PLAIN], 1):
        score = np.nextafter(score, np.float32(-1))
        hits.append(Hit(rank, float(score), Sentence(f"-w_0_{rank}", text, "-w", text, text), rank))
    return Ranking(
        Symptom(16, "sleep", "Sleep", "", (), ()), "config1", tuple(hits), True, 1.0, {"model": "m"}
    )


@pytest.mark.parametrize("form", ["trec", "csv"])
def test_a_written_ranking_reads_back_as_the_same_run(ranking, form):
    assert parse_run(format_rankings([ranking], form).encode(), "r") == Run.of("config1", [ranking])


def test_ir_measures_reads_the_run_with_every_digit(ranking):
    rows = ir_measures.read_trec_run(format_rankings([ranking], "trec"))
    assert [tuple(row) for row in rows] == [("16", hit.sentence.id, hit.score) for hit in ranking.hits]


def test_csv_cells_stay_text_in_a_spreadsheet(ranking):
    expected = [*(f"'{formula}" for formula in FORMULAS), PLAIN]
    for table in (format_rankings([ranking], "csv"), format_hits(ranking.hits, "csv")):
        rows = list(csv.DictReader(io.StringIO(table)))
        assert [(row["pre"], row["text"], row["post"]) for row in rows] == [(text,) * 3 for text in expected]
        assert [float(row["score"]) for row in rows] == [hit.score for hit in ranking.hits]


def test_json_holds_the_text_unchanged(ranking):
    [document] = json.loads(format_rankings([ranking], "json"))
    assert document == ranking_document(ranking)
    assert document["results"] == json.loads(format_hits(ranking.hits, "json"))
    assert [result["text"] for result in document["results"]] == [*FORMULAS, PLAIN]
    assert " ".join(hit_document(ranking.hits[0])) == "rank id score text pre post writer writing date group"


def test_long_and_empty_lists_are_streamed_as_the_same_json(ranking):
    rankings = [replace(ranking, hits=ranking.hits * 400), replace(ranking, hits=())]
    documents = [ranking_document(each) for each in rankings]
    once = [replace(each, hits=iter(each.hits)) for each in rankings]
    assert format_rankings(once, "json") == json.dumps(documents, ensure_ascii=False, indent=2) + "\n"


def test_a_csv_of_an_unfinished_index_says_so_by_itself(ranking):
    assert not parse_run(format_rankings([replace(ranking, complete=False)], "csv").encode(), "r").complete


def test_each_output_may_replace_each_other(ranking, tmp_path):
    file = tmp_path / "out"
    file.touch(0o600)
    for form in ("trec", "parquet", "csv", "json"):
        save_rankings([replace(ranking, complete=False)], file, form, allow_incomplete=True)
    for form in ("csv", "parquet", "json", "csv"):
        save_hits(ranking.hits, file, form)
    assert (file.read_text(), file.stat().st_mode & 0o777) == (format_hits(ranking.hits, "csv"), 0o600)


@pytest.mark.parametrize(
    "content",
    [
        b"1 0 a_0_0 1\n1 0 a_0_0 0\n",
        b"1 Q0 a_0_0 maybe\n",
        b"1 Q0 a_0_0 1 2.0 r\n1 Q0 a_0_1 2 1.0 r yes\n",
        "query,doc_id,relevant,note\n1,a_0_0,1,café\n".encode("cp1252"),
        "query,doc_id,relevant\n1,a_0_0,1\n".encode("utf-16"),
        b"symptom,method,rank,id,score,text,pre,post,my label\n1,m,1,a,1,t,,,yes\n",
        b'[{"text": "I slept badly."}]',
    ],
)
def test_nothing_but_an_output_is_overwritten(ranking, tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(InputError, match="overwrite"):
        save_rankings([ranking], tmp_path / "mine", "trec")
    assert (tmp_path / "mine").read_bytes() == content


def test_a_failure_halfway_leaves_the_earlier_run(ranking, tmp_path):
    def failing():
        yield from ranking.hits * 400
        raise InputError("gone")

    save_rankings([ranking], tmp_path / "a.run", "trec")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match="gone"):
        save_rankings([replace(ranking, hits=failing(), provenance={})], tmp_path / "a.run", "trec")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
