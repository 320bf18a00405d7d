"""Floors on a quick part of the practice collection: its judged sentences, for four symptoms that are alike."""

import json
from dataclasses import asdict

import pytest

from symptomrank import Run, Workspace, evaluate, heads, read_qrels
from symptomrank.encoders import MINILM
from symptomrank.formats.corpus import find_files, read_sentences
from symptomrank.questionnaires import load_questionnaire
from symptomrank_indexer import index
from tests.files import trec

SYMPTOMS = (3, 7, 8, 14)


def test_learned_beats_the_centroid_and_fine_tuning_beats_the_heads_that_it_starts_from(practice, tmp_path):
    pytest.importorskip("sentence_transformers")
    train, test = (
        [each for each in read_qrels(practice / f"{split}-qrels.csv") if each.symptom in SYMPTOMS]
        for split in ("train", "test")
    )
    ids = {each.id for each in test}
    sentences = (each for file in find_files([practice / "test"]).files for each in read_sentences(file))
    corpus = trec(tmp_path / "judged.trec", {each.id: each.text for each in sentences if each.id in ids})
    items = [asdict(load_questionnaire("bdi-ii").find(id)) for id in SYMPTOMS]
    (four := tmp_path / "four.json").write_text(json.dumps({"items": items}))

    def ap(workspace, method):
        run = Run.of("run", workspace.rank_all(method, symptoms=SYMPTOMS))
        return evaluate(test, [run]).overall["run"]["AP"]

    with Workspace(data=tmp_path / "data") as whole:
        index(whole, corpus)
        assert ap(whole, "learned") >= max(0.65, ap(whole, "config1") + 0.1)
        whole.learn(train, practice / "train")
        assert ap(whole, "learned") >= 0.65
    # With fewer items there are fewer examples to train on.
    with Workspace(data=tmp_path / "data", questionnaire=str(four), tune_model=MINILM) as few:
        few.learn(train, practice / "train", fine_tune=True)
        assert ap(few, "tuned") >= ap(few, heads(rivals=0, written=0, length=0)) + 0.02
