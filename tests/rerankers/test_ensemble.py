"""`ensemble` without a fine-tuned model. A small model stands in for the larger one's size, not for its path."""

import subprocess
import sys

import numpy as np
import pytest

from symptomrank import Qrel, Workspace, heads, larger
from symptomrank.methods.rerankers import ensemble
from symptomrank_indexer import forget

SECOND = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def phq(workspace):
    with Workspace(workspace.settings, questionnaire="phq-9", ensemble_model=SECOND) as other:
        yield other


def scores(ranking):
    return {hit.sentence.id: hit.score for hit in ranking.hits}


def test_with_the_same_encoder_twice_it_is_the_learned_score_with_judgments_and_without(phq):
    for _ in ("without", "with"):
        learned, both = (phq.rank("sleep", method) for method in ("learned", "ensemble"))
        assert scores(both) == pytest.approx(scores(learned), abs=0.05)
        phq.learn([Qrel(3, hit.sentence.id, hit.rank % 3 > 0) for hit in learned.hits[:12]])
    assert both.provenance["reranker"]["tuned"] is None
    assert scores(phq.rank("sleep", heads() >> larger(length=0))) == pytest.approx(
        scores(phq.rank("sleep", heads(length=0))), abs=0.05
    )


def test_the_larger_encoder_reorders_only_the_best_and_reports_its_progress(phq, monkeypatch):
    monkeypatch.setattr(ensemble, "_READ", 20)
    real, steps = phq.parts.larger.vectors, []
    # Without half of its dimensions it has an opinion of its own, and another width.
    monkeypatch.setattr(phq.parts.larger, "vectors", lambda *given: np.sqrt(2) * real(*given)[:, ::2])
    (both,) = phq.rank_all("ensemble", progress=lambda *step: steps.append(step), symptoms=["sleep"])
    before, after = list(scores(phq.rank("sleep"))), list(scores(both))
    assert (set(after[:20]), after[20:]) == (set(before[:20]), before[20:])
    assert after[:20] != before[:20]
    assert any(step.startswith("Reading") and done == total for step, done, total in steps)
    assert list(scores(phq.rank("sleep", heads() >> larger()))) == after  # from the kept heads


def test_a_forgotten_writer_leaves_the_ranking(phq):
    writer = phq.rank("sleep", "ensemble").hits[0].sentence.writer
    forget(phq, writer)
    assert writer not in {hit.sentence.writer for hit in phq.rank("sleep", "ensemble").hits}


def test_it_and_config3_need_no_torch(workspace):
    code = f"""
import sys
from symptomrank import Workspace
with Workspace(data=sys.argv[1], questionnaire="gad-7", ensemble_model="{SECOND}", rerank_model="{SECOND}") as w:
    assert all(w.rank(1, method).hits for method in ("ensemble", "config3"))
assert "torch" not in sys.modules or __import__("shutil").which("nvidia-smi")
"""
    subprocess.run([sys.executable, "-c", code, workspace.settings.data], check=True)
