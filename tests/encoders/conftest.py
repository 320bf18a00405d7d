import random

import pytest

from symptomrank.encoders import MINILM
from symptomrank.formats.corpus import read_sentences
from symptomrank_cli.serving import SAMPLE

UNUSUAL = [
    "",
    "a",
    "Не могу спать по ночам",
    "我晚上睡不着觉",
    "Café, naïve, ＦＵＬＬ ＷＩＤＴＨ",
    "😀 !!! \x00\t[SEP]",
    "https://example.org/a?b=1&c=2",
    "x" * 150,
]


@pytest.fixture(scope="package")
def texts():
    """Ordinary sentences, unusual ones, and texts on both sides of the 128th and the 256th word piece."""
    sentences = [sentence.text for sentence in read_sentences(SAMPLE / "sample.trec")]
    rng = random.Random(0)
    return [*rng.sample(sentences, 80), *UNUSUAL, *(" ".join(rng.sample(sentences, n)) for n in (5, 12, 100))]


@pytest.fixture(scope="package")
def reference():
    return pytest.importorskip("sentence_transformers").SentenceTransformer(MINILM, device="cpu")


@pytest.fixture(scope="package")
def expected(reference, texts):
    return reference.encode(texts, batch_size=4)
