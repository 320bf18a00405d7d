import random

import numpy as np
import pytest

from symptomrank import Qrel, Sentence, heads, rerank
from symptomrank.corpus.reader import Sample
from symptomrank.errors import NotReadyError
from symptomrank.pipeline.folds import make_folds
from symptomrank.questionnaires import load_questionnaire
from symptomrank.records import Judgment, Training


def embed(sentences):
    return np.zeros((len(sentences), 2), np.float32)


@pytest.mark.parametrize("seed", range(3))
def test_no_writer_text_or_example_is_on_both_sides_and_each_judgment_is_scored_once(seed):
    rng, questionnaire = random.Random(seed), load_questionnaire("bdi-ii")
    texts = [*questionnaire.find(16).examples[:10], *(f"Text {n}." for n in range(60))]

    def sentence(number):
        text, writer = rng.choice(texts), f"w{rng.randrange(20)}"
        return Sentence(f"{writer}_0_{number}", rng.choice([text, text.upper(), text.rstrip(".")]), writer)

    judgments = tuple(Judgment(16, sentence(n), rng.random() < 0.5) for n in range(80))
    corpus = [*(sentence(n) for n in range(80, 200)), *(each.sentence for each in judgments[:20])]
    folds = list(
        make_folds(Training(judgments), questionnaire, Sample(corpus, embed(corpus), ""), embed, 4, seed)
    )
    for fold in folds:
        seen = [each.sentence for each in fold.training.judgments] + fold.background.sentences
        written = [text for each in fold.questionnaire.symptoms for text in each.examples + each.near_misses]
        known = {text.lower().rstrip(".") for text in [*written, *(each.text for each in seen)]}
        assert seen and known.isdisjoint(each.text.lower().rstrip(".") for each in fold.held.sentences)
        assert {each.writer for each in seen}.isdisjoint(each.writer for each in fold.held.sentences)
        assert len(fold.held.sentences) > len(fold.qrels)
    assert sorted(qrel.id for fold in folds for qrel in fold.qrels) == sorted(
        j.sentence.id for j in judgments
    )


def test_a_function_sees_each_judged_sentence_in_one_fold_and_the_folder_is_left_as_it_was(workspace):
    with pytest.raises(NotReadyError, match="no judgments"):
        workspace.cross_validate()
    sentences = [Sentence(f"j{n}_0_0", f"I slept {n} hours last night.") for n in range(6)]
    workspace.learn([Qrel(16, each.id, True) for each in sentences], sentences)
    before, seen = workspace.rank(16), []

    def judged_first(symptom, candidates):
        seen.extend(each.id for each in candidates)
        return [each.id.startswith("j") for each in candidates]

    report = workspace.cross_validate({"mine": heads() >> rerank(judged_first), "paper": "config2"}, folds=3)
    assert report.overall["mine"]["AP"] == 1 and report.overall["paper"]["AP"] > 0.5
    assert len(seen) == len(set(seen)) == len(sentences) + workspace.status().sentences
    assert workspace.rank(16) is before
    with pytest.raises(NotReadyError, match="7 folds need"):
        workspace.cross_validate(folds=7)
