import pytest

from symptomrank.errors import ConflictError, InputError, NotFoundError, NotReadyError
from symptomrank.evaluation import evaluate
from symptomrank.formats.qrels import parse_qrels
from symptomrank.formats.rankings import format_rankings
from symptomrank.formats.runs import Run
from symptomrank.records import Qrel
from symptomrank_indexer import forget, index

SLEEP = 16


def top(workspace, count, method="learned"):
    return [hit.sentence.id for hit in workspace.rank(SLEEP, method).hits[:count]]


def ids(queue):
    return [sentence.id for sentence in queue.sentences]


def test_a_pool_is_the_systems_tops_in_an_order_of_the_assessors_own(workspace):
    judging, systems = workspace.judging, ["learned", "config1", "run:theirs"]
    judging.uploads.add("run", "theirs", b"16 Q0 w01_1_0 1 2 x\n16 Q0 elsewhere_0_0 2 1 x\n")
    pool = judging.pool("first", SLEEP, systems, depth=12)
    assert set(ids(pool)) == {*top(workspace, 12), *top(workspace, 12, "config1"), "w01_1_0"}
    assert pool.missing == 1
    assert ids(judging.pool("first", SLEEP, systems[::-1], depth=12)) == ids(pool)

    theirs = ids(judging.pool("second", SLEEP, systems, depth=12))
    judging.judge("first", SLEEP, ids(pool)[0], True, "evaluate")
    assert ids(judging.pool("first", SLEEP, systems, depth=12)) == ids(pool)[1:]
    assert ids(judging.pool("second", SLEEP, systems, depth=12)) == theirs != ids(pool)


def test_a_verdict_replaces_the_assessors_earlier_one_and_undo_takes_back_only_their_own(workspace):
    judging, (one, other) = workspace.judging, top(workspace, 2)
    judging.judge("first", SLEEP, one, True)
    judging.judge(" First ", SLEEP, one, False)
    judging.judge("first", SLEEP, other, True)
    judging.judge("second", SLEEP, other, True)
    assert judging.undo("first", SLEEP).id == other
    assert [(each.assessor, each.id, each.relevant) for each in judging.verdicts()] == [
        ("first", one, False),
        ("second", other, True),
    ]
    assert judging.undo("first", SLEEP, other) is None


def test_a_verdict_counts_at_the_next_refit_and_undoing_it_restores_the_ranking(workspace):
    judging, before = workspace.judging, top(workspace, 20)
    hits = workspace.rank(SLEEP).hits
    for id in before[:3]:
        judging.judge("first", SLEEP, id, False)
    assert (top(workspace, 20), judging.unlearned(), judging.unlearned(1)) == (before, 3, 0)
    assert ids(judging.teaching_queue(SLEEP)) == before[3:13]
    workspace.refit(SLEEP)
    assert top(workspace, 20) != before
    ranks = {hit.sentence.id: hit.rank for hit in workspace.rank(SLEEP).hits}
    assert all(ranks[hit.sentence.id] > hit.rank for hit in hits[:3])
    assert judging.unlearned(SLEEP) == 0

    while judging.undo("first", SLEEP):
        pass
    assert before[0] in ids(judging.teaching_queue(SLEEP, 1000))
    assert judging.unlearned(SLEEP) == 3
    workspace.refit(SLEEP)
    assert workspace.rank(SLEEP).hits == hits


def test_a_sentence_that_anyone_judged_for_evaluation_never_trains(workspace):
    judging, before = workspace.judging, workspace.rank(SLEEP).hits
    one, other = top(workspace, 2)
    judging.judge("first", SLEEP, one, False, "evaluate")
    judging.judge("first", SLEEP, other, False, "evaluate")
    with pytest.raises(ConflictError, match="never trains"):
        judging.judge("second", SLEEP, other, False, "train")
    judging.uploads.add("qrels", "theirs", b"16 0 w01_1_0 1\n")
    assert workspace.learn([Qrel(SLEEP, one, True)]).held_out == 1
    workspace.refit(SLEEP)
    assert workspace.status().judgments == 0
    assert workspace.rank(SLEEP).hits == before
    assert not {one, other} & set(ids(judging.teaching_queue(SLEEP)))


def test_exports_read_back_as_the_qrels_under_each_rule(workspace):
    judging, (id,) = workspace.judging, top(workspace, 1)
    with pytest.raises(NotReadyError, match="Judge some sentences"):
        judging.export()
    for assessor, relevant in ("first", True), ("second", True), ("third", False):
        judging.judge(assessor, SLEEP, id, relevant)
    for form in "trec", "erisk":
        assert parse_qrels(judging.export("majority", form).encode(), form) == [Qrel(SLEEP, id, True)]
        assert parse_qrels(judging.export("unanimity", form).encode(), form) == [Qrel(SLEEP, id, False)]


def test_a_comparison_is_what_evaluate_gives_for_a_method_and_for_its_uploaded_run(workspace):
    judging, rankings = workspace.judging, workspace.rank_all()
    for ranking in rankings[:3]:
        for hit in ranking.hits[:6]:
            judging.judge("first", ranking.symptom.id, hit.sentence.id, hit.rank % 2 == 0, "evaluate")
    judging.uploads.add("run", "copy", format_rankings(rankings, "trec").encode())
    expected = evaluate(judging.qrels(), [Run.of("learned", rankings)], None).overall["learned"]
    assert judging.compare(["learned", "run:copy"]).overall == {"learned": expected, "run:copy": expected}
    assert expected["AP"] == pytest.approx(0.5)


def test_sentences_judged_only_for_training_do_not_count_against_a_method(workspace):
    judging, (one, other) = workspace.judging, top(workspace, 2)
    judging.judge("first", SLEEP, one, True, "train")
    judging.judge("first", SLEEP, other, True, "evaluate")
    report = judging.compare(["learned"])
    assert report.overall["learned"]["AP"] == 1
    assert "left out" in report.warnings[-1]


def test_disagreements_are_the_hits_in_one_top_alone(workspace):
    judging = workspace.judging
    judging.uploads.add("run", "a", b"16 Q0 w01_0_0 1 3 x\n16 Q0 w01_0_1 2 2 x\n16 Q0 gone_0_0 3 1 x\n")
    judging.uploads.add("run", "b", b"16 Q0 w01_0_0 1 3 x\n16 Q0 gone_0_0 2 2 x\n")
    judging.judge("first", SLEEP, "w01_0_1", True, "evaluate")
    found = judging.disagreements(SLEEP, "run:a", "run:b", depth=2)
    assert [
        (each.system, each.id, each.other_rank, each.relevant, bool(each.sentence)) for each in found
    ] == [
        ("run:a", "w01_0_1", None, True, True),
        ("run:b", "gone_0_0", 3, None, False),
    ]


def test_a_faulty_upload_names_its_line_and_leaves_the_earlier_one(workspace):
    uploads = workspace.judging.uploads
    uploads.add("run", "theirs", b"16 Q0 w01_0_0 1 3 x\n")
    for data, cause in (b"16 Q0 a 1 3 x\n16 Q0 b\n", "theirs, line 2"), (b"99 Q0 a 1 3 x\n", "no symptom 99"):
        with pytest.raises(InputError, match=cause):
            uploads.add("run", "theirs", data)
    assert uploads.run("theirs", SLEEP) == (("w01_0_0", 3),)
    uploads.remove("run", "theirs")
    with pytest.raises(NotFoundError, match="Upload it first"):
        uploads.run("theirs", SLEEP)


def test_a_forgotten_writer_leaves_verdicts_and_uploads_and_cannot_come_back(workspace):
    judging, run = workspace.judging, b"16 Q0 w01_0_1 1 3 x\n16 Q0 w02_0_0 2 2 x\n"
    judging.judge("first", SLEEP, "w01_0_1", True)
    judging.uploads.add("run", "before", run)
    forget(workspace, "w01")
    assert judging.uploads.add("run", "after", run).dropped == 1
    assert judging.verdicts() == []
    assert judging.uploads.run("before", SLEEP) == judging.uploads.run("after", SLEEP) == (("w02_0_0", 2),)
    with pytest.raises(NotFoundError, match="not in the index"):
        judging.judge("first", SLEEP, "w01_0_1", True)


def test_a_pool_fills_its_depth_with_what_was_not_taught_and_loses_no_teaching(workspace):
    judging, best = workspace.judging, top(workspace, 10, "config1")
    for id in best[:4]:
        judging.judge("first", SLEEP, id, True)
    for assessor in "first", "second":
        pool = ids(judging.pool(assessor, SLEEP, ["config1"], depth=6))
        assert set(pool) == set(best[4:])
        for id in pool:
            judging.judge(assessor, SLEEP, id, True, "evaluate")
        with pytest.raises(ConflictError, match="judged for training"):
            judging.judge(assessor, SLEEP, best[0], True, "evaluate")
    assert set(ids(judging.pool("second", SLEEP, ["config1"], 4, purpose="train"))) == set(best[:4])
    assert judging.compare(["config1"]).overall["config1"]["AP"] == 1
    assert {qrel.id for qrel in judging.qrels(purpose="train")} == set(best[:4]) and judging.unlearned() == 4


def test_a_copy_of_a_text_has_its_purpose(workspace, tmp_path):
    texts = ["I never sleep at night."] * 30 + ["i never sleep at night"]
    texts += ["I wake up far too early.", "I wake up far too early!"]
    rows = "".join(f"c{n}_0_0,{text}\n" for n, text in enumerate(texts))
    (tmp_path / "copies.csv").write_text(f"docno,text\n{rows}")
    index(workspace, tmp_path / "copies.csv")
    judging, copies = workspace.judging, [f"c{n}_0_0" for n in range(len(texts))]
    run = "".join(f"16 Q0 {id} {n} {-n} x\n" for n, id in enumerate(copies))
    judging.uploads.add("run", "copies", run.encode())
    judging.judge("first", SLEEP, copies[0], True)
    assert ids(judging.pool("second", SLEEP, ["run:copies"], depth=1)) == [copies[31]]
    judging.judge("second", SLEEP, copies[31], True, "evaluate")
    for id, purpose in (copies[30], "evaluate"), (copies[32], "train"):
        with pytest.raises(ConflictError):
            judging.judge("second", SLEEP, id, True, purpose)
    assert copies[32] not in ids(judging.teaching_queue(SLEEP, 1000))
    assert workspace.learn([Qrel(SLEEP, copies[32], True)]).held_out == 1
    assert judging.compare(["run:copies"]).overall["run:copies"]["AP"] == 1


def test_a_sentence_that_the_model_has_learned_stays_out_of_evaluation_until_it_is_unlearned(workspace):
    judging, (one, other) = workspace.judging, top(workspace, 2)
    workspace.learn([Qrel(SLEEP, one, True)])
    judging.judge("first", SLEEP, other, True)
    workspace.refit(SLEEP)
    judging.undo("first", SLEEP)
    assert not {one, other} & set(ids(judging.pool("first", SLEEP, ["learned"])))
    workspace.refit(SLEEP)
    assert {one, other} & set(ids(judging.pool("first", SLEEP, ["learned"]))) == {other}


def test_undo_stays_within_its_purpose_and_count_verdicts_stand_apart(workspace):
    judging, (one, other, third) = workspace.judging, top(workspace, 3)
    judging.judge("first", SLEEP, one, True)
    judging.judge("first", SLEEP, other, True, "evaluate")
    for id in one, other, third:
        judging.judge("first", SLEEP, id, False, "count")
    workspace.refit(SLEEP)
    assert [(each.sentence.id, each.relevant) for each in workspace.parts.snapshot().training.judgments] == [
        (one, True)
    ]
    assert judging.qrels() == sorted([Qrel(SLEEP, one, True), Qrel(SLEEP, other, True)])
    assert third in ids(judging.teaching_queue(SLEEP))
    assert [
        judging.undo("first", SLEEP, purpose="train").id,
        judging.undo("first", SLEEP, purpose="train"),
    ] == [one, None]
    assert [each.purpose for each in judging.verdicts()] == ["evaluate", "count", "count", "count"]


def test_a_format_1_sentence_with_both_purposes_keeps_its_verdicts_and_counts_as_evaluation(workspace):
    judging, (id,) = workspace.judging, top(workspace, 1)
    judging.judge("first", SLEEP, id, True)
    judging.judge("second", SLEEP, id, False)
    with workspace.parts.db.write() as connection:
        connection.execute("UPDATE judgments SET purpose = 'evaluate' WHERE assessor = 'second'")
    assert (judging.qrels(purpose="train"), judging.truth()) == ([], [Qrel(SLEEP, id, False)])
    assert (len(judging.verdicts()), judging.unlearned()) == (2, 0)
    assert id in ids(judging.pool("first", SLEEP, ["learned"]))


def test_names_that_differ_only_in_unicode_form_are_one_assessor(workspace):
    (id,) = top(workspace, 1)
    for name in "Jose\u0301", "Jos\xe9", "\uff2aOS\xc9":
        workspace.judging.judge(name, SLEEP, id, True, stance="denied")
    assert workspace.judging.verdicts() == [("Jos\xe9", SLEEP, id, True, "train", "denied")]


def test_an_upload_is_replaced_only_on_request_and_one_that_cannot_be_scored_spoils_no_other(workspace):
    judging, other = workspace.judging, b"1 Q0 w01_0_0 1 3 x\n"
    judging.judge("first", SLEEP, top(workspace, 1)[0], True, "evaluate")
    for _ in range(2):
        judging.uploads.add("run", "theirs", b"16 Q0 w01_0_0 1 3 x\n")
    with pytest.raises(ConflictError, match="another name"):
        judging.uploads.add("run", "theirs", other)
    judging.uploads.add("run", "theirs", other, replace=True)
    report = judging.compare(["learned", "run:theirs"])
    assert list(report.overall) == ["learned"] and "run:theirs is left out" in report.warnings[-1]
