import csv
import json
import sqlite3

import pytest

from symptomrank.errors import ConflictError, InputError, NotReadyError
from symptomrank.judging.counting import design
from symptomrank.ledger.corpus import Corpus
from symptomrank.pipeline import candidates, sampling
from symptomrank_indexer import forget, index
from tests.files import trec
from tests.study import GROUPS, study_copy

SLEEP = 16


@pytest.fixture
def study(tmp_path_factory, tmp_path):
    with study_copy(tmp_path_factory, tmp_path) as workspace:
        yield workspace


def is_relevant(sentence):
    return any(word in sentence.text for word in ("sleep", "wake", "night"))


def judge(workspace, sample, verdicts, assessor="first", **options):
    sentences = workspace.judging.counts.queue(assessor, sample, limit=verdicts, **options).sentences
    for each in sentences:
        stance = ("denied" if "night" in each.text else "present") if is_relevant(each) else None
        workspace.judging.judge(assessor, SLEEP, each.id, is_relevant(each), "count", stance)
    return sentences


def test_a_count_of_every_sentence_is_exact_by_group_and_by_filter_and_honours_forget(study, cli):
    counts = study.judging.counts
    everything = judge(study, counts.draw(SLEEP), 1000)
    assert len(everything) == study.status().sentences

    def check(figures, sentences):
        relevant = list(filter(is_relevant, sentences))
        assert (figures.sentences, figures.relevant.low, figures.relevant.high) == (
            len(sentences),
            *[len(relevant)] * 2,
        )
        assert figures.present.estimate == sum("night" not in each.text for each in relevant)

    found = counts.estimate(SLEEP, "group")
    check(found.total, everything)
    assert (set(found.groups), found.withheld_groups) == (set(GROUPS), 1)
    check(found.groups["café"], [each for each in everything if each.group == "café"])
    check(
        counts.estimate(SLEEP, since="2021-03").total, [each for each in everything if each.date >= "2021-03"]
    )

    command = "estimate", "--symptom", "sleep", "--by", "month", "--data", study.settings.data
    assert json.loads(cli(*command, "--json").stdout) == json.loads(
        json.dumps(counts.estimate(SLEEP, "month").document())
    )
    assert f"{found.total.relevant.worded()}" in cli(*command).stdout
    assert [row["part"] for row in csv.DictReader(found.csv().splitlines())] == [
        "total",
        "top",
        "tail",
        *["group"] * 3,
    ]

    forget(study, "p1")
    check(counts.estimate(SLEEP).total, [each for each in everything if each.writer != "p1"])
    with sqlite3.connect(study.settings.data / "ledger.sqlite") as ledger:
        assert not any("'p1_" in line for line in ledger.iterdump())


def test_learning_and_indexing_change_neither_the_queue_nor_the_estimate(study, tmp_path):
    counts, sample = study.judging.counts, study.judging.counts.draw(SLEEP)
    judged = judge(study, sample, 40)
    before, queue = counts.estimate(SLEEP), counts.queue("first", sample)
    assert before.total.relevant.low < before.total.relevant.high and before.width_after_100_more
    for each in judged[:10]:
        study.judging.judge("first", SLEEP, each.id, not is_relevant(each))
    study.refit(SLEEP)
    index(study, trec(tmp_path / "more.trec", {"new_0_0": "I never sleep."}))
    after = counts.estimate(SLEEP)
    assert (counts.draw(SLEEP), counts.queue("first", sample), after.total) == (sample, queue, before.total)
    assert "index has changed" in after.warnings[0] and counts.total(sample) == before.total


def test_a_verdict_out_of_turn_waits_and_a_second_assessor_repeats_or_shares(study):
    counts, sample = study.judging.counts, study.judging.counts.draw(SLEEP)
    order = counts.queue("first", sample, limit=50).sentences
    judge(study, sample, 10)
    study.judging.judge("first", SLEEP, order[40].id, True, "count")
    assert counts.estimate(SLEEP).total.judged == 10
    assert judge(study, sample, 5, "second") == order[:5]
    assert judge(study, sample, 5, "third", share=True) == order[10:15]
    assert counts.estimate(SLEEP).total.judged == 15


def test_a_seed_gives_the_same_sample_from_a_streamed_ranking_and_a_new_draw_has_a_new_seed(
    study, monkeypatch
):
    counts = study.judging.counts
    first = counts.draw(SLEEP, where={"group": "diaries"})
    order = counts.queue("first", first, limit=1000).sentences
    assert {each.group for each in order} == {"diaries"}
    with pytest.raises(ConflictError, match="discard"):
        counts.draw(SLEEP, "config1", where={"group": "diaries"})
    counts.discard(first)
    assert counts.draw(SLEEP).seed != first.seed
    study.close()
    monkeypatch.setattr(candidates, "AT_ONCE", 30)
    with type(study)(study.settings) as reopened:
        again = reopened.judging.counts.draw(SLEEP, where={"group": "diaries"}, seed=first.seed)
        assert reopened.judging.counts.queue("first", again, limit=1000).sentences == order


@pytest.mark.parametrize("where", [None, {"group": ["diaries", "café"]}])
def test_a_large_corpus_is_counted_whole_from_its_top_and_a_sample_of_the_rest(study, monkeypatch, where):
    monkeypatch.setattr(design, "SAMPLED", 40)
    monkeypatch.setattr(design, "RANKED", 25)
    monkeypatch.setattr(sampling, "_PAGE", 15)
    counts, ranked = study.judging.counts, [hit.sentence for hit in study.rank(SLEEP, where=where).hits]

    def strata(seed):
        sample = counts.draw(SLEEP, where=where, seed=seed)
        assert (sum(sample.sizes), sum(sample.kept)) == (len(ranked), 65)
        rows = dict(counts._samples.rows(sample))
        counts.discard(sample)
        return [rows.get(each.id) for each in ranked]

    first, second = strata(1), strata(2)
    assert first[:25] == second[:25] == [0] * 25 and first != second and first == strata(1)
    drawn = [stratum for stratum in first if stratum is not None]
    assert drawn == sorted(drawn) and len(drawn) == 65


def test_there_is_no_figure_for_a_person_or_without_a_fair_sample(study):
    counts = study.judging.counts
    with pytest.raises(NotReadyError, match="no judged sample"):
        counts.estimate(SLEEP)
    judge(study, counts.draw(SLEEP), 5)
    for refused, cause in [
        (lambda: counts.estimate(SLEEP, "Writer"), "for a person"),
        (lambda: counts.estimate(SLEEP, where={"writer": "p1"}), "for a person"),
        (lambda: counts.estimate(SLEEP, where={"group": "pair"}), "under 10 writers"),
        (lambda: counts.draw(SLEEP, where={"group": "pair"}), "under 10 writers"),
        (lambda: counts.estimate(SLEEP, "grup"), "There is: group"),
    ]:
        with pytest.raises(InputError, match=cause):
            refused()
    with study.parts.db.write() as connection:
        Corpus.read(connection)._replace(complete=False).publish(connection)
    with pytest.raises(NotReadyError, match="unfinished"):
        counts.draw(1)
