import numpy as np
import pytest

from symptomrank.errors import InputError, NotReadyError, UnavailableError
from symptomrank.methods.rerankers.openai_embedding import OpenAIReranker
from tests.rerankers.candidates import SLEEP, UNTRAINED, sentences
from tests.standins.openai import OpenAIStandIn, embedding

TEXTS = ("I sleep badly", "the bus was late", "I can't sleep")


def expected(texts):
    return [np.mean([embedding(text) @ embedding(example) for example in SLEEP.examples]) for text in texts]


def test_it_asks_for_a_key_and_sends_nothing(make, openai):
    assert "OPENAI_API_KEY" in make(OpenAIReranker, openai_api_key=None).lacks(UNTRAINED)
    assert make(OpenAIReranker).lacks(UNTRAINED) is None
    assert not openai.requests


def test_no_text_is_paid_for_twice(make, openai):
    make(OpenAIReranker).score(SLEEP, sentences(*TEXTS, *TEXTS), UNTRAINED)
    scores = make(OpenAIReranker).score(SLEEP, sentences("new", *TEXTS), UNTRAINED)
    assert sorted(openai.embedded()) == sorted({"new", *TEXTS, *SLEEP.examples})
    assert scores == pytest.approx(expected(["new", *TEXTS]), abs=1e-6)


@pytest.mark.parametrize(
    "texts",
    [[f"n {n}" for n in range(2100)], [f"{n} {'眠れない' * 9500}" for n in range(40)]],
    ids=["many", "long"],
)
def test_requests_stay_within_the_limits(make, openai, texts):
    assert len(make(OpenAIReranker).score(SLEEP, sentences(*texts), UNTRAINED)) == len(texts)
    assert [request.status for request in openai.requests] == [200, 200]


@pytest.mark.parametrize("faults", [[429, 500, 429], ["short"], ["nan", 503, "html"]], ids=str)
def test_passing_faults_change_no_score(make, openai, faults):
    openai.faults.extend(faults)
    assert make(OpenAIReranker).score(SLEEP, sentences(*TEXTS), UNTRAINED) == pytest.approx(
        expected(TEXTS), abs=1e-6
    )
    assert len(openai.requests) == len(faults) + 1


@pytest.mark.parametrize(
    ("fault", "cause"), [(429, "429"), (500, "500"), ("short", "one embedding for each"), ("html", "form")]
)
def test_a_lasting_fault_is_named_without_the_text(make, openai, fault, cause):
    openai.faults.extend([fault] * 10)
    with pytest.raises(UnavailableError, match=cause) as caught:
        make(OpenAIReranker).score(SLEEP, sentences(*TEXTS), UNTRAINED)
    assert "sleep" not in str(caught.value)


def test_a_failed_run_resumes_after_what_it_paid_for(make, openai):
    candidates = sentences("z" * 9000, *(f"n {n}" for n in range(50)))
    openai.faults.extend([None, *[500] * 6])
    with pytest.raises(UnavailableError):
        make(OpenAIReranker).score(SLEEP, candidates, UNTRAINED)
    make(OpenAIReranker).score(SLEEP, candidates, UNTRAINED)
    assert len(openai.embedded()) == len(candidates) + len(SLEEP.examples)


@pytest.mark.parametrize(
    ("key", "error", "cause"),
    [("sk-secret", NotReadyError, "OPENAI_API_KEY"), ("“sk-secret”", InputError, "Copy it again")],
)
def test_a_wrong_key_is_not_repeated(make, key, error, cause):
    with pytest.raises(error, match=cause) as caught:
        make(OpenAIReranker, openai_api_key=key).score(SLEEP, sentences(*TEXTS), UNTRAINED)
    assert "secret" not in str(caught.value)


def test_text_does_not_follow_a_redirect(make, openai):
    with OpenAIStandIn(key=None) as elsewhere:
        openai.redirect_to = f"{elsewhere.url}/embeddings"
        openai.faults.append(307)
        with pytest.raises(NotReadyError, match="307"):
            make(OpenAIReranker).score(SLEEP, sentences(*TEXTS), UNTRAINED)
    assert not elsewhere.requests


def test_provenance_holds_no_password(make, openai):
    url = openai.url.replace("//", "//ann:secret@") + "?token=secret"
    assert make(OpenAIReranker, openai_base_url=url).provenance(UNTRAINED)["address"] == openai.url
