import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from symptomrank import Workspace
from symptomrank.encoders import MINILM
from symptomrank.errors import NotReadyError, UnavailableError
from symptomrank_indexer import forget, index

ITEMS = [
    {"id": 1, "name": "Sleep", "examples": ["I can't sleep at night."]},
    {"id": 5, "name": "Appetite", "examples": ["I have no appetite."]},
]
CORPUS = {
    "ann_0_0": "I lie awake until four most nights.",
    "ann_0_1": "I haven't felt like eating all week.",
    "bob_0_0": "Bears sleep through the winter.",
    "bob_0_1": "I bought a new bicycle.",
    "bob_0_2": "Dinner is served at eight.",
}
JUDGED = {
    "cat_0_0": ("I keep waking up at three.", 1, 1),
    "cat_0_1": ("Babies sleep a lot.", 1, 0),
    "cat_0_2": ("I'm never hungry now.", 5, 1),
    "cat_0_3": ("The soup needs salt.", 5, 0),
}


def write_corpus(file, texts):
    file.write_text(
        "".join(f"<DOC><DOCNO>{id}</DOCNO><TEXT>{text}</TEXT></DOC>\n" for id, text in texts.items())
    )
    return file


def write_qrels(file, ids):
    file.write_text("".join(f"{JUDGED[id][1]} 0 {id} {JUDGED[id][2]}\n" for id in ids))
    return file


def opened(root, **settings):
    # The short name is the same small model, run as any larger encoder is.
    settings = {"ensemble_model": "all-MiniLM-L6-v2"} | settings
    return Workspace(data=root / "data", questionnaire=str(root / "two.json"), **settings)


def model_of(workspace):
    return workspace.parts.snapshot().tuned()


def save(workspace, model):
    workspace.parts.tuned_models.save("two", model, workspace.parts.corpus.forgotten)


def ids(ranking):
    return [hit.sentence.id for hit in ranking.hits]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    root, steps = tmp_path_factory.mktemp("tuned"), []
    (root / "two.json").write_text(json.dumps({"items": ITEMS}))
    judged = write_corpus(root / "judged.trec", {id: text for id, (text, *_) in JUDGED.items()})
    with opened(root) as workspace:
        index(workspace, write_corpus(root / "corpus.trec", CORPUS))
        workspace.learn(
            write_qrels(root / "qrels.txt", JUDGED), judged, True, lambda *step: steps.append(step)
        )
    return root, steps


@pytest.fixture
def root(trained, tmp_path):
    subprocess.run(["cp", "-R", trained[0], tmp_path / "copy"], check=True)
    return tmp_path / "copy"


@pytest.fixture
def tuned(root):
    with opened(root) as workspace:
        yield workspace


def test_both_methods_rank_each_symptom_by_its_own_head(tuned):
    for method in ("tuned", "ensemble"):
        assert [ids(each)[0] for each in tuned.rank_all(method)] == ["ann_0_0", "ann_0_1"]
    alone, fused = (tuned.rank(1, method).hits[0].score for method in ("tuned", "ensemble"))
    assert alone != fused


def test_a_tuned_model_ranks_without_torch_as_it_did_with_it(root, tuned):
    from sentence_transformers import SentenceTransformer

    model, reference = model_of(tuned), SentenceTransformer(MINILM, device="cpu")
    for name, value in model.weights().items():
        reference.get_parameter(name).data.copy_(reference.get_parameter(name).new_tensor(value))
    assert not any(".layer.0." in name or ".embeddings." in name for name in model.weights())
    assert any(model.prepared.iterdir())
    code = """
import sys
from symptomrank import Workspace
with Workspace(data="data", questionnaire="two.json", ensemble_model="all-MiniLM-L6-v2") as workspace:
    assert workspace.rank(1, "ensemble").provenance["reranker"]["tuned"]
    print(workspace.rank(1, "tuned").hits[0].score)
assert "torch" not in sys.modules or __import__("shutil").which("nvidia-smi")
"""
    head = model.heads[0]
    expected = reference.encode(CORPUS["ann_0_0"]) @ head.vector + head.bias + head.prior
    assert float(subprocess.check_output([sys.executable, "-c", code], cwd=root)) == pytest.approx(
        expected, abs=0.15
    )


def test_fine_tuning_reports_its_progress_to_the_end(trained):
    done, totals = zip(*(step[1:] for step in trained[1] if step[0] == "Fine-tuning"), strict=True)
    assert done == tuple(range(totals[0] + 1))


def test_the_seed_decides_the_model(root, tuned):
    first = model_of(tuned)
    weights = first.weights()
    tuned.fine_tune()
    again = model_of(tuned)
    assert again.origin == first.origin
    assert all(np.array_equal(value, weights[name]) for name, value in again.weights().items())

    before = tuned.rank(1, "tuned")
    with opened(root, seed=1) as other:
        other.fine_tune()
    after = tuned.rank(1, "tuned")
    assert (before.provenance["reranker"]["seed"], after.provenance["reranker"]["seed"]) == ("0", "1")
    assert after.provenance["reranker"]["id"] != first.origin.id


def test_a_model_remembers_the_judgments_that_were_withdrawn(tuned):
    digest = tuned.parts.snapshot().training.digest
    with tuned.parts.db.write() as connection:
        connection.execute("DELETE FROM judgments")
    tuned.refit()
    assert model_of(tuned).origin.judgments == digest
    assert tuned.rank(1, "tuned").trained_on == {(symptom, id) for id, (_, symptom, _) in JUDGED.items()}
    with pytest.raises(NotReadyError, match="judged relevant"):
        tuned.fine_tune()


@pytest.mark.parametrize("writer", ["cat", "bob"], ids=["judged", "among the negatives"])
def test_forgetting_a_writer_whom_the_model_saw_deletes_it_for_good(tuned, writer):
    weights = model_of(tuned).weights()
    model = replace(model_of(tuned), weights=lambda: weights)
    forget(tuned, writer)
    with pytest.raises(NotReadyError, match="forgotten while"):
        save(tuned, model)
    with pytest.raises(NotReadyError, match="--fine-tune"):
        tuned.rank(1, "tuned")
    assert tuned.rank(1, "ensemble").provenance["reranker"]["tuned"] is None
    assert [file.name for file in tuned.settings.data.glob("tuned/two*")] == []


def test_a_model_outlives_other_writers_but_a_half_written_one_does_not(tuned):
    assert not tuned.parts.tuned_models.drop_if_trained_on("ca")
    half = tuned.settings.data / "tuned" / "two.partial"
    half.write_bytes(b"PK")
    assert tuned.parts.tuned_models.drop_if_trained_on("ca")
    assert not half.exists()
    assert model_of(tuned).origin.seed == 0


def test_a_failed_save_leaves_the_last_model(tuned):
    model = model_of(tuned)
    (tuned.settings.data / "tuned" / "two.partial").mkdir()
    with pytest.raises(UnavailableError, match="Can't write"):
        save(tuned, replace(model, origin=replace(model.origin, id="new")))
    assert model_of(tuned).origin == model.origin


def test_a_damaged_model_is_named_as_what_the_method_lacks(tuned):
    file = tuned.settings.data / "tuned" / "two.npz"
    file.write_bytes(file.read_bytes()[:1000])
    assert "damaged" in {method.name: method.lacks for method in tuned.methods()}["tuned"]


def test_a_model_does_not_rank_for_a_questionnaire_that_has_changed(root):
    (root / "two.json").write_text(json.dumps({"items": ITEMS[::-1]}))
    with opened(root) as workspace, pytest.raises(NotReadyError, match="questionnaire has changed"):
        workspace.rank(1, "tuned")
