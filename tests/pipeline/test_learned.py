"""`learned`, against the recipe written out in NumPy."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from benchmarks.corpora import spliced
from symptomrank import Qrel, Workspace, heads
from symptomrank.errors import InputError
from symptomrank.formats.corpus import read_sentences
from symptomrank.language.first_person import is_first_person
from symptomrank.learning.recipe import Weights
from symptomrank.learning.scoring import Learned, Panel, Traits, lengths
from symptomrank.pipeline import fits
from symptomrank.pipeline import highest as highest_module
from symptomrank.pipeline.highest import highest
from symptomrank.pipeline.request import ALL, Request
from symptomrank.records import Head
from symptomrank.store.memory import MemoryStore
from symptomrank_cli.serving import SAMPLE
from symptomrank_indexer import index

SIZE, SLEEP = 3800, 16


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Just large enough for feedback. Only sleep has judgments."""
    root = tmp_path_factory.mktemp("learned")
    texts = [" ".join(each.text.split()[:10]) for each in read_sentences(SAMPLE / "sample.trec")]
    rows = [
        {"docno": f"w{n % 50}_0_{n}", "text": text, "group": "ab"[n % 2]}
        for n, text in enumerate(spliced(texts, SIZE))
    ]
    (root / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    with Workspace(data=root / "data") as workspace:
        index(workspace, root / "corpus.jsonl")
        sentences, snapshot = workspace.sentences(row["docno"] for row in rows), workspace.parts.snapshot()
        fitted = workspace.parts.fits.heads
        written = fitted(workspace.questionnaire.symptoms, snapshot)
        top = workspace.rank(SLEEP).hits[:40]
        workspace.learn([Qrel(SLEEP, hit.sentence.id, "I" in hit.sentence.text) for hit in top])
        judged = fitted(workspace.questionnaire.symptoms, workspace.parts.snapshot())
        yield SimpleNamespace(
            workspace=workspace,
            sentences=sentences,
            vectors=workspace.vectors(sentences),
            written=written,
            judged=judged,
        )


def brute_force(corpus, symptom, prior=1, feedback=1, rivals=1, written=1, length=1):
    first_person = np.array([is_first_person(each.text) for each in corpus.sentences])

    def scores(fitted, weight):
        def after_rivals(logits):
            return logits - rivals * weight * (logits.max(axis=1, keepdims=True) - logits)

        logits = np.array(
            [corpus.vectors @ each.vector + each.bias + 2 * prior * first_person for each in fitted]
        ).T
        tops = np.argsort(-after_rivals(logits), axis=0)[:5]
        beliefs = expit(np.take_along_axis(logits, tops, 0) + 2 * prior * ~first_person[tops])
        shares = beliefs * np.c_[5:0:-1]
        means = np.einsum("ts,tsd->sd", shares / shares.sum(axis=0), corpus.vectors[tops])
        steps = feedback * np.array([each.feedback for each in fitted])
        return after_rivals(logits + steps * (corpus.vectors @ means.T - (means**2).sum(axis=1)))[
            :, symptom - 1
        ]

    if symptom != SLEEP:
        return scores(corpus.written, 1)
    words = np.array([len(each.text.split()) for each in corpus.sentences])
    return (
        scores(corpus.judged, 0.5)
        + 0.3 * written * scores(corpus.written, 1)
        + 0.5 * length * np.minimum(np.log(words), 2.5)
    )


def assert_top(hits, corpus, expected, depth):
    by_id = dict(zip((each.id for each in corpus.sentences), expected, strict=True))
    best = np.sort(expected[np.isfinite(expected)])[::-1][:depth]
    assert [by_id[hit.sentence.id] for hit in hits] == pytest.approx(best, abs=1e-4)
    assert [hit.score for hit in hits] == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize("symptom", [SLEEP, 20], ids=["judged", "unjudged"])
@pytest.mark.parametrize("limit", [1000, "all"])
def test_learned_equals_brute_force(corpus, symptom, limit):
    assert corpus.written[0].feedback == 10
    hits = corpus.workspace.rank(symptom, limit=limit).hits
    assert_top(hits, corpus, brute_force(corpus, symptom), SIZE if limit == "all" else limit)


def test_a_filter_changes_no_score(corpus):
    expected = np.where([each.group == "a" for each in corpus.sentences], brute_force(corpus, SLEEP), -np.inf)
    assert_top(
        corpus.workspace.rank(SLEEP, heads(), limit=50, where={"group": "a"}).hits, corpus, expected, 50
    )


@pytest.mark.parametrize("part", ["prior", "feedback", "rivals", "written", "length"])
def test_each_part_counts_and_is_turned_off_by_one_argument(corpus, part):
    expected = brute_force(corpus, SLEEP, **{part: 0})
    assert np.abs(expected - brute_force(corpus, SLEEP)).max() > 0.5
    assert_top(corpus.workspace.rank(SLEEP, heads(**{part: 0}), limit=30).hits, corpus, expected, 30)


def test_triages_estimate_from_the_ceilings_alone_is_close_to_the_score(corpus):
    learned = corpus.workspace.parts.fits.learned(corpus.workspace.parts.snapshot(), Weights(), True)
    traits = Traits.of([each.text for each in corpus.sentences])
    products = corpus.vectors @ np.array([learned.ceiling(place).vector for place in range(21)]).T
    errors = np.abs(learned.estimate(products, traits) - learned.scores(corpus.vectors, traits))
    assert errors[:, [SLEEP - 1, 19]].mean(axis=0).max() < 0.15


def test_a_negative_weight_is_refused_since_the_search_would_not_be_exact():
    with pytest.raises(InputError, match="0 or more"):
        heads(rivals=-1)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(0, 2**16), st.sampled_from([1, 7, 200, ALL]), st.sampled_from([0, 1, 50]), st.booleans())
def test_the_top_is_exact_however_far_rivals_take_it_below_its_ceiling(seed, depth, rivals, judged):
    random, store = np.random.default_rng(seed), MemoryStore()
    vectors = random.integers(-3, 4, (900, 3)).astype(np.float32)  # So many are equal.
    texts = [random.choice(["I", "He"]) + " is" * random.integers(3) for _ in vectors]
    traits = Traits.of(texts)
    payloads = [
        {"id": f"{n:03}", "text": text, "writer": "", "pre": "", "post": "", "first_person": bool(side)}
        for n, (text, side) in enumerate(zip(texts, traits.first_person, strict=True))
    ]
    store.upsert("sentences", range(len(vectors)), vectors, payloads)
    reader = SimpleNamespace(store=store, points=lambda ids, vectors=False: store.retrieve("sentences", ids))
    panels = [Panel([Head(row, 0.5, 2) for row in random.normal(size=(3, 3))], rivals) for _ in range(2)]
    learned = Learned(*panels, np.array([judged] * 3), Weights())
    (found,) = highest(reader, learned, [1], Request((), depth, exact=True))
    assert (
        found.points.tolist()
        == np.argsort(-learned.scores(vectors, traits)[:, 1], kind="stable")[:depth].tolist()
    )


def ranked(workspace, tmp_path, items, symptom, stage):
    (tmp_path / "own.json").write_text(json.dumps({"items": items}))
    with Workspace(workspace.settings, questionnaire=str(tmp_path / "own.json")) as own:
        return [hit.sentence.id for hit in own.rank(symptom, stage).hits]


def test_one_item_has_no_rival_and_an_overlapping_item_leaves_it_its_sentences(workspace, tmp_path):
    examples = workspace.questionnaire.find(SLEEP).examples
    items = [{"id": n, "name": f"Sleep {n}", "examples": examples[n::2]} for n in (0, 1)]
    alone = ranked(workspace, tmp_path, items[:1], 0, heads())
    assert alone == ranked(workspace, tmp_path, items[:1], 0, heads(rivals=0))
    for item in (0, 1):
        assert set(ranked(workspace, tmp_path, items, item, heads())[:5]) <= set(alone[:12])


def test_a_sentence_that_tells_of_two_symptoms_keeps_its_place_in_one_and_stays_near_it_in_the_other(
    workspace, tmp_path
):
    (tmp_path / "two.csv").write_text(
        "author,text\nboth,I can't sleep at night and I have lost my appetite.\n"
    )
    index(workspace, tmp_path / "two.csv")

    def ranks(stage):
        lists = workspace.rank_all(stage, symptoms=[SLEEP, 18])
        return [[hit.sentence.writer for hit in each.hits].index("both") + 1 for each in lists]

    before, after = sorted(ranks(heads(rivals=0))), sorted(ranks(heads()))
    assert after[0] <= before[0] <= 10
    assert after[1] <= 1.5 * before[1]


def test_a_script_without_spaces_is_not_one_long_word():
    assert lengths(["so tired", "最近总是觉得很累，什么都不想做。"]).tolist() == pytest.approx(np.log([2, 8]))


def test_a_refit_in_a_large_corpus_scans_for_its_own_symptom_alone(corpus, monkeypatch):
    workspace, scans = corpus.workspace, []
    monkeypatch.setattr(fits, "_SHORTLISTED_FROM", SIZE)
    monkeypatch.setattr(highest_module, "SHORTLIST_DEPTH", 40)
    workspace.parts.store.clear("fits")
    assert_top(workspace.rank(SLEEP, heads(), limit=50).hits, corpus, brute_force(corpus, SLEEP), 50)
    with Workspace(workspace.settings) as later:
        later.judging.judge("first", SLEEP, corpus.sentences[0].id, False)
        later.refit(SLEEP)
        search = later.parts.store.search
        monkeypatch.setattr(
            later.parts.store, "search", lambda *asked: scans.extend(asked[1]) or search(*asked)
        )
        later.rank(SLEEP)
        later.judging.undo("first", SLEEP)
        later.refit(SLEEP)
    assert len({query.vector.tobytes() for query in scans}) == 1
