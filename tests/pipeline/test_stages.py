import json

import numpy as np
import pytest

from symptomrank import Run, Workspace, centroid, evaluate, fuse, heads, method, read_run, rerank
from symptomrank.errors import InputError
from symptomrank.ledger.corpus import Corpus
from symptomrank.methods import METHODS
from symptomrank.pipeline import candidates, ranker
from symptomrank.records import Qrel
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import forget, index
from tests.files import held, ids, trec


def shorter_first(symptom, sentences):
    return [-len(sentence.text) for sentence in sentences]


def scores(ranking):
    return {hit.sentence.id: hit.score for hit in ranking.hits}


@pytest.fixture(scope="module")
def sample(sample_folder):
    """For tests that change nothing."""
    with Workspace(data=sample_folder) as workspace:
        yield workspace


def test_a_function_reorders_what_the_cut_leaves(sample):
    top = sample.rank("sleep").hits[:30]
    ranking = sample.rank("sleep", method("learned") % 30 >> rerank(shorter_first), limit=10)
    expected = sorted(top, key=lambda hit: (len(hit.sentence.text), hit.sentence.id))[:10]
    assert [(hit.sentence, hit.first_stage_rank) for hit in ranking.hits] == [
        (h.sentence, h.rank) for h in expected
    ]
    assert ranking.provenance["pipeline"] == "((method('learned') % 30) >> rerank(shorter_first))"


def test_a_limit_gives_the_top_of_the_usual_list(sample):
    for pipeline in (heads() >> rerank(shorter_first), heads() + 9 * centroid(), "config5"):
        assert ids(sample.rank(16, pipeline, limit=7)) == ids(sample.rank(16, pipeline))[:7]


def test_ranks_outside_a_rerankers_window_stay(sample):
    before, after = (
        ids(sample.rank(16, each)) for each in (heads(), heads() >> rerank(shorter_first, 5, 20))
    )
    assert (after[:5], sorted(after[5:20]), after[20:]) == (before[:5], sorted(before[5:20]), before[20:])
    assert after != before


def test_scores_mix_and_a_sentence_that_one_list_lacks_gets_its_lowest(sample):
    one, other = scores(sample.rank(16, limit=20)), scores(sample.rank(16, "config1", limit=20))
    mixed = scores(sample.rank(16, method("learned") % 20 + 3 * (method("config1") % 20)))
    low = min(one.values()), min(other.values())
    expected = {id: one.get(id, low[0]) + 3 * other.get(id, low[1]) for id in one | other}
    assert len(mixed) > 20 and mixed == pytest.approx(expected, abs=1e-3)


def test_stages_that_are_mixed_after_a_chain_get_the_same_candidates(sample):
    both = heads() % 10 >> (rerank(shorter_first) + -2 * rerank(shorter_first))
    assert scores(sample.rank(16, both)) == pytest.approx(
        {hit.sentence.id: len(hit.sentence.text) for hit in sample.rank(16, limit=10).hits}, abs=1e-3
    )


def test_a_function_is_called_again_since_it_may_have_changed(sample):
    sign = [1]
    mine = heads() % 5 >> rerank(lambda _, sentences: sign[0] * np.arange(len(sentences)))
    first = ids(sample.rank(16, mine))
    sign[0] = -1
    assert ids(sample.rank(16, mine)) == first[::-1]


@pytest.mark.parametrize("wrong", [[1.0], None, [np.nan] * 3, ["a"] * 3, [[1, 2]] * 3])
def test_a_function_must_give_one_number_for_each_sentence(sample, wrong):
    with pytest.raises(InputError, match="one finite number for each sentence: 3 for symptom 16"):
        sample.rank(16, heads() % 3 >> rerank(lambda *_: wrong))


def test_a_pipeline_that_cannot_run_says_why(sample):
    for make, says in [
        (lambda: heads() >> shorter_first, "rerank"),
        (lambda: heads() >> method("config5"), "whole corpus"),
        (lambda: heads() % 0, "from 1"),
        (lambda: rerank(shorter_first), "Put a method first"),
    ]:
        with pytest.raises(InputError, match=says):
            sample.rank(16, make())


def test_all_streams_every_sentence_in_the_order_of_a_short_list(workspace, monkeypatch):
    usual = [each.hits for each in workspace.rank_all("config5", symptoms=[1, 16])]
    for module in (candidates, ranker):
        monkeypatch.setattr(module, "AT_ONCE", 50)
    streamed = [each.hits for each in workspace.rank_all("config5", symptoms=[1, 16], limit="all")]
    assert not isinstance(streamed[0], tuple) and list(map(tuple, streamed)) == usual
    assert (streamed[1][60:63], streamed[1][-1]) == (usual[1][60:63], usual[1][-1])
    forget(workspace, "w01")
    assert {hit.sentence.id for hit in streamed[1]} == set(held(workspace))


def test_a_refit_during_a_ranking_is_not_served_after_the_verdict_is_undone(workspace):
    before, judging, taught = workspace.rank(16, "config1").hits, workspace.judging, []
    with workspace.parts.db.write() as connection:
        connection.execute("DELETE FROM rankings")

    def teach(*_):
        if not taught:
            taught.append(judging.judge("first", 16, before[-1].sentence.id, True))
            workspace.refit(16)

    with Workspace(workspace.settings) as other:
        during = other.rank_all("config1", progress=teach, symptoms=[16])[0]
        assert (during.hits, during.provenance["judgments"]["count"]) == (before, 0)
        assert other.rank(16, "config1").hits[0].sentence == before[-1].sentence
        judging.undo("first", 16)
        workspace.refit(16)
        assert other.rank(16, "config1").hits == before


def test_rankings_in_use_are_prepared_for_the_next_revision(workspace, monkeypatch):
    parts, before = workspace.parts, workspace.rank(16, "config1")
    with parts.db.read() as connection:
        coming = Corpus.read(connection).revised(connection)
    parts.ranker.prepare([each for each in METHODS if not each.slow], coming)
    with parts.db.write() as connection:
        coming.publish(connection)
    with Workspace(workspace.settings) as reader:
        monkeypatch.setattr(reader.parts.store, "search", None)
        prepared = reader.rank(16, "config1")
        assert (prepared.hits, prepared.provenance["corpus"]["revision"]) == (before.hits, coming.revision)
        with pytest.raises(TypeError):
            reader.rank(1, "config1")  # It was not in use.


def test_the_corpus_digest_is_of_the_content_alone(workspace, empty, tmp_path):
    def digest(of):
        return of.rank(16, "config1").provenance["corpus"]["digest"]

    (one, first), (other, second), *rest = sorted(held(workspace).items())
    index(empty, trec(tmp_path / "a.trec", [(one, second), (other, first), *rest]))
    assert digest(empty) != digest(workspace)
    index(empty, [trec(tmp_path / "a.trec", [(other, second), (one, first)]), SAMPLE])
    assert digest(empty) == digest(workspace)
    provenance = empty.rank(16).provenance
    assert provenance["version"] and len(provenance["encoder"]["revision"]) == 40


def test_a_users_run_keeps_what_it_was_trained_on_through_a_fusion_and_a_file(workspace, tmp_path):
    qrels = [Qrel(16, "w01_0_1", True), Qrel(16, "w04_0_1", False)]
    workspace.learn(qrels)
    mine = method("learned") % 2000 >> rerank(shorter_first)
    fuse([Run.of("mine", workspace.rank_all(mine)), Run("theirs", {16: {"a": 1.0}})]).save(tmp_path / "f.run")
    assert "Leakage" in " ".join(evaluate(qrels, [read_run(tmp_path / "f.run")]).warnings)
    assert "shorter_first" in json.dumps(read_run(tmp_path / "f.run").provenance)


def test_vectors_come_from_the_index_or_the_encoder(sample):
    sentence = sample.rank(16).hits[0].sentence
    stored, fresh, other = sample.vectors([sentence])[0], *sample.vectors([sentence.text, "A bus."])
    assert stored @ fresh == pytest.approx(1, abs=1e-3) and stored @ other < 0.5


def test_keywords_override_the_settings_that_are_given(sample, tmp_path):
    settings = Workspace(sample.settings.changed(seed=7), data=tmp_path).settings
    assert (settings.data, settings.seed) == (tmp_path, 7)
