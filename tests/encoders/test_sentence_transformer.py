from copy import deepcopy

import numpy as np
import pytest

from symptomrank.encoders import MINILM, choose_encoder, load_encoder
from symptomrank.encoders.sentence_transformer import has_gpu, load_model
from symptomrank.errors import InputError, NotReadyError


@pytest.fixture(scope="module")
def other_model(reference, tmp_path_factory):
    """One layer of MiniLM that pools by the maximum, which only sentence-transformers runs."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    transformer, folder = deepcopy(reference[0]), tmp_path_factory.mktemp("max")
    bert = transformer.auto_model
    bert.encoder.layer, bert.config.num_hidden_layers = bert.encoder.layer[:1], 1
    model = SentenceTransformer(modules=[transformer, Pooling(384, "max")], device="cpu")
    model.save(str(folder), create_model_card=False)
    return model, folder


def test_another_model_keeps_its_own_pooling_and_gives_unit_vectors(other_model, texts):
    model, folder = other_model
    spec = choose_encoder(str(folder), None)
    encoder = load_encoder(spec)
    assert spec.dimension == 384
    assert np.allclose(encoder.encode(texts), model.encode(texts, normalize_embeddings=True), atol=1e-5)
    assert encoder.encode([]).shape == (0, 384)
    assert [encoder.reading(text) for text in ("sleep", "😴", "a " * 300)] == [
        (True, None),
        (False, None),
        (True, 256),
    ]


def test_a_models_folder_is_found_from_anywhere(other_model, monkeypatch):
    _, folder = other_model
    monkeypatch.chdir(folder.parent)
    assert choose_encoder(folder.name, "fp32").model == str(folder)


def test_only_the_bert_family_runs_in_int8(other_model):
    with pytest.raises(InputError, match="int8"):
        choose_encoder(str(other_model[1]), "int8")


@pytest.mark.usefixtures("reference")
def test_a_folder_with_no_model_is_named(tmp_path):
    with pytest.raises(NotReadyError, match=tmp_path.name):
        choose_encoder(str(tmp_path), None)


@pytest.fixture
def old_card(reference, monkeypatch):
    """As with CUDA 13 on a card that it has dropped: torch lists the card, and the first kernel fails."""

    def fail():
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr("shutil.which", lambda program: f"/usr/bin/{program}")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.cuda._lazy_init", fail)
    has_gpu.cache_clear()
    yield
    has_gpu.cache_clear()


@pytest.mark.skipif(has_gpu(), reason="the card here runs")
@pytest.mark.usefixtures("old_card")
def test_a_card_that_torch_lists_but_cannot_run_is_not_used(other_model):
    assert choose_encoder(None, None).precision != "fp16"
    assert load_encoder(choose_encoder(None, "fp16")).encode(["I lie awake."]).shape == (1, 384)
    assert load_model(str(other_model[1])).device.type != "cuda"


@pytest.mark.skipif(not has_gpu(), reason="needs a CUDA GPU")
def test_a_gpu_is_used_in_half_precision(texts, expected):
    spec = choose_encoder(MINILM, None)
    encoder = load_encoder(spec)
    assert (spec.precision, encoder.model.device.type) == ("fp16", "cuda")
    assert (encoder.encode(texts) * expected).sum(axis=1).min() >= 0.999
