"""A model's files, from the Hugging Face cache or else downloaded, all of one revision."""

import json
import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from symptomrank.errors import NotReadyError, SymptomRankError, UnavailableError

MINILM, MINILM_DIMENSION = "sentence-transformers/all-MiniLM-L6-v2", 384
MPNET = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"

PINNED = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    MPNET: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    MULTILINGUAL_MPNET: "4328cf26390c98c5e3c738b4460a05b95f4911f5",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}
TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
_DESCRIBED_BY = {
    "Transformer": ("config.json", "tokenizer_config.json", TOKENIZER),
    "Pooling": ("config.json",),
    "Dense": ("config.json",),
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def hub_name(name: str, owner: str = "sentence-transformers") -> str:
    """A name with no owner is one of sentence-transformers' own, as it is there."""
    return name if "/" in name else f"{owner}/{name}"


def model_revision(name: str) -> str | None:
    """The commit of the model that runs. None for a folder, and for an unpinned model not yet downloaded."""
    return None if Path(name).expanduser().is_dir() else cached_revision(hub_name(name))


def cached_revision(name: str) -> str | None:
    """A pinned model that the cache holds only in another revision stays in that one: indexes have used it."""
    cached, pinned = _cached_model(name), PINNED.get(name)
    try:
        latest = (cached / "refs" / "main").read_text().strip()
    except OSError:
        return pinned
    held = (each for each in (pinned, latest) if each and (cached / "snapshots" / each / WEIGHTS).is_file())
    return next(held, pinned or latest)


def is_cached(name: str) -> bool:
    return _cached_model(name).is_dir()


def cache_folder(name: str) -> Path:
    """sentence-transformers has a variable of its own, and a model that it put there stays there."""
    from huggingface_hub.constants import HF_HUB_CACHE

    other = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    return Path(other if other and Path(other, _folder_name(name)).is_dir() else HF_HUB_CACHE)


def hub_file(name: str, file: str) -> Path | None:
    """None only if the model is known to have no such file. A cached answer costs no network call."""
    if _is_known(name, file):
        return cached_file(name, file)
    from huggingface_hub import hf_hub_download

    try:
        revision = cached_revision(name)
        return Path(hf_hub_download(name, file, revision=revision, cache_dir=cache_folder(name)))
    except Exception as error:  # The hub's errors, its HTTP client's and the disk's share no other class.
        if _status(error) != 404 or not _cached_path(name, "").is_dir():
            raise not_given(name, error) from error
    with suppress(OSError):  # The hub's client notes an absent file, but not if a mirror answered.
        (note := _cached_path(name, file, ".no_exist")).parent.mkdir(parents=True, exist_ok=True)
        note.touch()
    return None


def cached_file(name: str, file: str) -> Path | None:
    return path if (path := _cached_path(name, file)).is_file() else None


def fetch_description(name: str, pooled: bool = True) -> bool:
    """Get the small files that say how a model reads and pools. Returns whether all were there already.

    Another program may have cached the weights alone. Without these files they still load, and give wrong vectors.
    """
    there = True

    def fetch(*files: str) -> None:
        nonlocal there
        for file in files:
            there &= _is_known(name, file)
            hub_file(name, file)

    modules = [{"path": "", "type": "Transformer"}]
    if pooled:
        if not _cached_path(name, "").is_dir():
            fetch("config.json")  # Only then does a 404 tell of the file, and not of the model.
        fetch("modules.json")
        if listed := hub_file(name, "modules.json"):
            modules = json.loads(listed.read_bytes())
    needed = [
        str(PurePosixPath(module["path"], file))
        for module in modules
        for file in _DESCRIBED_BY.get(module["type"].rpartition(".")[2], ())
    ]
    # Many models lack the optional files. They come first, so a cache that has the rest has asked for them.
    if not all(_is_known(name, file) for file in needed):
        fetch("config.json", "config_sentence_transformers.json", "sentence_bert_config.json", *needed)
    return there


def not_given(name: str, error: BaseException) -> SymptomRankError:
    if Path(name).is_absolute() or Path(name).exists() or _status(error) in (401, 403, 404):
        return NotReadyError(
            f"{name} is neither a model's folder nor a model that the hub will give. "
            "Check the name, set HF_TOKEN if the model is gated, or give the folder that holds it."
        )
    return UnavailableError(
        f"{name} is not in the cache, or only partly, and can't be downloaded. "
        "Connect to the network once, or give the folder that holds it."
    )


def _status(error: BaseException | None) -> int | None:
    """The hub's answer, if it gave one. Its clients wrap that, and a lost connection, in the same OSError."""
    if error is None:
        return None
    status = getattr(getattr(error, "response", None), "status_code", None)
    return status or _status(error.__cause__ or error.__context__)


def _is_known(name: str, file: str) -> bool:
    return any(_cached_path(name, file, part).is_file() for part in ("snapshots", ".no_exist"))


def _cached_path(name: str, file: str, part: str = "snapshots") -> Path:
    return _cached_model(name) / part / (cached_revision(name) or "none") / file


def _cached_model(name: str) -> Path:
    return cache_folder(name) / _folder_name(name)


def _folder_name(name: str) -> str:
    return f"models--{name.replace('/', '--')}"
