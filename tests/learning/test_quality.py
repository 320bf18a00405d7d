"""Floors on a quick part of the practice collection: its judged sentences, for four symptoms that are alike."""

import pytest

from symptomrank import Run, Workspace, evaluate, heads, read_qrels
from symptomrank.encoders import MINILM
from symptomrank.formats.corpus import find_files, read_sentences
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
    with Workspace(data=tmp_path / "data", tune_model=MINILM) as workspace:

        def ap(method):
            run = Run.of("run", workspace.rank_all(method, symptoms=SYMPTOMS))
            return evaluate(test, [run]).overall["run"]["AP"]

        index(workspace, corpus)
        assert ap("learned") >= max(0.65, ap("config1") + 0.1)
        workspace.learn(train, practice / "train", fine_tune=True)
        assert ap("learned") >= 0.65
        assert ap("tuned") >= ap(heads(rivals=0, written=0, length=0)) + 0.02
