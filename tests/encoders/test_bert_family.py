"""Other models than the default, against sentence-transformers: small ones of each layout, and two real ones."""

import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from symptomrank.encoders import MULTILINGUAL, choose_encoder, load_encoder, open_encoder
from symptomrank.encoders.bert import BertEncoder
from symptomrank.encoders.processor import runs_well
from symptomrank.encoders.protocol import Changes, EncoderSpec
from symptomrank.encoders.sentence_transformer import load_model
from symptomrank.errors import InputError

SPANISH = [
    "Llevo semanas sin pegar ojo.",
    "¿Alguien sabe a qué hora abre el museo?",
    "ya nada me hace ilusión",
]
needs_int8 = pytest.mark.skipif(not runs_well("int8"), reason="this processor has no int8")


@pytest.fixture
def small_model(reference, tmp_path, monkeypatch):
    """Two layers of random weights, saved as sentence-transformers saves a model."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import AutoConfig, AutoModel

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def make(layout="bert", pooling="mean", name="model", spread=0.2, **options):
        torch.manual_seed(0)
        folder = tmp_path / name
        sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2, "intermediate_size": 64}
        config = AutoConfig.for_model(layout, vocab_size=30522, initializer_range=spread, **sizes)
        AutoModel.from_config(config).save_pretrained(folder)
        reference.tokenizer.save_pretrained(folder)
        modules = [Transformer(str(folder), max_seq_length=150), Pooling(32, pooling)]
        model = SentenceTransformer(modules=modules, device="cpu", **options)
        model.save(str(folder), create_model_card=False)
        return model, str(folder)

    return make


@pytest.mark.parametrize(("layout", "pooling"), [("bert", "cls"), ("mpnet", "mean"), ("xlm-roberta", "mean")])
def test_a_folder_that_sentence_transformers_indexed_goes_on_with_the_same_vectors(
    small_model, texts, layout, pooling
):
    model, folder = small_model(layout, pooling)
    encoder = load_encoder(EncoderSpec(folder, "fp32", 32))
    assert isinstance(encoder, BertEncoder)
    assert np.allclose(encoder.encode(texts), model.encode(texts, normalize_embeddings=True), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "of_text", "of_query"),
    [
        ("e5-small-v2", {}, "", "query: "),
        (
            "own",
            {"prompts": {"query": "find: ", "text": "say: "}, "default_prompt_name": "text"},
            "say: ",
            "find: ",
        ),
    ],
)
def test_a_search_gets_the_prefix_that_the_model_wants(small_model, name, options, of_text, of_query):
    model, folder = small_model(name=name, **options)
    encoder = open_encoder(folder, "fp32")
    expected = model.encode([f"{of_text}sleep", f"{of_query}sleep"], prompt="", normalize_embeddings=True)
    assert np.allclose([*encoder.encode(["sleep"]), encoder.query("sleep")], expected, atol=1e-4)


def test_changed_weights_are_used_whether_saved_or_handed_over(small_model, tmp_path):
    _, folder = small_model()
    before = open_encoder(folder, "fp32").encode(["I lie awake."])
    weights, name = load_file(f"{folder}/model.safetensors"), "encoder.layer.1.output.dense.weight"
    weights[name] = -weights[name]
    kept = set(tmp_path.glob("cache/*/*"))
    handed = open_encoder(folder, "fp32", changes=Changes(lambda: {f"0.model.{name}": weights[name]})).encode(
        ["I lie awake."]
    )
    assert set(tmp_path.glob("cache/*/*")) == kept  # Tuned weights have learned from private text.
    save_file(weights, f"{folder}/model.safetensors")
    assert not np.allclose(handed, before, atol=0.01)
    assert np.allclose(open_encoder(folder, "fp32").encode(["I lie awake."]), handed, atol=1e-6)


@needs_int8
def test_a_model_that_int8_would_harm_runs_without_it(small_model):
    _, folder = small_model(spread=2.0)
    assert choose_encoder(folder, None).precision in ("bf16", "fp32")
    with pytest.raises(InputError, match="int8"):
        choose_encoder(folder, "int8")


@needs_int8
def test_a_lost_cache_gives_the_same_vectors_again_and_needs_no_torch(small_model, tmp_path, monkeypatch):
    _, folder = small_model(spread=0.02)
    first = load_encoder(choose_encoder(folder, "int8")).encode(["I lie awake."])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another"))
    code = f"""
import sys
sys.modules["torch"] = None
from symptomrank.encoders import choose_encoder, load_encoder
print(load_encoder(choose_encoder({folder!r}, "int8")).encode(["I lie awake."]).tolist())
"""
    assert json.loads(subprocess.check_output([sys.executable, "-c", code])) == first.tolist()


@needs_int8
@pytest.mark.usefixtures("reference")
@pytest.mark.parametrize("name", ["sentence-transformers/all-mpnet-base-v2", MULTILINGUAL])
def test_a_real_model_is_close_to_the_reference_in_int8_in_any_batch(name, texts):
    texts = [*texts[:12], *texts[-10:-1], *SPANISH]
    encoder = load_encoder(choose_encoder(name, "int8"))
    vectors = encoder.encode(texts)
    cosines = (vectors * load_model(name).encode(texts, batch_size=2, normalize_embeddings=True)).sum(axis=1)
    assert min(cosines.mean(), cosines[-3:].mean(), cosines[-5:-3].mean()) >= 0.995
    assert cosines.min() >= 0.98
    crowded = encoder.encode([text for text in texts[:4] for _ in range(21)])
    assert np.array_equal(crowded, vectors[:4].repeat(21, axis=0))
