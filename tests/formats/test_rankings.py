import csv
import io
import json

import ir_measures
import numpy as np
import pytest

from symptomrank.formats.rankings import format_hits, format_rankings, hit_document, ranking_document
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


def test_json_holds_the_text_unchanged_and_no_writer(ranking):
    [document] = json.loads(format_rankings([ranking], "json"))
    assert document == ranking_document(ranking)
    assert document["results"] == json.loads(format_hits(ranking.hits, "json"))
    assert [result["text"] for result in document["results"]] == [*FORMULAS, PLAIN]
    assert list(hit_document(ranking.hits[0])) == ["rank", "id", "score", "text", "pre", "post"]
