from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from symptomrank.encoders import MINILM, choose_encoder, load_encoder
from symptomrank.encoders.default_model import default_model
from symptomrank.encoders.network import PADDING
from symptomrank.encoders.prepared import compiled_model
from symptomrank.encoders.processor import runs_well
from symptomrank.encoders.word_pieces import WordPieces
from symptomrank.errors import NotReadyError

# The least mean cosine to sentence-transformers, and the least for any one text.
COSINES = {"fp32": (0.99999, 0.99999), "bf16": (0.9999, 0.999), "int8": (0.997, 0.98)}


@pytest.fixture(scope="module", params=COSINES)
def precision(request):
    if not runs_well(request.param):
        pytest.skip(f"this processor has no {request.param}, and would compute in fp32")
    return request.param


@pytest.fixture(scope="module")
def encoder(precision):
    return load_encoder(choose_encoder(None, precision))


@pytest.fixture(scope="module")
def vectors(encoder, texts):
    return encoder.encode(texts)


def test_vectors_are_those_of_sentence_transformers(precision, vectors, expected):
    cosines, (mean, worst) = (vectors * expected).sum(axis=1), COSINES[precision]
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert cosines.mean() >= mean
    assert cosines.min() >= worst


def test_a_vector_depends_on_neither_its_batch_nor_other_threads(precision, encoder, texts, vectors):
    with ThreadPoolExecutor(4) as threads:
        crowded = threads.submit(encoder.encode, texts[:1] * 60 + texts[::-1])
        alone = np.vstack(list(threads.map(lambda text: encoder.encode([text]), texts)))
    # Sums of whole numbers are exact in any order. Those of floats are not.
    tolerance = {"int8": 0, "bf16": 2e-3, "fp32": 1e-6}[precision]
    assert np.abs(alone - vectors).max() <= tolerance
    assert np.abs(crowded.result()[:59:-1] - vectors).max() <= tolerance


def test_padding_changes_no_vector(precision, texts):
    model, ids = compiled_model(default_model(), precision), WordPieces(default_model())(texts[:1])[0]
    bare, padded = (model([np.array([ids + [PADDING] * count], np.int32)])[0][0] for count in (0, 15))
    assert bare @ padded / np.linalg.norm(bare) / np.linalg.norm(padded) >= COSINES[precision][0]


def test_no_texts_give_no_vectors(encoder):
    assert encoder.encode([]).shape == (0, 384)


def test_a_text_that_spells_out_the_padding_token_is_not_masked(reference):
    texts = ["I [PAD] sleep", "I [PAD] sleep. " * 9]
    assert np.allclose(
        load_encoder(choose_encoder(None, "fp32")).encode(texts), reference.encode(texts), atol=1e-5
    )


def test_the_short_name_is_the_default_model():
    assert (
        choose_encoder("all-MiniLM-L6-v2", None) == choose_encoder(MINILM, None) == choose_encoder(None, None)
    )


def test_an_index_made_on_a_gpu_can_be_searched_without_one(texts, expected):
    vectors = load_encoder(choose_encoder(None, "fp16")).encode(texts[:5])
    assert (vectors * expected[:5]).sum(axis=1).min() >= 0.999


def test_the_scales_are_those_that_existing_indexes_were_made_with():
    assert choose_encoder(None, "int8").scales == "5b1b7f1d"


def test_an_index_made_with_other_scales_is_refused():
    with pytest.raises(NotReadyError, match="scales 0ld5ca1e"):
        load_encoder(replace(choose_encoder(None, "int8"), scales="0ld5ca1e"))
