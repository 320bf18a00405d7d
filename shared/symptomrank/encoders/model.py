"""A model of the BERT family, as its own configuration describes it."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from symptomrank.encoders import hub
from symptomrank.encoders.protocol import Changes
from symptomrank.errors import InputError

Array = NDArray[np.float32]
Weights = Mapping[str, Array]

_LAYOUTS = ("bert", "mpnet", "roberta", "xlm-roberta")
_POOLINGS: dict[str, Literal["mean", "cls"]] = {
    "mean": "mean",
    "cls": "cls",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
}
# MPNet's names, and the oldest checkpoints', as BERT has them.
_RENAMED = {
    "attn.q.": "self.query.",
    "attn.k.": "self.key.",
    "attn.v.": "self.value.",
    "attn.o.": "output.dense.",
    "attention.LayerNorm.": "attention.output.LayerNorm.",
    ".gamma": ".weight",
    ".beta": ".bias",
}
# What these families' model cards ask for before a query. Their configurations don't say it.
_QUERY_PREFIXES = {
    r"\be5-(small|base|large)": "query: ",
    r"\bbge-(small|base|large)-en": "Represent this sentence for searching relevant passages: ",
}


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    tokenizer: Path
    read_weights: Callable[[], Weights]
    """By BERT's names."""
    weights_id: str
    """Changes when the weights do, and is known without reading them."""
    layers: int
    heads: int
    width: int
    vocabulary: int
    max_pieces: int
    epsilon: float = 1e-12
    first_position: int = 0
    pooling: Literal["mean", "cls"] = "mean"
    lower_case: bool = False
    prefix: str = ""
    """Goes before every text."""
    query_prefix: str = ""
    """Goes before a search, in its place."""
    ranges: Path | None = None
    """Its int8 ranges, if they come with the package."""
    changes: Changes | None = None


def read_model(name: str) -> Model | None:
    """By its folder, or its name on the hub. None if it is of a kind that only sentence-transformers runs."""
    find = _finder(name)

    def read(file: str) -> Any:
        try:
            return json.loads(path.read_bytes()) if (path := find(file, False)) else {}
        except ValueError as error:
            raise damaged(path) from error

    config, options, modules = read("config.json"), read("sentence_bert_config.json"), read("modules.json")
    kinds = [module["type"].rpartition(".")[2] for module in modules]
    if modules and (kinds[:2] != ["Transformer", "Pooling"] or kinds[2:] not in ([], ["Normalize"])):
        return None
    pooling = _pooling(read(f"{modules[1]['path']}/config.json")) if modules else "mean"
    if not pooling or not _is_plain(config, options):
        return None
    tokenizer, weights = find(hub.TOKENIZER, True), find(hub.WEIGHTS, True)
    if not tokenizer or not weights or not _is_readable(weights):
        return None
    first_position = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
    longest = options.get("max_seq_length") or read("tokenizer_config.json").get("model_max_length", np.inf)
    wrapper, status = read("config_sentence_transformers.json"), weights.stat()
    prompts = wrapper.get("prompts") or {}
    prefix = prompts.get(wrapper.get("default_prompt_name")) or ""
    return Model(
        name,
        tokenizer,
        partial(read_weights, weights),
        f"{weights.resolve()} {status.st_size} {status.st_mtime_ns}",
        config["num_hidden_layers"],
        config["num_attention_heads"],
        config["hidden_size"],
        config["vocab_size"],
        int(min(longest, config["max_position_embeddings"] - first_position)),
        config.get("layer_norm_eps", 1e-12),
        first_position,
        pooling,
        bool(options.get("do_lower_case")),
        prefix,
        query_prefix(name, prompts) or prefix,
    )


def query_prefix(name: str, prompts: Mapping[str, str]) -> str:
    usual = (text for family, text in _QUERY_PREFIXES.items() if re.search(family, Path(name).name))
    return prompts.get("query") or next(usual, "")


def with_changes(model: Model, changes: Changes) -> Model:
    def read() -> Weights:
        return {**model.read_weights(), **by_bert_names(changes.read())}

    return replace(model, read_weights=read, ranges=None, changes=changes)


def read_weights(path: Path) -> dict[str, Array]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return by_bert_names(load_file(path))
    except (SafetensorError, OSError, TypeError) as error:
        raise damaged(path) from error


def by_bert_names(weights: Mapping[str, Any]) -> dict[str, Array]:
    """The encoder's own, without the prefix of any model that wraps it."""
    renamed = {}
    for name, value in weights.items():
        if found := re.search(r"\b(embeddings|encoder)\..*", name):
            name = found[0]
            for theirs, ours in _RENAMED.items():
                name = name.replace(theirs, ours)
            if name.endswith((".weight", ".bias")):
                renamed[name] = np.asarray(value, np.float32)
    return renamed


def damaged(path: Path | None) -> InputError:
    return InputError(f"{path} is damaged, or is another model's. Delete it, and download it again.")


def _finder(name: str) -> Callable[[str, bool], Path | None]:
    """Finds a file of the model, and downloads it if asked to."""
    if (folder := Path(name)).is_absolute() or folder.exists():
        return lambda file, _: folder / file if (folder / file).is_file() else None
    name = hub.hub_name(name)
    hub.fetch_description(name)
    return lambda file, download: (hub.hub_file if download else hub.cached_file)(name, file)


def _pooling(config: Mapping[str, Any]) -> Literal["mean", "cls"] | None:
    modes = config.get("pooling_mode") or [k for k, on in config.items() if k.startswith("pooling_") and on]
    modes = [modes] if isinstance(modes, str) else modes
    return _POOLINGS.get(modes[0]) if len(modes) == 1 and config.get("include_prompt", True) else None


def _is_plain(config: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    return (
        config.get("model_type") in _LAYOUTS
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type") in (None, "absolute")
        and not any(config.get(key) for key in ("is_decoder", "auto_map", "quantization_config"))
        and not any(options.get(key) for key in ("model_args", "tokenizer_args", "processing_kwargs"))
    )


def _is_readable(weights: Path) -> bool:
    """NumPy has no bfloat16."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(weights, "numpy") as file:
            return all(file.get_slice(name).get_dtype() != "BF16" for name in file.keys())  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise damaged(weights) from error
