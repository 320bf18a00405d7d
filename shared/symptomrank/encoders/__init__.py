"""Texts into unit vectors: all-MiniLM-L6-v2 on OpenVINO, and any other model on sentence-transformers."""

from pathlib import Path

from symptomrank.encoders.protocol import Encoder, EncoderSpec
from symptomrank.errors import InputError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def choose_encoder(model: str | None, precision: str | None) -> EncoderSpec:
    """The encoder for a new data folder. What is left open becomes the fastest that this machine runs well."""
    from symptomrank.encoders import sentence_transformer

    if model is None or MINILM in (model, f"sentence-transformers/{model}"):
        from symptomrank.encoders import minilm

        return EncoderSpec(MINILM, precision or minilm.fastest_precision(), 384)
    if precision == "int8":
        raise InputError(f"Only {MINILM} runs in int8. Leave the precision unset.")
    return EncoderSpec(
        model, precision or "fp32", sentence_transformer.SentenceTransformerEncoder(model).dimension
    )


def load_encoder(spec: EncoderSpec, model_folder: Path | None = None) -> Encoder:
    if spec.model == MINILM:
        from symptomrank.encoders.minilm import MiniLM

        return MiniLM(spec.precision, model_folder)
    from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder

    return SentenceTransformerEncoder(spec.model, spec.precision)
