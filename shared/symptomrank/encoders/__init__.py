"""Texts into unit vectors: all-MiniLM-L6-v2 on OpenVINO, and any other model on sentence-transformers."""

from pathlib import Path

from symptomrank.encoders.hub import model_revision as model_revision
from symptomrank.encoders.protocol import Encoder, EncoderSpec
from symptomrank.errors import InputError, NotReadyError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_DIMENSION = 384


def choose_encoder(model: str | None, precision: str | None) -> EncoderSpec:
    """The encoder for a new data folder. With no precision, the fastest that this machine runs well."""
    from symptomrank.encoders.scales import scales_name
    from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, has_gpu

    if precision is None and has_gpu():
        precision = "fp16"
    if model is None or MINILM in (model, f"sentence-transformers/{model}"):
        from symptomrank.encoders.processor import fastest_precision

        precision = precision or fastest_precision()
        return EncoderSpec(MINILM, precision, MINILM_DIMENSION, scales_name() if precision == "int8" else "")
    if precision == "int8":
        raise InputError(f"Only {MINILM} runs in int8. Leave the precision unset.")
    if (folder := Path(model).expanduser()).is_dir():
        model = str(folder.absolute())  # The data folder remembers it, and commands run from anywhere.
    return EncoderSpec(model, precision or "fp32", SentenceTransformerEncoder(model).dimension)


def load_encoder(spec: EncoderSpec, model_folder: Path | None = None) -> Encoder:
    """A data folder may move: a precision that this machine lacks runs in fp32, which the others imitate."""
    from symptomrank.encoders.scales import scales_name
    from symptomrank.encoders.sentence_transformer import SentenceTransformerEncoder, has_gpu

    if spec.model != MINILM:
        return SentenceTransformerEncoder(spec.model, spec.precision)
    # sentence-transformers needs a model's whole folder, where OpenVINO needs two of its files.
    if (
        spec.precision == "fp16"
        and has_gpu()
        and (not model_folder or (model_folder / "modules.json").exists())
    ):
        from symptomrank.encoders.model_files import read_weights

        read_weights(model_folder)  # It refuses another model's.
        return SentenceTransformerEncoder(str(model_folder or MINILM), spec.precision)
    if spec.precision == "int8" and spec.scales != scales_name():
        raise NotReadyError(
            f"This index was made with the int8 scales {spec.scales}, and this version has {scales_name()}. "
            "Use the version that made it, or index into a new data folder."
        )
    from symptomrank.encoders.minilm import MiniLM

    return MiniLM(spec.precision, model_folder)
