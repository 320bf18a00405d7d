"""Each peer's way to run a model, with its defaults. A peer imports only what it uses."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
INT8_FILE = "openvino/openvino_model_qint8_quantized.xml"

Encode = Callable[[list[str]], np.ndarray]


def sentence_transformers(model: str, folder: Path) -> Encode:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(model, device="cpu").encode


def sentence_transformers_openvino(model: str, folder: Path) -> Encode:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder), backend="openvino").encode


def sentence_transformers_int8(model: str, folder: Path) -> Encode:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(str(folder), backend="openvino", model_kwargs={"file_name": INT8_FILE}).encode


def fastembed(model: str, folder: Path) -> Encode:
    """The default model only. It cuts texts at 128 word pieces, where the others cut at 256."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(ONNX_MODEL, PoolingType.MEAN, True, ModelSource(hf=ONNX_MODEL), dim=384)
    loaded = TextEmbedding(ONNX_MODEL, specific_model_path=str(folder))
    return lambda texts: np.array(list(loaded.embed(texts)))


PEERS = {
    "sentence-transformers": sentence_transformers,
    "fastembed": fastembed,
    "sentence-transformers-openvino": sentence_transformers_openvino,
    "sentence-transformers-int8": sentence_transformers_int8,
}


def prepare(peer: str, model: str, folder: Path, calibration: Sequence[str]) -> None:
    """Download, convert and quantize, so that no timed run does."""
    from huggingface_hub import hf_hub_download
    from sentence_transformers import SentenceTransformer, export_static_quantized_openvino_model

    if peer == "fastembed":
        for name in ("config", "tokenizer", "tokenizer_config", "special_tokens_map"):
            hf_hub_download(ONNX_MODEL, f"{name}.json", local_dir=folder)
        hf_hub_download(ONNX_MODEL, "onnx/model.onnx", local_dir=folder)
        return
    loaded = SentenceTransformer(model, device="cpu")
    if peer == "sentence-transformers":
        return
    loaded.save(str(folder))
    converted = SentenceTransformer(str(folder), backend="openvino")
    converted.save(str(folder))
    if peer == "sentence-transformers-int8":
        (dataset := folder / "calibration").mkdir(exist_ok=True)
        (dataset / "train.jsonl").write_text(
            "".join(json.dumps({"text": text}) + "\n" for text in calibration)
        )
        export_static_quantized_openvino_model(
            converted, None, str(folder), str(dataset), "default", "train", "text"
        )
