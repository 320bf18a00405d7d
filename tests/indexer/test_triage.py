import random
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.preprocessing import normalize

from benchmarks.corpora import comments, write_trec
from symptomrank import Workspace
from symptomrank.corpus import reader
from symptomrank.errors import NotFoundError
from symptomrank.formats.corpus import read_sentences
from symptomrank.learning.scoring import Learned, Panel, Traits
from symptomrank.records import Head, Sentence
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import forget, index, reading, run
from symptomrank_indexer.reading import Batch
from symptomrank_indexer.triage import leaders, pool, rounds
from symptomrank_indexer.triage.word_features import word_features
from tests.files import held, ids, trec

FIRST, REST = "Indexing the likely hits first", "Indexing"


@pytest.fixture(autouse=True)
def in_miniature(monkeypatch):
    """A few thousand sentences go through as many stages as millions do."""
    for module in reader, rounds:
        monkeypatch.setattr(module, "BACKGROUND_SIZE", 150)
    monkeypatch.setattr(reading, "BATCH_SENTENCES", 500)
    for module in leaders, rounds:
        monkeypatch.setattr(module, "RANKING_DEPTH", 20)
    monkeypatch.setattr(rounds, "_LESSONS", 2)
    monkeypatch.setattr(rounds, "_STRETCH_BYTES", 600_000)
    monkeypatch.setattr(rounds, "_LEAST_ROUNDS", 2)
    monkeypatch.setattr(pool, "POOL_BYTES", 1_000_000)


def index_until(workspace, corpus, stop_at, calls=0):
    seen = count()

    def progress(step, done, total):
        if step == stop_at and next(seen) == calls:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index(workspace, corpus, triage=True, progress=progress)


def test_the_first_pass_holds_the_hits_and_the_final_heads_and_the_rest_follow(empty, practice, tmp_path):
    corpus = tmp_path / "corpus"
    rng = random.Random(0)
    texts = [sentence.text for sentence in read_sentences(SAMPLE / "sample.trec")]
    texts += rng.sample(comments(practice, "train"), 3000 - len(texts))
    write_trec(rng.sample(texts, 3000), corpus, per_file=250)
    index_until(empty, corpus, REST)
    early, status, sample = empty.rank_all(), empty.status(), empty.parts.corpus.background().digest
    assert status.sentences < 750
    assert not any(ranking.complete for ranking in early)
    assert early[0].coverage == status.coverage == pytest.approx(status.sentences / 3000, abs=0.001)

    assert index(empty, corpus).added == 3000 - status.sentences
    final = empty.rank_all()
    assert final[0].complete
    assert empty.parts.corpus.background().digest == sample
    found = [id in ids(before) for before, after in zip(early, final, strict=True) for id in ids(after)[:3]]
    assert np.mean(found) > 0.85  # a blind choice of as many would hold a quarter


def test_a_stop_among_the_likely_hits_loses_nothing_and_ends_as_a_plain_index(empty, tmp_path, monkeypatch):
    with Workspace(data=tmp_path / "plain") as plain:
        index(plain, SAMPLE, triage=False)
        sentences, rankings = held(plain), [each.hits for each in plain.rank_all()]
    index_until(empty, SAMPLE, FIRST, calls=1)
    kept, embedded, encode = held(empty), [], empty.parts.embedding.encoder.encode
    assert 0 < len(kept) < len(sentences)
    monkeypatch.setattr(
        empty.parts.embedding.encoder, "encode", lambda texts: embedded.extend(texts) or encode(texts)
    )
    index(empty, SAMPLE, triage=True)
    assert set(embedded) & set(sentences.values()) == set(sentences.values()) - set(kept.values())
    assert held(empty) == sentences
    assert [each.hits for each in empty.rank_all()] == rankings


def test_picking_changes_nothing_about_clashes_bad_files_and_forgotten_writers(empty, tmp_path, cases):
    corpus = tmp_path / "corpus"
    for name in "abcd":
        trec(corpus / f"{name}.trec", {"a_0_0": f"I am {name}.", f"{name}_1_0": "…", f"{name}_1_1": " "})
    (corpus / "e.trec").write_bytes((cases / "cut-short.trec").read_bytes())

    def outcome(workspace, triage):
        index(workspace, ())
        with pytest.raises(NotFoundError):
            forget(workspace, "d")
        report = index(workspace, corpus, triage=triage)
        return held(workspace), report.errors, report.empty, report.forgotten, report.added

    with Workspace(data=tmp_path / "plain") as plain:
        assert outcome(empty, True) == outcome(plain, False)


def test_a_corpus_with_no_sentences_is_no_trouble(empty, tmp_path):
    assert index(empty, trec(tmp_path / "a.trec", {"a_0_0": " "}), triage=True).empty == 1
    assert empty.status().complete


def test_left_to_itself_it_runs_only_when_much_is_new(empty, tmp_path, monkeypatch):
    class Started(Exception):
        pass

    def progress(step, done, total):
        if step == FIRST:
            raise Started

    monkeypatch.setattr(run, "_TRIAGE", 20)
    texts = {f"a_0_{number}": "The bus was late. " * 10 for number in range(60)}
    index(empty, trec(tmp_path / "small.trec", {"b_0_0": "I am sad."}), progress=progress)
    with pytest.raises(Started):
        index(empty, trec(tmp_path / "a.trec", texts), progress=progress)
    index(empty, tmp_path / "a.trec", triage=False, progress=progress)
    assert index(empty, trec(tmp_path / "a.trec", texts | {"a_1_0": "I cry."}), progress=progress).added == 1


def test_a_full_pool_lets_go_of_the_least_promising(monkeypatch):
    sentences = [Sentence(f"a_0_{length}", "sad " * length) for length in range(1, 41)]
    monkeypatch.setattr(pool, "POOL_BYTES", pool.sizes_of(sentences[25:35]).sum())
    waiting = pool.Pool()
    for part in sentences[::2], sentences[1::2]:
        waiting.add(Batch(part, [each.id for each in part]), word_features([each.text for each in part]))

    def longest(count):
        return waiting.draw(count, lambda features, _: features.sum(axis=1))

    assert longest(5) == [(each, each.id) for each in sentences[:34:-1]]
    assert longest(100) == [(each, each.id) for each in sentences[34:24:-1]]
    assert not waiting


def test_a_pool_that_was_full_turns_away_only_what_no_traits_could_save(monkeypatch):
    def add(*texts):
        sentences = [Sentence(text, text) for text in texts]
        return waiting.add(Batch(sentences, list(texts)), word_features(texts))

    def promise(features, traits):
        return np.diff(features.indptr) / 3 + 2 * traits.first_person  # words, and a prior

    monkeypatch.setattr(pool, "POOL_BYTES", 1)
    waiting = pool.Pool()
    add("a b c d e f", "a b c d e")
    waiting.draw(1, promise)
    assert add("a b", "I b c") == 0
    assert add("I b c d", "a b") > 0
    assert [sentence.text for sentence, _ in waiting.draw(9, promise)] == ["I b c d"]


def test_the_leaders_give_the_feedback_and_the_cut_offs_of_all_that_was_embedded():
    rng = np.random.default_rng(0)
    vectors = normalize(rng.normal(size=(3000, 8))).astype(np.float32)
    texts = rng.choice(["I do", "He does"], len(vectors)).tolist()
    learned = Learned.of(Panel([Head(row, 0, 1, 0.2) for row in 4 * vectors[:3]], 1))
    whole, by_parts = leaders.Leaders(), leaders.Leaders()
    whole.add(texts, vectors)
    for start in range(0, 3000, 500):
        by_parts.add(texts[start : start + 500], vectors[start : start + 500])
        moved, cut_offs = by_parts.standing(learned, 7500, 20)
    assert cut_offs == pytest.approx(whole.standing(learned, 7500, 20)[1])
    assert cut_offs == pytest.approx(np.sort(moved.scores(vectors, Traits.of(texts)), axis=0)[-20])
    assert not np.allclose(moved.written.heads[0].vector, learned.written.heads[0].vector)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text() | st.sampled_from(["", "I can't sleep", "so so tired "]), max_size=6))
def test_the_features_of_a_text_do_not_depend_on_its_neighbours(texts):
    together = word_features(texts)
    assert together.shape[0] == len(texts)
    for row, text in enumerate(texts):
        columns = together.indices[together.indptr[row] : together.indptr[row + 1]]
        assert list(columns) == list(word_features([text]).indices)


def test_features_ignore_case_and_punctuation_and_relate_the_forms_of_a_word():
    def columns(text):
        return set(word_features([text]).indices)

    assert columns("I CAN’T sleep!") == columns("i can't  sleep")
    assert columns("sleeping") & columns("sleepless")
    assert not columns("sleeping") & columns("eating")
    assert columns("not sad") != columns("sad not")
