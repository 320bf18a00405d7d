"""Each peer's all-MiniLM-L6-v2, with its defaults. A peer imports only what it uses."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
INT8_FILE = "openvino/openvino_model_qint8_quantized.xml"

Encode = Callable[[list[str]], np.ndarray]


def sentence_transformers(models: Path) -> Encode:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(MODEL, device="cpu").encode


def sentence_transformers_int8(models: Path) -> Encode:
    from sentence_transformers import SentenceTransformer

    folder = str(models / "int8")
    return SentenceTransformer(folder, backend="openvino", model_kwargs={"file_name": INT8_FILE}).encode


def fastembed(models: Path) -> Encode:
    """It cuts texts at 128 word pieces, where the others cut at 256."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(ONNX_MODEL, PoolingType.MEAN, True, ModelSource(hf=ONNX_MODEL), dim=384)
    model = TextEmbedding(ONNX_MODEL, specific_model_path=str(models / "onnx"))
    return lambda texts: np.array(list(model.embed(texts)))


PEERS = {
    "sentence-transformers": sentence_transformers,
    "fastembed": fastembed,
    "sentence-transformers-int8": sentence_transformers_int8,
}


def prepare(models: Path, calibration: Sequence[str]) -> None:
    """Download and quantize, so that no timed run does."""
    from huggingface_hub import hf_hub_download
    from sentence_transformers import SentenceTransformer, export_static_quantized_openvino_model

    for name in ("config", "tokenizer", "tokenizer_config", "special_tokens_map"):
        hf_hub_download(ONNX_MODEL, f"{name}.json", local_dir=models / "onnx")
    hf_hub_download(ONNX_MODEL, "onnx/model.onnx", local_dir=models / "onnx")

    dataset, folder = models / "calibration", str(models / "int8")
    dataset.mkdir(exist_ok=True)
    (dataset / "train.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in calibration))
    SentenceTransformer(MODEL, device="cpu").save(folder)
    model = SentenceTransformer(folder, backend="openvino")
    export_static_quantized_openvino_model(model, None, folder, str(dataset), "default", "train", "text")
