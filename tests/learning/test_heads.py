from dataclasses import replace

import numpy as np
import pytest

from symptomrank import Workspace
from symptomrank.language.first_person import is_first_person
from symptomrank.learning import heads
from symptomrank.learning.scoring import Panel, Traits
from symptomrank.records import Judgment, Sentence

SLEEPLESS = [
    "I lie awake until four most nights.",
    "My insomnia is back and I can't drop off.",
    "I keep waking up in the middle of the night.",
]
OTHERS = [
    "Bears sleep through most of the winter.",
    "You should try a firmer mattress.",
    "I bought a new bicycle yesterday.",
    "The match ended in a draw.",
]


def sentences(texts):
    return [Sentence(f"w_0_{number}", text, "w") for number, text in enumerate(texts)]


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    with Workspace(data=tmp_path_factory.mktemp("heads")) as workspace:
        yield workspace.parts


@pytest.fixture
def sleep(parts):
    return parts.questionnaire.find(16)


@pytest.fixture
def scores(parts):
    def of(texts, symptom, judgments=(), corpus=()):
        design = heads.design([symptom], judgments, sentences(corpus), None, parts.embedding.embed)
        panel = Panel([heads.fit_head(design, symptom)], 0)
        return panel.scores(parts.embedding.embed(sentences(texts)), Traits.of(texts).first_person)[:, 0]

    return of


@pytest.mark.parametrize("examples", [1, 35])
def test_examples_alone_rank_a_tiny_corpus_that_is_its_own_negatives(scores, sleep, examples):
    written = ("I can't sleep at night.", *sleep.examples)[:examples]
    found = scores(SLEEPLESS + OTHERS, replace(sleep, examples=written), corpus=SLEEPLESS + OTHERS)
    assert found[:3].min() > found[3:].max()


def test_a_corpus_that_is_all_on_topic_does_not_teach_that_the_topic_is_irrelevant(scores, sleep):
    corpus = [f"{text} It is day {day}." for text in SLEEPLESS for day in range(40)]
    found = scores(SLEEPLESS + OTHERS, sleep, corpus=corpus + OTHERS)
    assert found[:3].min() > found[3:].max()


@pytest.mark.parametrize("relevant", [True, False])
def test_one_verdict_moves_the_sentences_that_are_like_it(scores, sleep, relevant):
    verdict = Judgment(sleep.id, Sentence("w_1_0", "I have nightmares every night.", "w"), relevant)
    like = ["I keep having terrible nightmares."]
    assert (scores(like, sleep, [verdict], OTHERS) > scores(like, sleep, (), OTHERS)) == [relevant]


def test_rejecting_a_sentence_that_was_already_a_negative_still_sinks_it(scores, sleep):
    corpus = SLEEPLESS + OTHERS
    verdict = Judgment(sleep.id, sentences(corpus)[0], False)
    assert scores(corpus, sleep, [verdict], corpus)[0] < scores(corpus, sleep, (), corpus)[0] - 1


def test_a_judgment_overrules_an_example_with_the_same_text(parts, sleep):
    verdict = Judgment(sleep.id, Sentence("w_1_0", sleep.examples[0], "w"), False)
    design = heads.design([sleep], [verdict], [], None, parts.embedding.embed)
    labels, _ = heads.targets(design, sleep)
    assert {each.text for each, label in zip(design.sentences, labels, strict=True) if label} == set(
        sleep.examples[1:]
    )


@pytest.mark.parametrize("rejected", [False, True])
def test_a_head_needs_neither_a_negative_nor_a_judged_positive(scores, sleep, rejected):
    symptom = replace(sleep, examples=(SLEEPLESS[0],), near_misses=())
    judgments = [Judgment(sleep.id, Sentence("w_1_0", SLEEPLESS[0], "w"), False)] * rejected
    near, far = scores([SLEEPLESS[2], OTHERS[2]], symptom, judgments)
    assert near > far


def test_examples_and_feedback_fade_as_judgments_grow(parts, sleep):
    def share(count):
        judged = sentences(f"I slept {hours} hours." for hours in range(count))
        design = heads.design(
            [sleep], [Judgment(sleep.id, each, True) for each in judged], [], None, parts.embedding.embed
        )
        return heads.targets(design, sleep)[1][count], heads.fit_head(design, sleep).feedback

    none, few, many = np.array([share(0), share(5), share(300)])
    assert (few > 0.8 * none).all()
    assert (many < 0.2 * none).all()


def test_the_same_rows_give_the_same_head(scores, sleep):
    assert scores(OTHERS, sleep, corpus=OTHERS).tolist() == scores(OTHERS, sleep, corpus=OTHERS).tolist()


def test_feedback_moves_a_head_toward_its_top_sentences_and_keeps_their_mean_logit():
    top, other = np.eye(4, dtype=np.float32)[:2], np.eye(4, dtype=np.float32)[2:]
    head = heads.Head(np.ones(4, np.float32), -1.0, 2.0, 6.0)
    moved = heads.with_feedback(head, top)
    assert np.average(top @ moved.vector + moved.bias, weights=[2, 1]) == pytest.approx(0, abs=1e-6)
    assert (other @ moved.vector + moved.bias < -1).all()


def test_a_small_corpus_gets_no_feedback_since_its_top_may_hold_nothing_relevant():
    assert [heads.feedback_depth(size) for size in (0, 3000, 30_000, 17_000_000)] == [0, 0, 40, 100]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I’m exhausted.", True),
        ("im exhausted", True),
        ("I haven't eaten since she left.", True),
        ("My appetite is gone.", True),
        ("Just can’t get out of bed.", True),
        ("No appetite lately.", True),
        ("My little brother cries a lot.", False),
        ("She was up all night again.", False),
        ("I think you need more sleep.", False),
        ("We won the league.", False),
        ("Insomnia is common in winter.", False),
        ("", False),
    ],
)
def test_first_person_is_the_writer_speaking_of_themselves(text, expected):
    assert is_first_person(text) is expected
