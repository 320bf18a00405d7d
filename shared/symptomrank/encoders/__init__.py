"""Texts into unit vectors: the BERT family on OpenVINO, and any other model, or a GPU, on sentence-transformers."""

from pathlib import Path
from typing import TYPE_CHECKING

from symptomrank.encoders.hub import (
    MINILM,
    MINILM_DIMENSION,
    MPNET,
    MULTILINGUAL,
    MULTILINGUAL_MPNET,
    hub_name,
    is_cached,
    model_revision,
)
from symptomrank.encoders.protocol import Changes, Encoder, EncoderSpec
from symptomrank.errors import InputError, NotReadyError

if TYPE_CHECKING:
    from symptomrank.encoders.model import Model

__all__ = [
    "MINILM",
    "MPNET",
    "MULTILINGUAL",
    "MULTILINGUAL_MPNET",
    "choose_encoder",
    "is_same_model",
    "load_encoder",
    "model_revision",
    "open_encoder",
]


def choose_encoder(model: str | None, precision: str | None) -> EncoderSpec:
    """The encoder for a new data folder. With no precision, the fastest that this machine runs well."""
    from symptomrank.encoders.default_model import scales_name
    from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, has_gpu

    if precision is None and has_gpu():
        precision = "fp16"
    if model is None or hub_name(model) == MINILM:
        from symptomrank.encoders.processor import fastest_precision

        precision = precision or fastest_precision()
        return EncoderSpec(MINILM, precision, MINILM_DIMENSION, scales_name() if precision == "int8" else "")
    model = _located(model)
    described = _described(model)
    if precision == "int8" and _fastest(described) != "int8":
        raise InputError(f"{model} can't run safely in int8 on this machine. Leave the precision unset.")
    dimension = described.width if described else SentenceTransformerEncoder(model).dimension
    return EncoderSpec(model, precision or _fastest(described), dimension)


def load_encoder(spec: EncoderSpec, model_folder: Path | None = None) -> Encoder:
    """A data folder may move: a precision that this machine lacks runs in fp32, which the others imitate."""
    from symptomrank.encoders.default_model import scales_name

    if spec.scales and spec.scales != scales_name():
        raise NotReadyError(
            f"This index was made with the int8 scales {spec.scales}, and this version has {scales_name()}. "
            "Use the version that made it, or index into a new data folder."
        )
    return open_encoder(spec.model, spec.precision, model_folder=model_folder)


def open_encoder(
    name: str,
    precision: str | None = None,
    *,
    model_folder: Path | None = None,
    max_pieces: int | None = None,
    changes: Changes | None = None,
) -> Encoder:
    """Any model, by its name or folder. With no precision, the fastest that it runs well in here."""
    from symptomrank.encoders.default_model import checked_weights, default_model
    from symptomrank.encoders.model import with_changes
    from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, has_gpu

    default, name = hub_name(name) == MINILM, _located(name)
    own_files = model_folder if default else None
    # sentence-transformers needs a model's whole folder, where OpenVINO needs two of the default model's files.
    if precision in (None, "fp16") and has_gpu() and (not own_files or (own_files / "modules.json").exists()):
        if default:
            checked_weights(own_files)
        return SentenceTransformerEncoder(str(own_files or name), "fp16", max_pieces, changes)
    model = default_model(own_files) if default else _described(name)
    if model is None:
        return SentenceTransformerEncoder(name, precision or "fp32", max_pieces, changes)
    from symptomrank.encoders.bert import BertEncoder
    from symptomrank.encoders.processor import fastest_precision

    return BertEncoder(
        with_changes(model, changes) if changes else model, precision or fastest_precision(), max_pieces
    )


def is_same_model(one: str, other: str) -> bool:
    return hub_name(_located(one)) == hub_name(_located(other))


def _located(model: str) -> str:
    """A data folder remembers a model's folder, and commands run from anywhere."""
    return str(folder.absolute()) if (folder := Path(model).expanduser()).is_dir() else model


def _described(name: str) -> "Model | None":
    """The hub's oldest models, such as bert-base-uncased, have no owner. sentence-transformers knows which."""
    from symptomrank.encoders.model import read_model
    from symptomrank.encoders.sentence_transformer import torch_missing

    try:
        return None if "/" not in name and is_cached(name) else read_model(name)
    except NotReadyError:
        if "/" in name or torch_missing():
            raise
        return None


def _fastest(model: "Model | None") -> str:
    if model is None:
        return "fp32"
    from symptomrank.encoders.prepared import int8_ranges
    from symptomrank.encoders.processor import runs_well

    if runs_well("int8") and int8_ranges(model):
        return "int8"
    return "bf16" if runs_well("bf16") else "fp32"
